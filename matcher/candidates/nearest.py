"""Candidates from the self-trained encoder."""

import numpy as np

from matcher.pairs import Pairs
from matcher.run.anchors import rivals
from matcher.task import Task

# Pairs are dropped if they are less similar than this, or this far behind the best pair of both their classes.
_LEAST, _BEHIND = 0.55, 0.2


def nearest_classes(task: Task, pairs: Pairs) -> Pairs:
    """Each class's nearest classes on the other side, the pairs of the input alignment and cross-referenced ones."""
    hints = task.known.hints
    if "similarity" not in pairs.scores:
        pairs = with_candidates(task, Pairs(), pairs)
        # Our own proposals wait for a later draw, so that the encoder is not trained to repeat them.
        hints = hints.where(~np.isin(hints.keys, task.known.proposed.keys))
    pairs = with_candidates(
        task, pairs, task.encoder.neighbours(task.settings.prediction.candidates, task.classes.kinds, task.progress)
    )
    similarity = pairs["similarity"]
    pairs = pairs.where((similarity > _LEAST) & (similarity > rivals(pairs, similarity, 0)[1] - _BEHIND))
    for given in (task.known.accepted, task.known.refused, hints, task.cross_references):
        pairs = with_candidates(task, pairs, given) if len(given) else pairs
    return pairs


def with_candidates(task: Task, pairs: Pairs, more: Pairs) -> Pairs:
    """Add the pairs that are new, of one kind, and have labels to compare, with their similarity."""
    more = more.where(~np.isin(more.keys, pairs.keys))
    count, kinds = task.encoder.lexicon.labels.count, task.classes.kinds
    more = more.where((count[more.source] > 0) & (count[more.target] > 0) & (kinds[more.source] == kinds[more.target]))
    return pairs.including(
        more.source, more.target, similarity=task.encoder.compare(more.source, more.target).similarity
    )
