"""BERTMap's selection."""

import numpy as np

from matcher.decision.threshold import threshold
from matcher.pairs import CONFIDENCE, Pairs
from matcher.runtime.arrays import first_in_group
from matcher.task import Task


def best_per_class(task: Task, pairs: Pairs) -> Pairs:
    """Each class's best candidate, for source classes (`src2tgt`), target classes (`tgt2src`) or both (`combined`)."""
    keep = np.zeros(len(pairs), bool)
    for direction, classes in (("src2tgt", pairs.source), ("tgt2src", pairs.target)):
        if task.settings.prediction.mapping_set in (direction, "combined"):
            rows = np.flatnonzero(~np.isnan(pairs[direction]))
            keep[rows[first_in_group(classes[rows], pairs[CONFIDENCE][rows], pairs[direction][rows])]] = True
    return threshold(task, pairs.where(keep))
