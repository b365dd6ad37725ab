"""Array types, and the few operations on groups of rows that every stage needs."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count, pairwise
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, diags_array

Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Sparse: TypeAlias = "csr_array[Any, tuple[int, int]]"

_SCANS_WORTH_PADDING = 4


def incidence(rows: Ints, columns: Ints, shape: tuple[int, int]) -> Sparse:
    """A matrix with 1 at each given place, however often it is given."""
    matrix = csr_array((np.ones(len(rows), np.float32), (rows.astype(np.int32), columns.astype(np.int32))), shape=shape)
    matrix.data[:] = 1
    return matrix


def numbered(groups: Iterable[list[str]]) -> tuple[dict[str, int], Ints, Ints]:
    """Number the distinct items. Returns that numbering, and the group and the number of every occurrence.

    Only one group is held in memory at a time.
    """
    number, sizes, items = defaultdict[str, int](count().__next__), array("i"), array("i")
    for group in groups:
        sizes.append(len(group))
        items.extend(map(number.__getitem__, group))
    return dict(number), np.repeat(np.arange(len(sizes), dtype=np.int32), sizes), np.asarray(items)


def entries(matrix: Sparse) -> tuple[Ints, Ints]:
    """The row and column of each stored value."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr)), matrix.indices.astype(np.int64)


def expand(counts: Ints) -> tuple[Ints, Ints]:
    """For groups of these sizes laid end to end: each item's group, and its place in the group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (np.cumsum(counts) - counts)[group]


def cross_product(left_start: Ints, left_count: Ints, right_start: Ints, right_count: Ints) -> tuple[Ints, Ints, Ints]:
    """For pairs of index ranges, each left index with each right one: which pair, the left index and the right."""
    pair, place = expand(left_count * right_count)
    row, column = np.divmod(place, right_count[pair])
    return pair, left_start[pair] + row, right_start[pair] + column


def runs(costs: Ints, budget: int = 1 << 20) -> list[slice]:
    """Split items into consecutive slices that each cost about `budget`. There is always at least one slice.

    Working slice by slice keeps memory from growing with the number of items.
    """
    starts = np.flatnonzero(np.diff((np.cumsum(costs) - costs) // budget)) + 1
    return [slice(start, stop) for start, stop in pairwise([0, *starts.tolist(), len(costs)])]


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


def lengths(vectors: Floats) -> Floats:
    """The Euclidean length of each row."""
    found: Floats = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    return found


def unit(vectors: Floats, out: Floats | None = None) -> Floats:
    """Each row scaled to length 1, or left at 0."""
    scaled: Floats = np.divide(vectors, np.maximum(lengths(vectors), 1e-9)[:, None], out=out)
    return scaled


def unit_sums(weights: Sparse, vectors: Floats) -> Floats:
    """The product `weights @ vectors`, with each row scaled to length 1."""
    sums = weights @ vectors
    return unit(sums, out=sums)


def row_dots(vectors: Floats, left: Ints, right: Ints, other: Floats | None = None) -> Floats:
    """The dot product of each pair of rows, in blocks that stay in the processor's cache.

    The `right` rows are taken from `other`, if that is given.
    """
    dots, block, other = np.empty(len(left), vectors.dtype), 512, vectors if other is None else other
    for i in range(0, len(left), block):
        np.einsum("ij,ij->i", vectors[left[i : i + block]], other[right[i : i + block]], out=dots[i : i + block])
    return dots


def sigmoid(log_odds: Floats) -> Floats:
    """The logistic function. Importing scipy.special.expit would add a tenth of a second to every start."""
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
    # scipy searches only if asked for over a tenth of the stored values. Padding costs less than scanning long rows.
    padding = matrix.nnz // 10 + 1 - len(rows)
    if (
        padding > 0
        and (matrix.indptr[rows + 1] - matrix.indptr[rows]).sum(dtype=np.int64) > _SCANS_WORTH_PADDING * matrix.nnz
    ):
        return np.asarray(matrix[np.pad(rows, (0, padding)), np.pad(columns, (0, padding))])[: len(rows)]
    return np.asarray(matrix[rows, columns])


def best_few(matrix: Sparse, count: int) -> Sparse:
    """The matrix with only the `count` highest values of each row, and its columns in order."""
    matrix.sum_duplicates()
    sizes, kept = np.diff(matrix.indptr), matrix.copy()
    crowded, row = np.flatnonzero(np.repeat(sizes > count, sizes)), expand(sizes[sizes > count])[0]
    left = matrix.data[crowded]
    kept.data[crowded] = 0
    for _ in range(count * bool(len(crowded))):  # A few passes take less time than a sort.
        best = best_in_runs(row, left)
        kept.data[crowded[best]], left[best] = left[best], -np.inf
    kept.eliminate_zeros()
    return kept


def shares(matrix: Sparse, pseudo_count: float = 1e-9) -> Sparse:
    """Each value as a share of its row's sum, with the pseudo-count added to that."""
    found: Sparse = (diags_array(1 / (matrix.sum(axis=1) + pseudo_count)) @ matrix).tocsr()
    return found


def sparse_dots(matrix: Sparse, left: Ints, right: Ints, other: "Sparse | None" = None) -> Floats:
    """The dot product of each pair of rows. The `right` rows are taken from `other`, if that is given.

    The time depends on the entries of the `left` rows, so pass the sparser rows there.
    """
    dots = np.zeros(len(left))
    for block in runs(np.diff(matrix.indptr)[left]):
        rows = matrix[left[block]]
        pair, column = entries(rows)
        products = rows.data * at(matrix if other is None else other, right[block][pair], column)
        dots[block] = np.bincount(pair, products, rows.shape[0])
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


def pair_keys(source: Ints, target: Ints) -> Ints:
    """One integer for each pair, ordered by source and then target."""
    return source.astype(np.int64) << 32 | target


def split_keys(keys: Ints) -> tuple[Ints, Ints]:
    """The sources and the targets of keys that `pair_keys` made."""
    return keys >> 32, keys & 0xFFFFFFFF


def places_of(keys: Ints, among: Ints) -> Ints:
    """The index of each key in the sorted array `among`, or -1 if it is not there."""
    if not len(among):
        return np.full(keys.shape, -1)
    places = np.minimum(np.searchsorted(among, keys), len(among) - 1)
    return np.where(among[places] == keys, places, -1)
