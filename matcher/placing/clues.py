"""What suggests that a class of the other side is broader: the hierarchies, the words, and similar classes."""

import re
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, diags_array

from matcher.ontology import Kind
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import (
    Floats,
    Ints,
    Sparse,
    at,
    best_few,
    entries,
    expand,
    first_in_group,
    pair_keys,
    row_dots,
    shares,
    unit_sums,
)
from matcher.text.containment import Containment
from matcher.text.qualifiers import Qualifiers

_MOST_LEVELS_TO_A_MAPPED_ANCESTOR = 8
_MOST_LABELS_SEARCHED = 8
_MOST_SUGGESTIONS_OF_A_CLUE = 8
_SHARPNESS_OF_SIMILARITY = 8
_NEARNESS_OF_A_STRANGER = 0.02
_WEIGHT_OF_ANOTHER_HEAD = 0.5
_WEIGHT_OF_A_SYNONYM = 0.9
_USUAL_AGREEMENT = 0.7
_PSEUDO_COUNT_OF_AGREEING_PAIRS = 4
# A definition names the kind first: "A bone cancer that ...".
_GENUS = re.compile(
    r"an? ((?:[^\s.;]+ ){0,6}?[^\s.;]+)(?=[.;]|$| (?:that|which|where|with|in|\w{3,}(?:ed|ing)) )", re.I
)


class Clues(NamedTuple):
    """For some classes, a matrix for each kind of clue: a row for each of them, and a column for every entity."""

    ancestors: Sparse
    """The partners of its nearest mapped ancestors, each with the mapping's confidence over the number of levels."""
    children: Sparse
    """The partners of its children, which sum to 1 at most."""
    siblings: Sparse
    """The parents of its siblings' partners, each with the share of those siblings that it has."""
    neighbours: Sparse
    """Its nearest classes by the encoder, which sum to nearly 1 if any is really near."""
    defined: Sparse
    """The classes that its definition starts by naming, each with the share of those words that it covers."""
    contained: Sparse
    """Likewise, the classes with a label that one of its own contains."""
    labels: Ints
    """For each stored value of `contained`, the two labels as rows of the lexicon."""


