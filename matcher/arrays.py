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
