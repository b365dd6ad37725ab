"""Array helpers against their definitions."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from matcher.runtime.arrays import at, best_few, best_rival, runs


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(-3, 3)), min_size=1, max_size=20))
def test_best_rival_agrees_with_its_definition(items):
    groups, values = np.array(items).T
    expected = [
        max([-1, *(v for j, (g, v) in enumerate(items) if g == group and j != i)]) for i, group in enumerate(groups)
    ]
    assert best_rival(groups, values, -1).tolist() == expected


@given(st.lists(st.integers(0, 30), max_size=30), st.integers(1, 40))
def test_runs_cover_every_item_and_keep_near_the_budget(costs, budget):
    parts = runs(np.array(costs, np.int64), budget)
    assert [cost for part in parts for cost in costs[part]] == costs
    assert all(sum(costs[part][:-1]) < budget for part in parts)


@pytest.mark.parametrize("seed", range(5))
def test_values_and_the_best_few_agree_with_a_dense_matrix(seed):
    dense = np.random.default_rng(seed).integers(0, 9, (3, 400)).astype(float)
    rows, columns = np.random.default_rng(seed).integers(0, 3, (2, 30))
    assert at(csr_array(dense), rows, columns).tolist() == dense[rows, columns].tolist()
    best = np.sort(np.argsort(-dense, kind="stable")[:, :4])
    assert best_few(csr_array(dense), 4).indices.tolist() == best.ravel().tolist()
