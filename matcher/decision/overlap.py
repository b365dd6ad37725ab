"""How many classes have a partner. Whole ontologies may agree closely in one field and hardly at all in the rest."""

import numpy as np
from scipy.sparse import diags_array, eye_array

from matcher.ontology import Kind
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Mask

# Enough to even out the branches of one field, and too few to cross the thin links between two fields.
_STEPS, _LINKED = 60, 0.7
# A part of the graph with fewer classes than this goes mostly by the whole.
_IMAGINED_CLASSES = 200


def overlap_around(run: Run, pairs: Pairs, winners: Mask) -> Floats:
    """For each pair: the winners in its region, as a share of the classes that the smaller side has there.

    Regions have no borders. The three counts spread along the hierarchies and the closer pairs.
    """
    classes = run.task.entities
    is_class = classes.kinds == Kind.CLASS
    counts = np.zeros((3, len(classes)), np.float32)
    for row, side in enumerate(run.task.sides):
        counts[row, side] = is_class[side]
    winners = winners & is_class[pairs.source]
    overall = np.full(len(pairs), winners.sum() / max(1, counts[:2].sum(axis=1).min()))
    if run.has_few_examples:
        return overall
    from scipy.sparse.csgraph import connected_components  # Small matches are spared the import.

    counts[2, pairs.source[winners]] = counts[2, pairs.target[winners]] = 0.5
    close = np.column_stack([pairs.source, pairs.target])[pairs["similarity"] > _LINKED]
    links = classes.graph(classes.is_a, classes.part_of, close)
    links = (links + links.T + eye_array(len(classes), dtype=np.float32)).tocsr()
    step, spread = (links @ diags_array(1 / links.sum(axis=0))).tocsr(), counts.T
    for _ in range(_STEPS):
        spread = step @ spread
    around = spread[pairs.source] + spread[pairs.target]
    part = connected_components(links, directed=False)[1]
    size = np.bincount(part)[part[pairs.source]]
    local = around[:, 2] / np.maximum(around[:, :2].min(axis=1), 1e-9)
    share: Floats = (size * local + _IMAGINED_CLASSES * overall) / (size + _IMAGINED_CLASSES)
    return share
