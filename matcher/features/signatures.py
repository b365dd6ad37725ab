"""Evidence for properties and individuals: whether their domains, ranges or types are mapped to each other."""

import numpy as np

from matcher.ontology.model import Kind, Signature
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Mask, Sparse, at, binary, cross_product

# The agreement of two classes if one is mapped to an ancestor of the other.
_ANCESTOR_AGREEMENT = 0.5
_LEVELS_OF_ANCESTORS = 4
_NO_SIGNATURE = Signature()


def signature_agreement(run: Run, pairs: Pairs, mapping: Sparse) -> dict[str, Floats]:
    """The scores `domain` and `range`, from 0 to 1, and `signature` and `uses`.

    The first two are NaN where either entity has none declared. For properties, `signature` is the lower of those, or 1
    if neither is declared. `mapping` is the `anchor_matrix`.
    """
    entities = run.task.entities
    if not entities.is_property.any():
        return {"uses": np.full(len(pairs), np.nan)}
    agreement, ends = _agreement(run, mapping), [_ends(run, entities.is_property, end) for end in (0, 1)]
    scores = {name: _best_agreement(own, agreement, pairs) for name, own in zip(("domain", "range"), ends, strict=True)}
    datatypes = np.array([entities.signatures.get(each, _NO_SIGNATURE).datatype for each in range(len(entities))])
    left, right = datatypes[pairs.source], datatypes[pairs.target]
    scores["range"] = np.where((left != "") & (right != ""), left == right, scores["range"])
    least = np.nan_to_num(np.fmin(scores["domain"], scores["range"]), nan=1)
    scores["signature"] = np.where(entities.is_property[pairs.source], least, np.nan)
    # The classes that properties are about are an ontology's core, which others of its field have too.
    uses = (ends[0] + ends[1]).sum(axis=0)
    return scores | {"uses": np.log1p(np.minimum(uses[pairs.source], uses[pairs.target]))}


def anchor_matrix(run: Run, anchors: Pairs) -> Sparse:
    """A matrix of entities by entities, with 1 for each anchor in both directions."""
    ends = np.column_stack([anchors.source, anchors.target])
    return run.task.entities.graph(ends, ends[:, ::-1])


def types_of(run: Run) -> Sparse:
    """A matrix with 1 where an individual has a type."""
    return _ends(run, run.task.entities.kinds == Kind.INDIVIDUAL, 0)


def type_agreement(run: Run, pairs: Pairs, types: Sparse, mapping: Sparse) -> Floats:
    """For pairs of individuals, from 0 to 1, how well their types are mapped. NaN where either has none."""
    return _best_agreement(types, _agreement(run, mapping), pairs)


def _agreement(run: Run, mapping: Sparse) -> Sparse:
    above = parents = run.task.entities.graph(run.task.entities.is_a)
    for _ in range(_LEVELS_OF_ANCESTORS - 1):
        above = binary(above + above @ parents)
    found: Sparse = mapping.maximum(
        _ANCESTOR_AGREEMENT * (above @ mapping).maximum(mapping @ above.T).minimum(1)
    ).tocsr()
    return found


def _ends(run: Run, chosen: Mask, end: int) -> Sparse:
    """A matrix with 1 where a chosen entity has a class in its domain (`end` 0) or its range (`end` 1)."""
    rows = [
        (entity, each)
        for entity, own in run.task.entities.signatures.items()
        if chosen[entity]
        for each in own[:2][end]
    ]
    return run.task.entities.graph(np.array(rows, np.int64).reshape(-1, 2))


def _best_agreement(ends: Sparse, agreement: Sparse, pairs: Pairs) -> Floats:
    """For each pair, the highest agreement between a class of one entity and a class of the other, or NaN."""
    start, count = ends.indptr, np.diff(ends.indptr).astype(np.int64)
    pair, one, other = cross_product(start[pairs.source], count[pairs.source], start[pairs.target], count[pairs.target])
    best = np.full(len(pairs), np.nan)
    np.fmax.at(best, pair, at(agreement, ends.indices[one], ends.indices[other]))
    return best
