"""Mapping extension: the neighbours of mapped classes become candidates, whatever their labels."""

import numpy as np
from scipy.sparse import diags_array

from matcher.pairs import Pairs
from matcher.run.anchors import anchors
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import entries, incidence

# Among more free neighbours than this, position alone singles out no pair.
_MOST_PAIRS_FOR_AN_ANCHOR = 16


@stage("extension", Role.PROPOSE, needs=["similarity"], gives=["similarity"], models=[Model.ENCODER])
def extension(run: Run, pairs: Pairs) -> Pairs:
    """Pair up the unmapped parents of each anchor's two classes, and their unmapped children."""
    sure, classes = anchors(run.task.known, pairs), run.task.entities
    free = np.ones(len(classes), np.float32)
    free[sure.source] = free[sure.target] = 0
    up = classes.graph(classes.is_a, classes.part_of)
    proposed = incidence(sure.source[:0], sure.target[:0], up.shape)
    for graph in (up, up.T):
        near = (graph @ diags_array(free)).tocsr()
        near.eliminate_zeros()
        count = np.diff(near.indptr).astype(np.int64)
        few = sure.where(count[sure.source] * count[sure.target] <= _MOST_PAIRS_FOR_AN_ANCHOR)
        proposed += near[few.source].T @ near[few.target]
    return run.with_candidates(pairs, Pairs().including(*entries(proposed)))
