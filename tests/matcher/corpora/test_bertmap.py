from collections import Counter
from dataclasses import replace
from itertools import permutations

import pytest

from alignment_format import Alignment
from matcher.corpora.bertmap import build_corpora
from matcher.run.state import Run
from matcher.settings import PRESETS
from matcher.task import load_task
from tests.support import ontology, row

SIZE = 200


@pytest.fixture
def run(tmp_path):
    """The source has two labels for each class, and siblings in twos; the target has one label."""
    classes = {f"c{i}": f"a{i}|alias{i}" for i in range(SIZE)}
    source = ontology(tmp_path / "a.ttl", classes, {f"c{i}": f"P_{i // 2:04}" for i in range(SIZE)})
    target = ontology(tmp_path / "b.ttl", {f"c{i}": f"b{i}" for i in range(SIZE)})

    def load(corpora=(), **inputs):
        changes = {"ids": False, "validation_share": 0, **dict(corpora)}
        return Run(load_task(source, target, PRESETS["paper"].changed({"corpora": changes}), **inputs))

    return load


def pairs(run, corpus, synonyms):
    return [(run.text.labels.texts[a], run.text.labels.texts[b]) for a, b, label in corpus if label == synonyms]


def number(text):
    return int(text.lstrip("abils"))


def test_io_has_each_synonym_pair_both_ways_and_four_negatives_for_each(run):
    io = run()
    corpus, _ = build_corpora(io)
    expected = [pair for i in range(SIZE) for pair in permutations([f"a{i}", f"alias{i}"])]
    assert sorted(pairs(io, corpus, 1)) == sorted(expected)
    negatives = pairs(io, corpus, 0)
    assert all(number(a) != number(b) for a, b in negatives)
    assert len(negatives) == pytest.approx(4 * len(expected), rel=0.01)
    siblings = sum(number(a) // 2 == number(b) // 2 for a, b in negatives)
    assert siblings == pytest.approx(2 * len(expected), rel=0.02)


def test_ids_pairs_each_label_with_itself(run):
    ids = run({"ids": True})
    corpus, _ = build_corpora(ids)
    assert {a for a, b in pairs(ids, corpus, 1) if a == b} == set(ids.text.labels.texts)
    assert len(pairs(ids, corpus, 0)) == pytest.approx(4 * len(pairs(ids, corpus, 1)), rel=0.01)


def test_co_comes_from_the_input_alignment(run):
    co = run(input_alignment=Alignment([row("c1", "c7"), row("c2", "c8", "<")]))
    corpus, _ = build_corpora(co)
    across = [[pair for pair in pairs(co, corpus, label) if pair[0][0] != pair[1][0]] for label in (0, 1)]
    assert set(across[1]) == {("a1", "b7"), ("alias1", "b7"), ("b7", "a1"), ("b7", "alias1")}
    assert Counter(a for a, _ in across[0]) == {"a1": 4, "alias1": 4, "b7": 8}


@pytest.mark.parametrize("trim", [True, False])
def test_cp_can_be_cut_down_to_classes_that_share_a_label_with_an_input(run, tmp_path, trim):
    background = ontology(tmp_path / "c.ttl", {"near": "b3|other name", "far": "unrelated|remote"})
    cp = run({"trim_background": trim}, background=[background])
    positives = pairs(cp, build_corpora(cp)[0], 1)
    assert ("b3", "other name") in positives
    assert (("remote", "unrelated") in positives) != trim


def test_validation_takes_a_fifth_and_shares_no_pair_with_training(run):
    training, validation = build_corpora(run({"validation_share": 0.2}))
    assert len(validation) / (len(training) + len(validation)) == pytest.approx(0.2, abs=0.04)
    assert {frozenset(pair) for pair in training[:, :2]}.isdisjoint(map(frozenset, validation[:, :2]))


def test_with_validation_mappings_the_whole_corpus_trains(run):
    held_out = run(input_alignment=Alignment([row("c1", "c7")])).task.known.accepted
    semi = Run(replace(run({"validation_share": 0.2}).task, validation=held_out))
    training, validation = build_corpora(semi)
    assert len(pairs(semi, training, 1)) == 2 * SIZE
    assert {frozenset(pair) for pair in pairs(semi, validation, 1)} == {frozenset({a, "b7"}) for a in ("a1", "alias1")}
