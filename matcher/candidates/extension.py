"""Mapping extension: the neighbours of mapped classes become candidates, whatever their labels."""

import numpy as np
from scipy.sparse import diags_array

from matcher.candidates.nearest import with_candidates
from matcher.pairs import Pairs
from matcher.run.anchors import anchors
from matcher.runtime.arrays import entries, incidence
from matcher.task import Task

# Among more free neighbours than this, position alone singles out no pair.
_MOST_PAIRS_FOR_AN_ANCHOR = 16


def extension(task: Task, pairs: Pairs) -> Pairs:
    """Pair up the unmapped parents of each anchor's two classes, and their unmapped children."""
    sure, classes = anchors(task, pairs), task.classes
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
    return with_candidates(task, pairs, Pairs().including(*entries(proposed)))
