"""Evidence from the hierarchies: do a pair's neighbours map to each other?"""

import numpy as np

from matcher.features.overlap import overlap_around
from matcher.features.signatures import anchor_matrix, signature_agreement
from matcher.pairs import Pairs
from matcher.run.anchors import anchors
from matcher.run.stage import stage
from matcher.run.state import Evidence, Model, Run
from matcher.runtime.arrays import Floats, Mask, at, binary, entries, lengths, row_dots, sparse_dots, unit_sums

_EVIDENCE = {
    "ancestors": Evidence(1),
    "parents": Evidence(1),
    "only_children": Evidence(1),
    "children": Evidence(1),
    "context": Evidence(1),
    "level_clash": Evidence(-1),
    "leaf_clash": Evidence(-1),
    "below_a_namesake": Evidence(-1),
    "uses": Evidence(1),
    "overlap": Evidence(1),
    "sure_overlap": Evidence(1),
}
# Anchors that are this similar show how well the hierarchies usually agree around a true mapping.
_LEAST_SIMILARITY_OF_A_TYPICAL_PAIR = 0.95
# However many other classes have a partner, that does not make the last two the same.
_MOST_OVERLAP = 0.8


@stage("structure", needs=["similarity"], evidence=_EVIDENCE, models=[Model.ENCODER])
def structure(run: Run, pairs: Pairs) -> Pairs:
    """Compare each pair's places in the hierarchies. Gives the scores in `_EVIDENCE`.

    Is-a and part-of count alike, because one ontology often says with one what another says with the other.
    """
    entities, sure = run.task.entities, anchors(run.task.known, pairs)
    mapping = anchor_matrix(run, sure)
    mapped = (np.diff(mapping.indptr) > 0).astype(np.float32)
    parents = entities.graph(entities.is_a, entities.part_of)
    two_up = binary(parents + parents @ parents)
    three_up, children = binary(two_up + two_up @ parents), parents.T.tocsr()
    ends = ((pairs.source, pairs.target), (pairs.target, pairs.source))
    typical = pairs.among(sure) & (pairs["similarity"] > _LEAST_SIMILARITY_OF_A_TYPICAL_PAIR)

    # `ancestors` and `children` both search upwards: a class has few ancestors, but may have very many descendants.
    ancestors_image, parents_image = binary(two_up @ mapping), binary(parents @ mapping)
    ancestors = sum(np.minimum(sparse_dots(ancestors_image, x, y, three_up), (two_up @ mapped)[x]) for x, y in ends)
    below = (children @ binary(mapping @ two_up)).tocsr()
    agreeing = sum(at(below, x, y) for x, y in ends)
    could_agree = sum((children @ mapped)[x] for x, _ in ends)

    is_leaf = np.bincount(entities.is_a[:, 1], minlength=len(entities)) == 0
    context = unit_sums(binary(two_up + children), run.encoder.entities)
    has_context = lengths(context) > 0
    in_context = has_context[pairs.source] & has_context[pairs.target]
    # Where a mapped pair of parents has one child each, those are likely partners. In a crowd it says little.
    count = children.sum(axis=1)
    crowd = count + (mapping @ count) / np.maximum(mapping.sum(axis=1), 1)
    pair, parent = entries(parents_image[pairs.source].multiply(parents[pairs.target]).tocsr())
    only_children = np.zeros(len(pairs))
    np.maximum.at(only_children, pair, 2 / crowd[parent])
    name = run.text.lexicon.name
    is_below = np.bincount(entities.is_a[:, 0], np.equal(*name[entities.is_a.T]), len(entities)) > 0
    overlaps = np.minimum(overlap_around(run, pairs, pairs.among(sure), typical), _MOST_OVERLAP)
    return pairs.roughly_scored(
        **signature_agreement(run, pairs, mapping),
        overlap=overlaps[0],
        sure_overlap=overlaps[1],
        only_children=only_children,
        below_a_namesake=1.0 * (is_below[pairs.source] | is_below[pairs.target]),
        parents=_excess_agreement(
            np.asarray(ancestors), np.asarray(sum((two_up @ mapped)[x] for x, _ in ends)), typical
        ),
        ancestors=np.log1p(ancestors),
        children=_excess_agreement(np.asarray(agreeing), np.asarray(could_agree), typical),
        context=np.where(in_context, row_dots(context, pairs.source, pairs.target), np.nan),
        # One class is mapped to the other's parent, so the two lie on different levels.
        level_clash=np.minimum(sum(at(parents_image, x, y) for x, y in ends), 1.0),
        leaf_clash=(is_leaf[pairs.source] != is_leaf[pairs.target]).astype(np.float64),
    )


def _excess_agreement(agreeing: Floats, total: Floats, typical: Mask) -> Floats:
    """The share that agrees, less the share that is usual for sure mappings between these two ontologies."""
    sample = typical & (total > 0)
    usual = ((agreeing[sample] / total[sample]).sum() + 0.5) / (sample.sum() + 1)
    excess: Floats = (agreeing + usual / 2) / (total + 0.5) - usual
    return excess
