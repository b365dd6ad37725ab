"""Evidence for properties and individuals: whether their domains, ranges or types are mapped to each other."""

import numpy as np

from matcher.ontology.model import Kind, Signature
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Sparse, at, binary, cross_product

# The agreement of two classes if one is mapped to an ancestor of the other.
_ANCESTOR_AGREEMENT = 0.5
_LEVELS_OF_ANCESTORS = 4


def signature_agreement(run: Run, pairs: Pairs, mapping: Sparse) -> dict[str, Floats]:
    """The scores `domain` and `range`, or `type` for individuals, from 0 to 1; `signature`; and `uses`.

    The first three are NaN where either entity has none declared. For properties, `signature` is the lower of the
    first two, or 1 if neither is declared. `mapping` is the matrix of the anchors.
    """
    entities = run.task.entities
    if not entities.kinds.any():
        return {"uses": np.full(len(pairs), np.nan)}
    above = parents = entities.graph(entities.is_a)
    for _ in range(_LEVELS_OF_ANCESTORS - 1):
        above = binary(above + above @ parents)
    agreement = mapping.maximum(_ANCESTOR_AGREEMENT * (above @ mapping).maximum(mapping @ above.T).minimum(1)).tocsr()
    scores = {name: _best_agreement(_ends(run, i), agreement, pairs) for i, name in enumerate(("domain", "range"))}
    datatypes = np.array([entities.signatures.get(each, Signature()).datatype for each in range(len(entities))])
    left, right = datatypes[pairs.source], datatypes[pairs.target]
    scores["range"] = np.where((left != "") & (right != ""), left == right, scores["range"])
    is_individual = entities.kinds[pairs.source] == Kind.INDIVIDUAL
    if is_individual.any():
        scores["type"] = np.where(is_individual, scores["domain"], np.nan)
        scores["domain"][is_individual] = np.nan
    least = np.nan_to_num(np.fmin(scores["domain"], scores["range"]), nan=1)
    scores["signature"] = np.where(entities.is_property[pairs.source], least, np.nan)
    # The classes that properties are about are an ontology's core, which others of its field have too.
    uses = entities.is_property @ (_ends(run, 0) + _ends(run, 1))
    return scores | {"uses": np.log1p(np.minimum(uses[pairs.source], uses[pairs.target]))}


def _ends(run: Run, end: int) -> Sparse:
    """A matrix with 1 where an entity has a class in its domain (`end` 0) or its range (`end` 1)."""
    rows = [(entity, each) for entity, own in run.task.entities.signatures.items() for each in own[:2][end]]
    return run.task.entities.graph(np.array(rows, np.int64).reshape(-1, 2))


def _best_agreement(ends: Sparse, agreement: Sparse, pairs: Pairs) -> Floats:
    """For each pair, the highest agreement between a class of one entity and a class of the other, or NaN."""
    start, count = ends.indptr, np.diff(ends.indptr).astype(np.int64)
    pair, one, other = cross_product(start[pairs.source], count[pairs.source], start[pairs.target], count[pairs.target])
    best = np.full(len(pairs), np.nan)
    np.fmax.at(best, pair, at(agreement, ends.indices[one], ends.indices[other]))
    return best
