"""How well scores tell two classes apart."""

from dataclasses import dataclass

import numpy as np

from matcher.runtime.arrays import Floats, Mask


@dataclass(frozen=True)
class Metrics:
    """The usual measures of a binary classifier, and the sizes of the two classes."""

    positives: int
    negatives: int
    accuracy: float
    precision: float
    recall: float
    f1: float
    auc: float

    @classmethod
    def of(cls, scores: Floats, positive: Mask, threshold: float) -> "Metrics":
        """Measure the scores against the truth. A score that reaches the threshold predicts a positive."""
        predicted, positives, negatives = scores >= threshold, scores[positive], np.sort(scores[~positive])
        hits = int((predicted & positive).sum())
        # A tie between a positive and a negative counts half.
        beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
        auc = float(beaten.sum()) / max(1, 2 * len(positives) * len(negatives))
        precision, recall = hits / max(1, int(predicted.sum())), hits / max(1, len(positives))
        f1 = 2 * hits / max(1, int(predicted.sum()) + len(positives))
        return cls(len(positives), len(negatives), float((predicted == positive).mean()), precision, recall, f1, auc)


def best_f1_threshold(scores: Floats, positive: Mask) -> float:
    """The score that gives the highest F1 when it is used as the threshold."""
    values, which = np.unique(-scores, return_inverse=True)
    hits, predicted = np.cumsum(np.bincount(which, positive)), np.cumsum(np.bincount(which))
    return float(-values[np.argmax(hits / (predicted + positive.sum()))])
