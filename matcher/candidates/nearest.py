"""Candidates from the self-trained encoder."""

import numpy as np

from matcher.arrays import best_rival
from matcher.pairs import Pairs
from matcher.task import Task

# Pairs are dropped if they are less similar than this, or this far behind the best pair of both their classes.
_LEAST, _BEHIND = 0.55, 0.2


def nearest_classes(task: Task, pairs: Pairs) -> Pairs:
    """Each class's nearest classes on the other side, and the pairs of the input alignment."""
    found = task.encoding.neighbours(task.settings.prediction.candidates)
    similarity = task.encoding.compare(found.source, found.target).similarity
    rival = np.minimum(best_rival(found.source, similarity, 0), best_rival(found.target, similarity, 0))
    found = found.scored(similarity=similarity).where((similarity > _LEAST) & (similarity > rival - _BEHIND))
    pairs = pairs.including(found.source, found.target, **found.scores)
    for known in (task.known.accepted, task.known.hints):
        pairs = with_candidates(task, pairs, known)
    return pairs.where(~np.isin(pairs.keys, task.known.refused.keys))


def with_candidates(task: Task, pairs: Pairs, more: Pairs) -> Pairs:
    """Add the pairs that are new and have labels to compare, with their similarity."""
    count = task.encoding.lexicon.labels.count
    more = more.where((count[more.source] > 0) & (count[more.target] > 0) & ~np.isin(more.keys, pairs.keys))
    return pairs.including(
        more.source, more.target, similarity=task.encoding.compare(more.source, more.target).similarity
    )
