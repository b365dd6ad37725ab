"""Exact nearest neighbours by dot product."""

from collections.abc import Callable

import numpy as np

from matcher.ontology.model import kinds_that_meet
from matcher.pairs import Pairs
from matcher.runtime.arrays import Floats, Ints

# With a lower cosine than this, two entities are never a match, and not even a hard negative.
LEAST_COSINE = 0.3
_QUERIES_IN_A_BLOCK = 512
_KEYS_IN_A_GROUP = 32

Search = Callable[[Ints, Ints, int], Ints]
"""Finds up to `count` nearest keys for each query. Takes (queries, keys, count); returns two rows, query and key."""


def exact_search(vectors: Floats, least: float = LEAST_COSINE) -> Search:
    """A search that compares every query with every key, and keeps only dot products above `least`."""

    def search(queries: Ints, keys: Ints, count: int) -> Ints:
        query, key = nearest(vectors[queries], vectors[keys], count, least)
        return np.stack([queries[query], keys[key]])

    return search


def nearest_of_a_kind(search: Search, kinds: Ints, source: Ints, target: Ints, count: int) -> Pairs:
    """Pair each of the given entities with the `count` nearest on the other side, of each kind that it meets."""
    found: list[Ints] = [np.empty((2, 0), np.int64)]
    for ours, theirs in kinds_that_meet(kinds[source], kinds[target]):
        left, right = source[kinds[source] == ours], target[kinds[target] == theirs]
        found += [search(left, right, count), search(right, left, count)[::-1]]
    return Pairs().including(*np.concatenate(found, axis=1))


def nearest(queries: Floats, keys: Floats, count: int, least: float = LEAST_COSINE) -> tuple[Ints, Ints]:
    """Pairs of (query, key): for each query, up to `count` of the closest keys.

    Selecting costs more than multiplying, so it is done in two steps. The best keys must lie in the groups with
    the highest maxima, and a maximum is cheap to take.
    """
    count = min(count, max(1, len(keys)))
    groups = max(count, -(-len(keys) // _KEYS_IN_A_GROUP))
    padded = np.zeros((groups * _KEYS_IN_A_GROUP, keys.shape[1]), keys.dtype)
    padded[: len(keys)] = keys
    buffer, found = np.empty((_QUERIES_IN_A_BLOCK, len(padded)), keys.dtype), [np.empty((2, 0), np.int64)]
    for start in range(0, len(queries), _QUERIES_IN_A_BLOCK):
        block = queries[start : start + _QUERIES_IN_A_BLOCK]
        dots = np.matmul(block, padded.T, out=buffer[: len(block)]).reshape(len(block), _KEYS_IN_A_GROUP, groups)
        best_groups = np.argpartition(dots.max(axis=1), -count)[:, -count:]
        finalists = dots[np.arange(len(block))[:, None], :, best_groups].reshape(len(block), -1)
        best = np.argpartition(finalists, -count)[:, -count:]
        row, rank = np.nonzero(np.take_along_axis(finalists, best, axis=1) > least)
        group, member = np.divmod(best[row, rank], _KEYS_IN_A_GROUP)
        found.append(np.stack([start + row, member * groups + best_groups[row, group]]))
    query, key = np.concatenate(found, axis=1)
    return query, key
