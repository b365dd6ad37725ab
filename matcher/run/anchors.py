"""Anchors: the mappings that are likely enough, so far, for other evidence to build on."""

import numpy as np

from matcher.known.mappings import Known
from matcher.pairs import CONFIDENCE, Pairs

_LEAST_SIMILARITY = 0.8
_WIDEST_TIE = 0.005
_MOST_PARTNERS = 3


def anchors(known: Known, pairs: Pairs) -> Pairs:
    """The accepted pairs and the likely ones: by confidence once there is one, and until then by similarity."""
    if CONFIDENCE in pairs.scores:
        sure = pairs[CONFIDENCE] > 0.5
    else:
        similarity = np.where(known.accepts(pairs), 1, pairs["similarity"] * ~known.rules_out(pairs))
        sure = (similarity > _LEAST_SIMILARITY) & (similarity >= pairs.rivals(similarity, 0)[0] - _WIDEST_TIE)
        for entities in (pairs.source, pairs.target):
            sure = sure & (np.bincount(entities, sure)[entities] <= _MOST_PARTNERS)
    return Pairs(pairs.source[sure], pairs.target[sure]).including(known.accepted.source, known.accepted.target)
