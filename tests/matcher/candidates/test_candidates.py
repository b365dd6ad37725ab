"""Which pairs become candidates."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from matcher.candidates.subwords import best_by_idf
from matcher.run.state import Run
from matcher.runtime.arrays import incidence
from matcher.settings import PRESETS
from matcher.task import load_task
from tests.support import after_stages, ontology

token_sets = st.lists(st.sets(st.integers(0, 7)), min_size=1, max_size=8)


@given(token_sets, token_sets, st.integers(1, 4))
def test_index_agrees_with_the_formula(queries, keys, count):
    matrices = (csr_array([[float(t in tokens) for t in range(8)] for tokens in side]) for side in (queries, keys))
    rows, columns, scores = best_by_idf(*matrices, count)
    for i, query in enumerate(queries):
        expected = {
            j: sum(math.log10(len(keys) / sum(t in other for other in keys)) for t in query & key)
            for j, key in enumerate(keys)
            if query & key
        }
        assert sorted(scores[rows == i]) == pytest.approx(sorted(expected.values())[-count:], abs=1e-6)
        assert scores[rows == i] == pytest.approx([expected[j] for j in columns[rows == i]], abs=1e-6)


def test_extension_proposes_neighbours_with_no_word_in_common(tmp_path):
    parents = {"x": "p", "c": "x"}
    source = ontology(tmp_path / "a.ttl", {"p": "organ", "x": "kidney", "c": "left nephron"}, parents)
    target = ontology(tmp_path / "b.ttl", {"p": "organ", "x": "ren", "c": "left nephron"}, parents)
    task = load_task(source, target, PRESETS["fast"])
    before, after = (set(after_stages(Run(task), *stages).keys) for stages in (["nearest"], ["nearest", "extension"]))
    assert [[task.iris[c][-1] for c in divmod(key, 1 << 32)] for key in after - before] == [["x", "x"]]


def test_a_token_of_a_whole_crowd_makes_no_candidates():
    keys = incidence(np.append(np.arange(30_000), 7), np.append(np.zeros(30_000), 1), (30_000, 2))
    query = incidence(np.zeros(2), np.arange(2), (1, 2))
    assert best_by_idf(query, keys, 200)[1].tolist() == [7]
