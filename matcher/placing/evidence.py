"""The candidates for a class's broader classes, and the scores by which they are weighed."""

import numpy as np
from scipy.sparse import diags_array

from matcher.pairs import Pairs
from matcher.placing.clues import Clues, Hierarchies
from matcher.runtime.arrays import (
    Floats,
    Ints,
    Sparse,
    at,
    best_few,
    entries,
    pair_keys,
    places_of,
    row_dots,
    shares,
    sparse_dots,
)
from matcher.text.clashes import clashes
from matcher.text.differences import Differences

_LABEL_EVIDENCE = {
    "covered_words": 1,
    "same_head": 1,
    "same_words": 0,
    "contained_name": 1,
    "narrower": 1,
    "not_narrower": 0,
    "extra_words": 0,
    "lacking_words": 0,
}
BROADER_EVIDENCE = {
    **dict.fromkeys(("mapped_ancestor", "above_mapped_ancestor", "above_children", "parent_of_siblings"), 1),
    **dict.fromkeys(("contained", "defined", "parent_of_neighbours", "typical", "nearness"), 1),
    **dict.fromkeys(("misses_children", "partner_elsewhere"), -1),
    **dict.fromkeys(("below_mapped_ancestor", "best_mapped_ancestor", "neighbour", "above_neighbours"), 0),
    **dict.fromkeys(("above_contained", "below_contained", "best_contained", "above_defined", "below_defined"), 0),
    **dict.fromkeys(("similarity", "has_partner", "children", "mapped_children", "descendants", "is_leaf"), 0),
    **dict.fromkeys(("own_descendants", "is_root", "agreement"), 0),
    **_LABEL_EVIDENCE,
}
"""The scores, each with its direction: 1 if it speaks for a subsumption, -1 if against, and 0 if that depends."""
# The relation model is asked only if the class has this share of the other's words.
_LEAST_COVER_TO_JUDGE = 0.3


def candidates(inputs: Hierarchies, classes: Ints, clues: Clues) -> Pairs:
    """Each class, as `source`, with what its clues suggest, and with a few classes that lie above several of those."""
    votes = (clues.neighbours + shares(clues.contained, 0.3) + shares(clues.ancestors, 0.3)) @ inputs.above
    low_votes = votes @ diags_array(1 / np.log(2 + np.diff(inputs.below.indptr)))
    indirect = (
        (clues.neighbours, 2),
        (clues.neighbours @ inputs.up, 4),
        (clues.children @ inputs.up, 2),
        (votes, 2),
        (low_votes, 3),
    )
    suggested = clues.ancestors + clues.siblings + clues.contained + clues.defined
    suggested = sum((best_few(*each) for each in indirect), suggested).tocsr()
    suggested.sort_indices()
    place, broader = entries(suggested)
    return Pairs(classes[place], broader).where(inputs.is_open[broader])


