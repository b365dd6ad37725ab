"""Evidence from the mapped classes for other entities: do their domains, ranges or types correspond?"""

import numpy as np

from matcher.ontology.model import Kind, Signature
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Sparse, at, binary, expand, incidence

# What it counts for that one class is mapped to an ancestor of the other, and how far up that is looked for.
_ONE_ABOVE, _LEVELS = 0.5, 4


def signature_agreement(run: Run, pairs: Pairs) -> dict[str, Floats]:
    """The scores `domain` and `range` for properties and `type` for individuals, from 0 to 1.

    They are NaN where either entity does not say.
    """
    classes = run.task.entities
    mapping = _mapping(run, pairs)
    above = parents = classes.graph(classes.is_a)
    for _ in range(_LEVELS - 1):
        above = binary(above + above @ parents)
    agreement = mapping.maximum(_ONE_ABOVE * (above @ mapping).maximum(mapping @ above.T).minimum(1)).tocsr()
    scores = {name: _best(_ends(run, end), agreement, pairs) for end, name in enumerate(("domain", "range"))}
    datatypes = np.array([classes.signatures.get(each, Signature()).datatype for each in range(len(classes))])
    left, right = datatypes[pairs.source], datatypes[pairs.target]
    scores["range"] = np.where((left != "") & (right != ""), left == right, scores["range"])
    is_individual = classes.kinds[pairs.source] == Kind.INDIVIDUAL
    if is_individual.any():
        scores["type"] = np.where(is_individual, scores["domain"], np.nan)
        scores["domain"][is_individual] = np.nan
    return scores


def _mapping(run: Run, pairs: Pairs) -> Sparse:
    """Classes that were accepted need no labels, and so may be no candidates."""
    accepted = run.task.known.accepted
    likely = pairs.where(pairs[CONFIDENCE] > 0.1)
    likely = likely.including(accepted.source, accepted.target, confidence=np.ones(len(accepted)))
    mapping = incidence(likely.source, likely.target, (len(run.task.entities),) * 2)
    mapping.data = np.minimum(2 * likely[CONFIDENCE], 1)
    return mapping


def _ends(run: Run, end: int) -> Sparse:
    """Entities by the classes in their domain (0) or range (1)."""
    rows = [(entity, each) for entity, own in run.task.entities.signatures.items() for each in own[:2][end]]
    return run.task.entities.graph(np.array(rows, np.int64).reshape(-1, 2))


def _best(ends: Sparse, agreement: Sparse, pairs: Pairs) -> Floats:
    count = np.diff(ends.indptr).astype(np.int64)
    pair, place = expand(count[pairs.source] * count[pairs.target])
    row, column = np.divmod(place, count[pairs.target][pair])
    left = ends.indices[ends.indptr[pairs.source][pair] + row]
    right = ends.indices[ends.indptr[pairs.target][pair] + column]
    best = np.full(len(pairs), np.nan)
    np.fmax.at(best, pair, at(agreement, left, right))
    return best
