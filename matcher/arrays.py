"""Array types, and the few operations on groups of rows that every stage needs."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = "csr_array[Any, tuple[int, int]]"


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """A matrix with 1 at each given place, however often it is given."""
    matrix = csr_array((np.ones(len(rows), np.float32), (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)
    matrix.data[:] = 1
    return matrix


def entries(matrix: Sparse) -> tuple[Ints, Ints]:
    """The row and column of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), matrix.indices.astype(np.int64)


def expand(counts: Ints) -> tuple[Ints, Ints]:
    """For groups of these sizes laid end to end: each item's group, and its place in the group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def first_in_group(groups: Ints, *keys: Floats | Ints) -> Ints:
    """The index of each group's item with the highest keys, the first key counting most. Ties go to the earliest."""
    order = np.lexsort((*(-key for key in reversed(keys)), groups))
    firsts: Ints = order[np.diff(groups[order], prepend=-1) != 0]
    return firsts


def random_neighbour(graph: Sparse, nodes: Ints, rng: np.random.Generator) -> Ints:
    """One neighbour of each node, or the node itself where it has none."""
    start = graph.indptr[nodes]
    degree = graph.indptr[nodes + 1] - start
    slot = start + (rng.random(len(nodes)) * degree).astype(np.int64)
    chosen = nodes.copy()
    chosen[degree > 0] = graph.indices[slot[degree > 0]]
    return chosen


def unit(vectors: Floats) -> Floats:
    """Each row scaled to length 1, or left at 0."""
    scaled: Floats = vectors / np.maximum(np.sqrt(np.einsum("ij,ij->i", vectors, vectors)), 1e-9)[:, None]
    return scaled


def row_dots(vectors: Floats, left: Ints, right: Ints) -> Floats:
    """The dot product of each pair of rows, in blocks that stay in the processor's cache."""
    dots, block = np.empty(len(left), vectors.dtype), 512
    for i in range(0, len(left), block):
        np.einsum("ij,ij->i", vectors[left[i : i + block]], vectors[right[i : i + block]], out=dots[i : i + block])
    return dots


def sigmoid(log_odds: Floats) -> Floats:
    """As scipy.special.expit, which would add a tenth of a second to every start."""
    probability: Floats = 0.5 + 0.5 * np.tanh(0.5 * log_odds)
    return probability


def logit(probability: Floats, surest: float = 0.9999) -> Floats:
    """The inverse of `sigmoid`, kept finite: 2p - 1 stays within `surest` of 0."""
    log_odds: Floats = 2 * np.arctanh(np.clip(2 * probability - 1, -surest, surest))
    return log_odds


def binary(matrix: Sparse) -> Sparse:
    """1 wherever the matrix is above 0."""
    return (matrix > 0).astype(np.float32).tocsr()


def at(matrix: Sparse, rows: Ints, columns: Ints) -> Floats:
    """The value at each (row, column)."""
    if not len(rows):  # scipy would answer with a sparse array.
        return np.zeros(0, np.float32)
    matrix.sum_duplicates()  # This sorts each row, so that it is searched rather than scanned.
    return np.asarray(matrix[rows, columns])


def sparse_dots(matrix: Sparse, left: Ints, right: Ints, other: "Sparse | None" = None) -> Floats:
    """The dot product of each pair of rows, the second taken from `other` if given. It walks the first of each."""
    rows = matrix[left]
    pair, column = entries(rows)
    products = rows.data * at(matrix if other is None else other, right[pair], column)
    dots: Floats = np.bincount(pair, products, len(left)).astype(np.float64)
    return dots


def best_in_runs(groups: Ints, values: Floats) -> Ints:
    """The index of each group's first highest value. Groups must be numbered 0, 1, 2... in order."""
    highest = np.maximum.reduceat(values, np.flatnonzero(np.diff(groups, prepend=-1)))
    places = np.flatnonzero(values == highest[groups])
    firsts: Ints = places[np.diff(groups[places], prepend=-1) != 0]
    return firsts


def best_rival(groups: Ints, values: Floats, floor: float) -> Floats:
    """For each item, the highest value among the other items of its group, and at least `floor`."""
    best, second = np.full((2, groups.max(initial=0) + 1), floor, np.float64)
    values = values.astype(np.float64)
    np.maximum.at(best, groups, values)
    is_best = values == best[groups]
    np.maximum.at(second, groups[~is_best], values[~is_best])
    alone = is_best & (np.bincount(groups[is_best], minlength=len(best))[groups] == 1)
    rival: Floats = np.where(alone, second[groups], best[groups])
    return rival
