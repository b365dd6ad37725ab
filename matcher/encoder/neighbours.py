"""Exact nearest neighbours by dot product."""

from collections.abc import Callable

import numpy as np

from matcher.pairs import Pairs
from matcher.runtime.arrays import Floats, Ints

# Further apart than this, two classes are never a match, and not even a hard negative.
LEAST_COSINE = 0.4
_BLOCK, _GROUP = 512, 32

Search = Callable[[Ints, Ints, int], Ints]
"""From queries, keys and a count to two rows: each query, and up to that many of the keys nearest to it."""


def exact_search(vectors: Floats, least: float = LEAST_COSINE) -> Search:
    def search(queries: Ints, keys: Ints, count: int) -> Ints:
        query, key = nearest(vectors[queries], vectors[keys], count, least)
        return np.stack([queries[query], keys[key]])

    return search


def nearest_of_a_kind(search: Search, kinds: Ints, source: Ints, target: Ints, count: int) -> Pairs:
    """Each of the given entities with the nearest ones of its own kind on the other side."""
    found: list[Ints] = [np.empty((2, 0), np.int64)]
    for kind in np.intersect1d(kinds[source], kinds[target]):
        left, right = source[kinds[source] == kind], target[kinds[target] == kind]
        found += [search(left, right, count), search(right, left, count)[::-1]]
    return Pairs().including(*np.concatenate(found, axis=1))


def nearest(queries: Floats, keys: Floats, count: int, least: float = LEAST_COSINE) -> tuple[Ints, Ints]:
    """Pairs of (query, key): for each query, up to `count` of the closest keys.

    Selecting costs more than multiplying, so it is done in two steps. The best keys must lie in the groups with
    the highest maxima, and a maximum is cheap to take.
    """
    count = min(count, max(1, len(keys)))
    groups = max(count, -(-len(keys) // _GROUP))
    padded = np.zeros((groups * _GROUP, keys.shape[1]), keys.dtype)
    padded[: len(keys)] = keys
    buffer, found = np.empty((_BLOCK, len(padded)), keys.dtype), [np.empty((2, 0), np.int64)]
    for start in range(0, len(queries), _BLOCK):
        block = queries[start : start + _BLOCK]
        dots = np.matmul(block, padded.T, out=buffer[: len(block)]).reshape(len(block), _GROUP, groups)
        best_groups = np.argpartition(dots.max(axis=1), -count)[:, -count:]
        finalists = dots[np.arange(len(block))[:, None], :, best_groups].reshape(len(block), -1)
        best = np.argpartition(finalists, -count)[:, -count:]
        row, rank = np.nonzero(np.take_along_axis(finalists, best, axis=1) > least)
        group, member = np.divmod(best[row, rank], _GROUP)
        found.append(np.stack([start + row, member * groups + best_groups[row, group]]))
    query, key = np.concatenate(found, axis=1)
    return query, key
