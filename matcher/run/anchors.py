"""The mappings that are likely enough, so far, for other evidence to build on."""

import numpy as np

from matcher.pairs import CONFIDENCE, Pairs
from matcher.runtime.arrays import Floats, Mask, best_rival
from matcher.task import Task

_SIMILAR, _TIE = 0.8, 0.005
_MOST_PARTNERS = 3


def rivals(pairs: Pairs, score: Floats, floor: float) -> tuple[Floats, Floats]:
    """The score of the best other pair of each pair's two classes: the higher of the two, and the lower."""
    left, right = best_rival(pairs.source, score, floor), best_rival(pairs.target, score, floor)
    return np.maximum(left, right), np.minimum(left, right)


def is_accepted(task: Task, pairs: Pairs) -> Mask:
    return np.isin(pairs.keys, task.known.accepted.keys)


def is_refused(task: Task, pairs: Pairs) -> Mask:
    """Such a pair stays among the candidates, as an example of what is wrong, but gets no confidence."""
    return task.known.rules_out(pairs)


def anchors(task: Task, pairs: Pairs) -> Pairs:
    """By confidence once there is one, and until then by similarity. The user's decisions are always among them."""
    if CONFIDENCE in pairs.scores:
        sure = pairs[CONFIDENCE] > 0.5
    else:
        similarity = np.where(is_accepted(task, pairs), 1, pairs["similarity"] * ~is_refused(task, pairs))
        sure = (similarity > _SIMILAR) & (similarity >= rivals(pairs, similarity, 0)[0] - _TIE)
        for classes in (pairs.source, pairs.target):
            sure = sure & (np.bincount(classes, sure)[classes] <= _MOST_PARTNERS)
    return Pairs(pairs.source[sure], pairs.target[sure]).including(
        task.known.accepted.source, task.known.accepted.target
    )