def with_evidence(inputs: Hierarchies, classes: Ints, clues: Clues, pairs: Pairs) -> Pairs:
    """The pairs with the `BROADER_EVIDENCE` that each `target` is broader than its `source`, one of the `classes`."""
    own, other, place = pairs.source, pairs.target, np.searchsorted(classes, pairs.source)

    def around(name: str, clue: Sparse) -> dict[str, Floats]:
        """The clue's value for the candidate, and its highest for a class that the candidate lies above, or below."""
        (pair, suggested), found = entries(rows := clue[place]), np.zeros((2, len(pairs)), np.float32)
        np.maximum.at(found[0], pair, rows.data * at(inputs.above, suggested, other[pair]))
        np.maximum.at(found[1], pair, rows.data * at(inputs.above, other[pair], suggested))
        return {name: at(clue, place, other), f"above_{name}": found[0], f"below_{name}": found[1]}

    above_children = sparse_dots(clues.children, place, other, inputs.below)
    has_partner, is_root = inputs.is_mapped[other], np.diff(inputs.up.indptr)[own] == 0
    children, descendants = np.diff(inputs.down.indptr), np.diff(inputs.below.indptr)
    return pairs.roughly_scored(
        **around("mapped_ancestor", clues.ancestors),
        **around("contained", clues.contained),
        **around("defined", clues.defined),
        best_mapped_ancestor=clues.ancestors.max(axis=1).toarray()[place],
        best_contained=clues.contained.max(axis=1).toarray()[place],
        above_children=above_children,
        misses_children=clues.children.sum(axis=1)[place] - above_children,
        parent_of_siblings=at(clues.siblings, place, other),
        nearness=(clues.neighbours @ np.ones(clues.neighbours.shape[1]))[place],
        neighbour=at(clues.neighbours, place, other),
        parent_of_neighbours=sparse_dots(clues.neighbours, place, other, inputs.down),
        above_neighbours=sparse_dots(clues.neighbours, place, other, inputs.below),
        partner_elsewhere=has_partner & ~is_root & (sparse_dots(inputs.partners, other, own, inputs.above) == 0),
        has_partner=1.0 * has_partner,
        similarity=row_dots(inputs.run.encoder.entities, own, other),
        typical=inputs.typicality(own, other),
        children=np.log1p(children[other]),
        mapped_children=((inputs.down @ (1.0 * inputs.is_mapped) + 0.5) / (children + 1))[other],
        descendants=np.log1p(descendants[other]),
        own_descendants=np.log1p(descendants[own]),
        is_leaf=descendants[other] == 0,
        is_root=is_root,
        agreement=inputs.agreement[inputs.side[own]],
        **_label_evidence(inputs, pairs, _compared_labels(inputs, clues, place, pairs)),
    )


def _compared_labels(inputs: Hierarchies, clues: Clues, place: Ints, pairs: Pairs) -> Ints:
    """Each pair's two rows of the lexicon: those of which one contains the other, or else the names. -1 is none."""
    table = inputs.run.text.lexicon.labels
    rows: Ints = np.where(table.count > 0, table.start, -1)[np.stack([pairs.source, pairs.target])]
    found = places_of(pair_keys(place, pairs.target), pair_keys(*entries(clues.contained)))
    rows[:, found >= 0] = clues.labels[:, found[found >= 0]]
    return rows


def _label_evidence(inputs: Hierarchies, pairs: Pairs, rows: Ints) -> dict[str, Floats]:
    run, lexicon = inputs.run, inputs.run.text.lexicon
    found: dict[str, Floats] = {name: np.zeros(len(pairs)) for name in (*_LABEL_EVIDENCE, "clash")}
    named = np.flatnonzero(rows.min(axis=0) >= 0)
    pair, word = entries(theirs := lexicon.bag_words[lexicon.bag[rows[1, named]]])
    covered = np.bincount(
        pair, lexicon.idf[word] * at(lexicon.entity_words, pairs.source[named][pair], word), len(named)
    )
    found["covered_words"][named] = covered = covered / np.maximum(theirs @ lexicon.idf, 1e-9)
    found["same_head"][named] = np.equal(*inputs.qualifiers.head[rows[:, named]])
    found["same_words"][named] = np.equal(*lexicon.bag[rows[:, named]])
    found["contained_name"][named] = (covered > 0.999) * (lexicon.labels.kind[rows[:, named]] == 0).sum(axis=0)
    close = named[covered > _LEAST_COVER_TO_JUDGE]
    differences = Differences.between(lexicon, *rows[:, close])
    judged = run.relations.judge(
        differences, run.encoder.spelling.features(lexicon, differences, inputs.qualifiers.head)
    )
    costs = differences.totals(np.logaddexp(0, -judged.harmless))
    differs = -np.expm1(-costs.sum(axis=0))
    found["narrower"][close] = differs * judged.directions[0]
    found["not_narrower"][close] = differs * (1 - judged.directions[0])
    found["extra_words"][close], found["lacking_words"][close] = np.sqrt(costs)
    found["clash"][close] = clashes(lexicon, differences, judged.harmless) | inputs.qualifiers.denies(*rows[:, close])
    return found
