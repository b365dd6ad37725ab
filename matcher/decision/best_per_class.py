"""BERTMap's selection: the best candidate of each entity."""

import numpy as np

from matcher.decision.threshold import threshold
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Run
from matcher.runtime.arrays import first_in_group


@stage("best-per-class", Role.SELECT, needs=["src2tgt", "tgt2src", CONFIDENCE])
def best_per_class(run: Run, pairs: Pairs) -> Pairs:
    """Keep each entity's best candidate, if it reaches the threshold.

    The setting `mapping_set` says whether this is done for source entities (`src2tgt`), for target entities (`tgt2src`)
    or for both (`combined`).
    """
    keep = np.zeros(len(pairs), bool)
    for direction, entities in (("src2tgt", pairs.source), ("tgt2src", pairs.target)):
        if run.settings.prediction.mapping_set in (direction, "combined"):
            rows = np.flatnonzero(~np.isnan(pairs[direction]))
            keep[rows[first_in_group(entities[rows], pairs[CONFIDENCE][rows], pairs[direction][rows])]] = True
    return threshold.apply(run, pairs.where(keep))
