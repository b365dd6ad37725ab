"""The confidence that a pair needs to become a mapping."""

import numpy as np

from matcher.pairs import CONFIDENCE, Pairs
from matcher.runtime.arrays import Floats
from matcher.task import Task

# When nothing is likely, the best expected F1 would come from keeping unlikely pairs.
_LEAST = 0.4


def threshold(task: Task, pairs: Pairs) -> Pairs:
    ruled_out = task.known.rules_out(pairs)
    return pairs.where((pairs[CONFIDENCE] >= chosen_threshold(task, pairs)) & ~ruled_out)


def chosen_threshold(task: Task, pairs: Pairs) -> float:
    """The given threshold or, with none given, the one that promises the best F1."""
    given = task.settings.threshold
    return best_threshold(pairs[CONFIDENCE]) if given is None else given


def best_threshold(probability: Floats) -> float:
    """A pair raises the expected F1 exactly when its probability is more than half of that F1."""
    ranked = np.sort(probability)[::-1]
    expected_f1 = 2 * np.cumsum(ranked) / (np.arange(1, len(ranked) + 1) + ranked.sum())
    return max(_LEAST, float(expected_f1.max(initial=0)) / 2)
