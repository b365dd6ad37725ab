"""Estimating the share of classes that have a partner, around each pair.

One share for the whole match would not do: large ontologies may agree closely in one field and hardly at all in the
rest.
"""

import numpy as np
from scipy.sparse import diags_array, eye_array

from matcher.ontology import Kind
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Mask

# Enough to even out the branches of one field, and too few to cross the thin links between two fields.
_DIFFUSION_STEPS = 60
_LEAST_SIMILARITY_OF_A_LINK = 0.7
# A connected component with fewer classes than this takes mostly the overall share.
_PSEUDO_COUNT_OF_CLASSES = 200
# The overall share is counted as if there were this many more classes without a partner, as a few show little.
_PSEUDO_COUNT_OF_UNMAPPED = 10


def overlap_around(run: Run, pairs: Pairs, *winners: Mask) -> Floats:
    """For each set of winners and each pair: those in its region, as a share of the smaller side's classes there.

    Regions have no borders. The counts of source classes, target classes and winners diffuse along the hierarchies and
    the more similar pairs.
    """
    entities = run.task.entities
    is_class = entities.kinds == Kind.CLASS
    counts = np.zeros((2 + len(winners), len(entities)), np.float32)
    for row, side in zip(counts, run.task.sides, strict=False):
        row[side] = is_class[side]
    for row, won in zip(counts[2:], winners, strict=True):
        row[pairs.source[won]] = row[pairs.target[won]] = 0.5
    counts *= is_class
    overall = counts[2:].sum(axis=1, keepdims=True) / (counts[:2].sum(axis=1).min() + _PSEUDO_COUNT_OF_UNMAPPED)
    if np.count_nonzero(entities.kinds != Kind.INDIVIDUAL) < _PSEUDO_COUNT_OF_CLASSES:
        return np.repeat(overall, len(pairs), axis=1)
    from scipy.sparse.csgraph import connected_components  # Small matches are spared the import.

    close = np.column_stack([pairs.source, pairs.target])[pairs["similarity"] > _LEAST_SIMILARITY_OF_A_LINK]
    links = entities.graph(entities.is_a, entities.part_of, close)
    links = (links + links.T + eye_array(len(entities), dtype=np.float32)).tocsr()
    step, spread = (links @ diags_array(1 / links.sum(axis=0))).tocsr(), counts.T
    for _ in range(_DIFFUSION_STEPS):
        spread = step @ spread
    around = (spread[pairs.source] + spread[pairs.target]).T
    component = connected_components(links, directed=False)[1]
    size = np.bincount(component)[component[pairs.source]]
    local = around[2:] / np.maximum(around[:2].min(axis=0), 1e-9)
    share: Floats = (size * local + _PSEUDO_COUNT_OF_CLASSES * overall) / (size + _PSEUDO_COUNT_OF_CLASSES)
    return share
