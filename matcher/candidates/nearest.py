"""Candidates from the self-trained encoder."""

import numpy as np

from matcher.pairs import Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run

_LEAST_SIMILARITY = 0.55
# A pair is dropped if both of its entities have another pair that is this much more similar.
_WIDEST_GAP_TO_RIVALS = 0.2


@stage("nearest", Role.PROPOSE, gives=["similarity"], models=[Model.ENCODER])
def nearest_classes(run: Run, pairs: Pairs) -> Pairs:
    """Add each entity's nearest neighbours on the other side, and give every pair `similarity`.

    Pairs of low similarity are dropped. Those of the input alignment and the cross-referenced ones are added however
    low theirs is.
    """
    known, hints = run.task.known, run.task.known.hints
    if np.isnan(pairs.scores.get("similarity", np.nan)).any():
        pairs = run.with_candidates(Pairs(), pairs)
        # synomap's own earlier proposals wait until this stage runs again, or the encoder would learn to repeat them.
        hints = hints.where(~hints.among(known.proposed))
    nearest = run.encoder.neighbours(run.settings.prediction.candidates, run.task.entities.kinds, run.progress)
    pairs = run.with_candidates(pairs, nearest)
    least = np.maximum(_LEAST_SIMILARITY, pairs.rivals(pairs["similarity"], 0)[1] - _WIDEST_GAP_TO_RIVALS)
    # An entity's nearest stays however far it is, so that the curator can see why it was not mapped.
    pairs = pairs.where(
        (pairs["similarity"] > least) | (pairs["similarity"] >= pairs.rivals(pairs["similarity"], 0)[0])
    )
    for given in (known.accepted, known.refused, hints, run.cross_references):
        pairs = run.with_candidates(pairs, given) if len(given) else pairs
    return pairs
