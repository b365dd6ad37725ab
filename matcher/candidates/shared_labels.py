"""Pairs of classes that have a label in common."""

import numpy as np

from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Run
from matcher.runtime.arrays import entries


@stage("shared-labels", Role.PROPOSE, gives=["shared_label", CONFIDENCE])
def shared_labels(run: Run, pairs: Pairs) -> Pairs:
    source, target = run.task.sides
    left, right = entries((run.text.labels.matrix[source] @ run.text.labels.matrix[target].T).tocsr())
    right += target.start
    real = run.text.labels.shares(left, right) & (run.task.entities.kinds[left] == run.task.entities.kinds[right])
    left, right = left[real], right[real]
    ones = np.ones(len(left))
    return pairs.including(left, right, shared_label=ones, confidence=ones)
