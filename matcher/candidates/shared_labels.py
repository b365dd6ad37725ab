"""Pairs of entities that have a label in common."""

import numpy as np

from matcher.ontology.model import meet
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Run
from matcher.runtime.arrays import entries


@stage("shared-labels", Role.PROPOSE, gives=["shared_label", CONFIDENCE])
def shared_labels(run: Run, pairs: Pairs) -> Pairs:
    """Add every pair of kinds that meet with a label in common. Gives them `shared_label` and a confidence, both 1.

    Any earlier pair that has no confidence gets 0.
    """
    (source, target), labels, kinds = run.task.sides, run.text.labels, run.task.entities.kinds
    left, right = entries((labels.matrix[source] @ labels.matrix[target].T).tocsr())
    right += target.start
    keep = labels.shares(left, right) & meet(kinds[left], kinds[right])
    ones = np.ones(keep.sum())
    pairs = pairs.including(left[keep], right[keep], shared_label=ones, confidence=ones)
    return pairs.scored(confidence=np.nan_to_num(pairs[CONFIDENCE]))
