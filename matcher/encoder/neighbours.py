"""Exact nearest neighbours by dot product."""

import numpy as np

from matcher.arrays import Floats, Ints
from matcher.pairs import Pairs

# Further apart than this, two classes are never a match, and not even a hard negative.
_LEAST_COSINE = 0.4
_BLOCK, _GROUP = 512, 32


def nearest_of_a_kind(
    vectors: Floats, kinds: Ints, source: Ints, target: Ints, count: int, least: float = _LEAST_COSINE
) -> Pairs:
    """Each of the given entities with the nearest ones of its own kind on the other side."""
    found = [np.empty((2, 0), np.int64)]
    for kind in np.intersect1d(kinds[source], kinds[target]):
        left, right = source[kinds[source] == kind], target[kinds[target] == kind]
        forward = nearest(vectors[left], vectors[right], count, least)
        backward = nearest(vectors[right], vectors[left], count, least)
        one, other = np.concatenate([forward, backward[::-1]], axis=1)
        found.append(np.stack([left[one], right[other]]))
    return Pairs().including(*np.concatenate(found, axis=1))


def nearest(queries: Floats, keys: Floats, count: int, least: float = _LEAST_COSINE) -> tuple[Ints, Ints]:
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