class Hierarchies:
    """The two inputs, as some mappings join them."""

    def __init__(self, run: Run, mappings: Pairs) -> None:
        self.run, entities, lexicon, encoder = run, run.task.entities, run.text.lexicon, run.encoder
        self.side: Ints = np.searchsorted([each.stop for each in run.task.sides], np.arange(len(entities)), "right")
        self.up, self.above = entities.graph(entities.is_a), entities.ancestors
        self.down, self.below = self.up.T.tocsr(), self.above.T.tocsr()
        self.partners = self._both_ways(mappings, mappings[CONFIDENCE])
        self.is_mapped = np.diff(self.partners.indptr) > 0
        self.partner: Ints = np.append(self.partners.indices, 0)[self.partners.indptr[:-1]]
        """One partner of each mapped entity."""
        self.is_open = run.task.matchable & (entities.kinds == Kind.CLASS) & (self.side < 2)
        """Whether each entity can be an end of a subsumption."""
        inner = np.flatnonzero(np.diff(self.below.indptr))
        self._branches = unit_sums(self.below[inner], encoder.entities)
        self._branch = np.full(len(entities), -1)
        self._branch[inner] = np.arange(len(inner))
        self._nephews = best_few(shares(self.down @ self.partners, 0.5) @ self.up, 2)
        near = encoder.neighbours(run.settings.prediction.candidates, entities.kinds, run.progress)
        nearness = np.exp(_SHARPNESS_OF_SIMILARITY * (row_dots(encoder.entities, near.source, near.target) - 1))
        self._neighbours = self._both_ways(near, nearness)
        self._containment = Containment(lexicon.bag_words, lexicon.idf)
        self.qualifiers = Qualifiers(lexicon)
        self._bag_weights = lexicon.bag_words @ lexicon.idf
        full = np.flatnonzero(~lexicon.is_acronym)
        shape = len(lexicon.bag_hash), len(lexicon.bag)
        self._rows_of_bags = csr_array((np.ones(len(full), bool), (lexicon.bag[full], full)), shape)
        ends = mappings.source, mappings.target
        self.agreement: Floats = np.array([self._agreement(*ends), self._agreement(*ends[::-1])])
        """For each side: how often a mapped class's mapped ancestors have partners above its own partner."""

    def clues(self, classes: Ints) -> Clues:
        lexicon, table = self.run.text.lexicon, self.run.text.lexicon.labels
        place, nth = expand(np.minimum(table.count[classes], _MOST_LABELS_SEARCHED))
        rows = table.start[classes][place] + nth
        weights = _WEIGHT_OF_A_SYNONYM ** np.sign(table.kind[rows])
        contained, (ours, theirs) = self._contained(
            classes, place, lexicon.bag_words[lexicon.bag[rows]], weights, self.qualifiers.head[rows]
        )
        starts = map(_GENUS.match, map(self.run.task.entities.definitions.__getitem__, classes.tolist()))
        genera = {i: found[1] for i, found in enumerate(starts) if found}
        words, heads = lexicon.in_known_words(list(genera.values()))
        return Clues(
            self._nearest_mapped_ancestors(classes),
            best_few(shares(self.down[classes] @ self.partners, 0.5), _MOST_SUGGESTIONS_OF_A_CLUE),
            best_few(shares(self.up[classes]) @ self._nephews, _MOST_SUGGESTIONS_OF_A_CLUE // 2),
            shares(best_few(self._neighbours[classes], _MOST_SUGGESTIONS_OF_A_CLUE), _NEARNESS_OF_A_STRANGER),
            self._contained(classes, np.fromiter(genera, np.int64), words, np.ones(len(genera)), heads)[0],
            contained,
            np.stack([rows[ours], theirs]),
        )

    def typicality(self, own: Ints, other: Ints) -> Floats:
        """The cosine of each class with the mean of all that is below the other, or NaN where nothing is."""
        found, inner = np.full(len(own), np.nan), np.flatnonzero(self._branch[other] >= 0)
        found[inner] = row_dots(self.run.encoder.entities, own[inner], self._branch[other[inner]], self._branches)
        return found

    def _both_ways(self, pairs: Pairs, values: Floats) -> Sparse:
        one_way = csr_array((values.astype(np.float32), (pairs.source, pairs.target)), self.up.shape)
        both: Sparse = (one_way + one_way.T).tocsr()
        return both

    def _nearest_mapped_ancestors(self, classes: Ints) -> Sparse:
        reached, unmapped = self.up[classes], diags_array((~self.is_mapped).astype(np.float32))
        found = reached @ self.partners
        for level in range(2, _MOST_LEVELS_TO_A_MAPPED_ANCESTOR + 1):
            reached = (reached @ unmapped @ self.up).sign()
            found = found.maximum(reached @ self.partners / level)
        return best_few(found.minimum(1).tocsr(), _MOST_SUGGESTIONS_OF_A_CLUE)

    def _contained(
        self, classes: Ints, place: Ints, words: Sparse, weights: Floats, heads: Ints
    ) -> tuple[Sparse, Ints]:
        """The classes whose labels are in some texts, of which `place` gives the classes. Also which text and label.

        A label of the class's own side counts too, for its partner: that lends the partner its synonyms.
        """
        lexicon = self.run.text.lexicon
        text, bag = self._containment.within(words)
        which, theirs = entries(self._rows_of_bags[bag])
        text, owner = text[which], lexicon.labels.owner[theirs]
        is_own_side = self.side[owner] == self.side[classes[place[text]]]
        useful = np.flatnonzero(np.where(is_own_side, self.is_mapped[owner], self.side[owner] < 2))
        owner = np.where(is_own_side, self.partner[owner], owner)
        share = np.maximum(self._bag_weights[lexicon.bag[theirs]] / np.maximum(words @ lexicon.idf, 1e-9)[text], 1e-3)
        # A label with another head is mostly only what the text is about: a "tibia fracture" is no tibia.
        share *= weights[text] * np.where(heads[text] == self.qualifiers.head[theirs], 1, _WEIGHT_OF_ANOTHER_HEAD)
        best = useful[first_in_group(pair_keys(place[text], owner)[useful], share[useful])]
        ends = place[text[best]], owner[best]
        kept = best_few(csr_array((share[best], ends), (len(classes), len(self.side))), _MOST_SUGGESTIONS_OF_A_CLUE)
        return kept, np.stack([text, theirs])[:, best[at(kept, *ends) > 0]]

    def _agreement(self, ours: Ints, theirs: Ints) -> float:
        pair, suggested = entries(self._nearest_mapped_ancestors(ours))
        agreeing = at(self.above, theirs[pair], suggested).sum() + _USUAL_AGREEMENT * _PSEUDO_COUNT_OF_AGREEING_PAIRS
        return float(agreeing / (len(pair) + _PSEUDO_COUNT_OF_AGREEING_PAIRS))
