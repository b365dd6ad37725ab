"""The confidence that a pair needs to become a mapping."""

import numpy as np

from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Run
from matcher.runtime.arrays import Floats
from matcher.settings import Settings

# When nothing is likely, the best expected F1 would come from keeping unlikely pairs.
_LEAST = 0.4


@stage("threshold", Role.SELECT, needs=[CONFIDENCE])
def threshold(run: Run, pairs: Pairs) -> Pairs:
    ruled_out = run.task.known.rules_out(pairs)
    return pairs.where((pairs[CONFIDENCE] >= chosen_threshold(run.settings, pairs[CONFIDENCE])) & ~ruled_out)


def chosen_threshold(settings: Settings, confidence: Floats) -> float:
    """The given threshold or, with none given, the one that promises the best F1."""
    return best_threshold(confidence) if settings.threshold is None else settings.threshold


def best_threshold(probability: Floats) -> float:
    """A pair raises the expected F1 exactly when its probability is more than half of that F1."""
    ranked = np.sort(probability)[::-1]
    expected_f1 = 2 * np.cumsum(ranked) / (np.arange(1, len(ranked) + 1) + ranked.sum())
    return max(_LEAST, float(expected_f1.max(initial=0)) / 2)
