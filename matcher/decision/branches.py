"""Finding pairs that stray into a branch of other things, as from diseases into the genes named after them."""

import numpy as np

from matcher.ontology import Ontology
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Mask, Sparse, binary, incidence

_LEAST_CLASSES_OF_A_BRANCH = 200
# A branch is unshared if less of it than this is likely to be mapped.
_MOST_SHARE_OF_AN_UNSHARED_BRANCH = 0.05
# A branch has a counterpart if this share of its likely pairs go to one branch of the other input.
_LEAST_SHARE_OF_A_COUNTERPART = 0.8
_MOST_LEVELS = 30
_WORDS_FOR_LEFTOVERS = frozenset({"other", "miscellaneous", "misc", "unspecified", "unclassified", "unknown", "nos"})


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


def are_other_leftovers(run: Run, pairs: Pairs) -> Mask:
    """Whether each pair has classes named only "other" or the like, whose parents are not mapped to each other.

    Such a class holds what is left of its parent, so its name says nothing.
    """
    lexicon, entities = run.text.lexicon, run.task.entities
    is_telling = np.array([word not in _WORDS_FOR_LEFTOVERS for word in lexicon.words], np.float32)
    is_leftover = np.isin(lexicon.name, np.flatnonzero(lexicon.bag_words @ is_telling == 0))
    is_leftover &= np.isin(np.arange(len(entities)), entities.is_a[:, 0])
    found: Mask = (is_leftover[pairs.source] | is_leftover[pairs.target]) & (pairs.scores.get("only_children", 1) == 0)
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
