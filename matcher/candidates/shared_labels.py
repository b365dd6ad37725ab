"""Pairs of classes that have a label in common."""

import numpy as np

from matcher.pairs import Pairs
from matcher.runtime.arrays import entries
from matcher.task import Task


def shared_labels(task: Task, pairs: Pairs) -> Pairs:
    source, target = task.sides
    left, right = entries((task.labels.matrix[source] @ task.labels.matrix[target].T).tocsr())
    right += target.start
    real = task.labels.shares(left, right) & (task.classes.kinds[left] == task.classes.kinds[right])
    left, right = left[real], right[real]
    ones = np.ones(len(left))
    return pairs.including(left, right, shared_label=ones, confidence=ones)
