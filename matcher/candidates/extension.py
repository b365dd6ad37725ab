"""Mapping extension: the neighbours of mapped classes become candidates, whatever their labels."""

import numpy as np
from scipy.sparse import diags_array

from matcher.pairs import Pairs
from matcher.run.anchors import anchors
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import entries, incidence

# An anchor whose unmapped neighbours form more pairs proposes none, since position alone cannot choose among them.
_MOST_PAIRS_FOR_AN_ANCHOR = 16


@stage("extension", Role.PROPOSE, needs=["similarity"], gives=["similarity"], models=[Model.ENCODER])
def extension(run: Run, pairs: Pairs) -> Pairs:
    """Add the pairs of unmapped parents, and of unmapped children, of each anchor. Gives them `similarity`."""
    sure, entities = anchors(run.task.known, pairs), run.task.entities
    unmapped = np.ones(len(entities), np.float32)
    unmapped[sure.source] = unmapped[sure.target] = 0
    up = entities.graph(entities.is_a, entities.part_of)
    proposed = incidence(sure.source[:0], sure.target[:0], up.shape)
    for graph in (up, up.T):
        near = (graph @ diags_array(unmapped)).tocsr()
        near.eliminate_zeros()
        count = np.diff(near.indptr).astype(np.int64)
        few = sure.where(count[sure.source] * count[sure.target] <= _MOST_PAIRS_FOR_AN_ANCHOR)
        proposed += near[few.source].T @ near[few.target]
    return run.with_candidates(pairs, Pairs().including(*entries(proposed)))
