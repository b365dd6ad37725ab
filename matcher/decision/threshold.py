"""The confidence that a pair needs to become a mapping."""

import numpy as np

from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Run
from matcher.runtime.arrays import Floats
from matcher.settings import Settings

# Without this floor, a match in which nothing is likely would keep unlikely pairs, as that gives the best expected F1.
_LEAST_THRESHOLD = 0.4


@stage("threshold", Role.SELECT, needs=[CONFIDENCE])
def threshold(run: Run, pairs: Pairs) -> Pairs:
    """Keep the pairs whose confidence reaches the threshold, unless the user has ruled them out."""
    ruled_out = run.task.known.rules_out(pairs)
    return pairs.where((pairs[CONFIDENCE] >= chosen_threshold(run.settings, pairs[CONFIDENCE])) & ~ruled_out)


def chosen_threshold(settings: Settings, confidence: Floats) -> float:
    """The given threshold or, with none given, the one that promises the best F1."""
    return best_threshold(confidence) if settings.threshold is None else settings.threshold


def best_threshold(probability: Floats) -> float:
    """The threshold with the best expected F1.

    A pair raises the expected F1 exactly when its probability is more than half of that F1.
    """
    ranked = np.sort(probability)[::-1]
    expected_f1 = 2 * np.cumsum(ranked) / (np.arange(1, len(ranked) + 1) + ranked.sum())
    return max(_LEAST_THRESHOLD, float(expected_f1.max(initial=0)) / 2)
