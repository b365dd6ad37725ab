"""What whole ontologies need: approximate search, work in blocks, and a prior that varies by field."""

import random
import string
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import synomap
from matcher.candidates.subwords import best_by_idf
from matcher.decision.overlap import overlap_around
from matcher.encoder.neighbours import exact_search
from matcher.encoder.shortlist import search_by_landmarks
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import incidence, runs, unit
from matcher.runtime.progress import silent
from matcher.settings import PRESETS
from matcher.task import load_task
from matcher.text.spacing import open_words
from tests.support import CLINIC, REGISTRY, ontology

APPROXIMATE = {"encoder": {"max_exact_pairs": 0}}


def nonsense(count, seed):
    draw = random.Random(seed)
    return ["".join(draw.choices(string.ascii_lowercase, k=8)) for _ in range(count)]


@given(st.lists(st.integers(0, 30), max_size=30), st.integers(1, 40))
def test_runs_cover_every_item_and_keep_near_the_budget(costs, budget):
    parts = runs(np.array(costs, np.int64), budget)
    assert [cost for part in parts for cost in costs[part]] == costs
    assert all(sum(costs[part][:-1]) < budget for part in parts)


@pytest.mark.parametrize("preset", ["fast", "default"])
def test_approximate_search_finds_the_examples(preset):
    exact = synomap.match(CLINIC, REGISTRY, preset=preset)
    assert synomap.match(CLINIC, REGISTRY, preset=preset, config=APPROXIMATE).cells == exact.cells


@pytest.mark.parametrize("labels", [("a", "a"), ("heart", "lung"), ("-", "heart")])
def test_approximate_search_of_one_class(tmp_path, labels):
    files = (ontology(tmp_path / f"{name}.ttl", {"c": label}) for name, label in zip("ab", labels, strict=True))
    assert len(synomap.match(*files, preset="fast", config=APPROXIMATE)) == (labels[0] == labels[1])


def test_approximate_search_costs_little_f1(bio):
    source, target, reference = (bio / "anatomy" / f"{name}.rdf" for name in ("source", "target", "reference"))
    exact, approximate = (synomap.match(source, target, preset="fast", config=each) for each in (None, APPROXIMATE))
    assert synomap.evaluate(approximate, reference).f1 > synomap.evaluate(exact, reference).f1 - 0.003


def test_labels_made_of_common_words_alone_find_each_other(tmp_path):
    draw, words = random.Random(0), nonsense(40, 0)
    labels = {f"c{i}": " ".join(draw.sample(words, 5)) for i in range(6000)}
    longer = {name: f"{label} structure" for name, label in labels.items()}
    files = ontology(tmp_path / "a.ttl", labels), ontology(tmp_path / "b.ttl", longer)
    task = load_task(*files, PRESETS["fast"].changed(APPROXIMATE))
    found = Run(task).encoder.neighbours(6, task.entities.kinds, silent)
    assert (found.target - found.source == len(labels)).sum() > 0.97 * len(labels)


def test_landmarks_find_the_nearest_vector():
    rng = np.random.default_rng(0)
    vectors = unit(np.tile(rng.standard_normal((8000, 64)), (2, 1)) + 0.4 * rng.standard_normal((16000, 64)))
    queries, keys = np.arange(8000), np.arange(8000, 16000)
    searches = exact_search(vectors, 0.25), search_by_landmarks(vectors, 0.25, rng, silent)
    nearest, found = (
        {*zip(*search(queries, keys, n), strict=True)} for search, n in zip(searches, (1, 6), strict=True)
    )
    assert len(nearest & found) > 0.97 * len(nearest)


def test_a_token_of_a_whole_crowd_makes_no_candidates():
    keys = incidence(np.append(np.arange(30_000), 7), np.append(np.zeros(30_000), 1), (30_000, 2))
    query = incidence(np.zeros(2), np.arange(2), (1, 2))
    assert best_by_idf(query, keys, 200)[1].tolist() == [7]


def test_a_field_without_partners_does_not_lower_the_prior_of_another(tmp_path):
    def side(name, seed):
        classes = {f"a{i:04}": word for i, word in enumerate(nonsense(1000, 0))}
        classes |= {f"b{i:04}": word for i, word in enumerate(nonsense(9000, seed))}
        parents = {each: f"{each[0]}{int(each[1:]) // 10:04}" for each in classes if int(each[1:])}
        return ontology(tmp_path / name, classes, parents)

    task, rows = load_task(side("a.ttl", 1), side("b.ttl", 2), PRESETS["fast"]), np.arange(1500)
    pairs = Pairs(rows, rows + len(task.source), {"similarity": np.ones(len(rows))})
    share = overlap_around(Run(task), pairs, rows < 1000)
    assert share[:1000].min() > 0.9
    assert share[1000:].max() < 0.01


def test_each_long_step_of_a_match_reports(tmp_path):
    synonyms = {f"c{i}": "|".join(nonsense(5, i)) for i in range(10_500)}
    files, shown = (ontology(tmp_path / name, synonyms) for name in ("a.ttl", "b.ttl")), set()
    found = synomap.match(*files, preset="fast", config=APPROXIMATE, progress=lambda s, name: shown.add(name) or s)
    assert len(found) == len(synonyms)
    assert shown >= {"Matching", "Splitting labels", "Stemming labels", "Finding neighbours"}


def test_one_label_of_many_numbers_costs_no_memory_for_other_words(tmp_path):
    labels = {f"c{i}": word for i, word in enumerate([*nonsense(3000, 0), ",".join(map(str, range(2000)))])}
    task = load_task(*(ontology(tmp_path / name, labels) for name in ("a.ttl", "b.ttl")), PRESETS["fast"])
    tracemalloc.start()
    try:
        assert len(Run(task).encoder.lexicon.words) > 5000
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


def test_compounds_open_to_any_depth():
    words, has_word = open_words([f"{'gly' * count} gly" for count in range(1, 1100)])
    assert (words, has_word.sum()) == (["gly"], 1099)
