"""The pairs of individuals that share something rare, found in time that grows with the facts and not the pairs."""

import numpy as np

from matcher.individuals.facts import NAME, Facts
from matcher.pairs import Pairs
from matcher.runtime.arrays import Ints, Mask, cross_product, entries, expand, incidence, pair_keys

_MOST_PAIRS_SHARING_A_NAME = 25
_MOST_PAIRS_SHARING_A_VALUE = 2
_MOST_FACTS_COMBINED = 6


def candidates(facts: Facts, middle: int, is_open: Mask) -> Pairs:
    """Pairs of open individuals that share a rare fact, or two facts that are rare together.

    The target's individuals are numbered from `middle`.
    """
    owner, key, role = (each[is_open[facts.owner]] for each in facts)
    sharing = _pairs_sharing(owner, key, middle)
    is_rare = sharing <= np.where(role == NAME, _MOST_PAIRS_SHARING_A_NAME, _MOST_PAIRS_SHARING_A_VALUE)
    common = np.flatnonzero(sharing > _MOST_PAIRS_SHARING_A_VALUE)
    common = common[np.lexsort((sharing[common], owner[common]))]
    common = np.sort(common[expand(np.bincount(owner[common]))[1] < _MOST_FACTS_COMBINED])
    _, start, count = np.unique(owner[common], return_index=True, return_counts=True)
    one, other = common[np.stack(cross_product(start, count, start, count)[1:])]
    one, other = one[one < other], other[one < other]
    both = np.unique(pair_keys(key[one], key[other]), return_inverse=True)[1] + key.max(initial=0) + 1
    is_rare_together = _pairs_sharing(owner[one], both, middle) <= _MOST_PAIRS_SHARING_A_VALUE
    owners, keys = np.concatenate(
        [[owner[is_rare], key[is_rare]], [owner[one][is_rare_together], both[is_rare_together]]], axis=1
    )
    has = incidence(owners, keys, (len(is_open), keys.max(initial=0) + 1))
    source, target = entries((has[:middle] @ has[middle:].T).tocsr())
    return Pairs().including(source, target + middle)


def _pairs_sharing(owner: Ints, key: Ints, middle: int) -> Ints:
    """For each fact, how many pairs of a source and a target individual have its key."""
    in_source = np.bincount(key, owner < middle).astype(np.int64)
    found: Ints = (in_source * (np.bincount(key) - in_source))[key]
    return found
