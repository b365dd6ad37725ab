"""Finding pairs that stray into a branch of other things, as from diseases into the genes named after them."""

import numpy as np

from matcher.ontology import Ontology
from matcher.pairs import Pairs
from matcher.runtime.arrays import Mask, Sparse, binary, incidence

_LEAST_CLASSES_OF_A_BRANCH = 200
# A branch is unshared if less of it than this is likely to be mapped.
_MOST_SHARE_OF_AN_UNSHARED_BRANCH = 0.05
# A branch has a counterpart if this share of its likely pairs go to one branch of the other input.
_LEAST_SHARE_OF_A_COUNTERPART = 0.8
_MOST_LEVELS = 30


def strays(entities: Ontology, pairs: Pairs, likely: Mask) -> Mask:
    """Whether each pair has one class only in unshared branches, while the other's branch has a counterpart elsewhere.

    A branch is all that lies below a class with no parent.
    """
    under, found = _large_branches(entities), np.zeros(len(pairs), bool)
    if not under.nnz:
        return found
    for ours, theirs in ((pairs.source, pairs.target), (pairs.target, pairs.source)):
        mapped = under[np.unique(ours[likely])].sum(axis=0)
        is_shared = mapped >= _MOST_SHARE_OF_AN_UNSHARED_BRANCH * under.sum(axis=0)
        is_apart = (under.sum(axis=1) > 0) & (under @ is_shared == 0)
        together = (under[theirs[likely]].T @ under[ours[likely]]).toarray()[:, is_shared].max(axis=1, initial=0)
        has_counterpart = together > _LEAST_SHARE_OF_A_COUNTERPART * under[theirs[likely]].sum(axis=0)
        found |= is_apart[ours] & (under @ has_counterpart > 0)[theirs]
    return found


def _large_branches(entities: Ontology) -> Sparse:
    """A matrix of entities by large branches, with 1 where an entity lies in one."""
    parents = entities.graph(entities.is_a)
    roots = np.setdiff1d(entities.is_a[:, 1], entities.is_a[:, 0])
    under = level = incidence(roots, np.arange(len(roots)), (len(entities), len(roots)))
    for _ in range(_MOST_LEVELS):
        if not (level := binary(parents @ level)).nnz:
            break
        under = binary(under + level)
    large: Sparse = under[:, np.flatnonzero(under.sum(axis=0) >= _LEAST_CLASSES_OF_A_BRANCH)]
    return large
