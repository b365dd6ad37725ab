"""How well scores tell two classes apart."""

from dataclasses import dataclass

import numpy as np

from matcher.runtime.arrays import Floats, Mask


@dataclass(frozen=True)
class Metrics:
    positives: int
    negatives: int
    accuracy: float
    precision: float
    recall: float
    f1: float
    auc: float

    @classmethod
    def of(cls, scores: Floats, positive: Mask, threshold: float) -> "Metrics":
        said, positives, negatives = scores >= threshold, scores[positive], np.sort(scores[~positive])
        hits = int((said & positive).sum())
        # A tie between a positive and a negative counts half.
        beaten = np.searchsorted(negatives, positives, "left") + np.searchsorted(negatives, positives, "right")
        return cls(
            len(positives),
            len(negatives),
            accuracy=float((said == positive).mean()),
            precision=hits / max(1, int(said.sum())),
            recall=hits / max(1, len(positives)),
            f1=2 * hits / max(1, int(said.sum()) + len(positives)),
            auc=float(beaten.sum()) / max(1, 2 * len(positives) * len(negatives)),
        )


def best_f1_threshold(scores: Floats, positive: Mask) -> float:
    values, which = np.unique(-scores, return_inverse=True)
    hits, said = np.cumsum(np.bincount(which, positive)), np.cumsum(np.bincount(which))
    return float(-values[np.argmax(hits / (said + positive.sum()))])
