"""Candidates from the self-trained encoder."""

import numpy as np

from matcher.pairs import Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run

# Pairs are dropped if they are less similar than this, or this far behind the best pair of both their classes.
_LEAST, _BEHIND = 0.55, 0.2


@stage("nearest", Role.PROPOSE, gives=["similarity"], models=[Model.ENCODER])
def nearest_classes(run: Run, pairs: Pairs) -> Pairs:
    """Each class's nearest classes on the other side, the pairs of the input alignment and cross-referenced ones."""
    hints = run.task.known.hints
    if np.isnan(pairs.scores.get("similarity", np.nan)).any():
        pairs = run.with_candidates(Pairs(), pairs)
        # Our own proposals wait for a later draw, so that the encoder is not trained to repeat them.
        hints = hints.where(~hints.among(run.task.known.proposed))
    pairs = run.with_candidates(
        pairs, run.encoder.neighbours(run.settings.prediction.candidates, run.task.entities.kinds, run.progress)
    )
    similarity = pairs["similarity"]
    pairs = pairs.where((similarity > _LEAST) & (similarity > pairs.rivals(similarity, 0)[1] - _BEHIND))
    for given in (run.task.known.accepted, run.task.known.refused, hints, run.cross_references):
        pairs = run.with_candidates(pairs, given) if len(given) else pairs
    return pairs
