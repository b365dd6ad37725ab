"""Labels and entities as vectors, and how alike two entities are."""

import json
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from matcher import settings
from matcher.encoder.neighbours import exact_search, nearest_of_a_kind
from matcher.encoder.vectors import WordVectors
from matcher.ontology import LabelKind
from matcher.pairs import Pairs
from matcher.relations.features import Spelling
from matcher.relations.model import RelationModel
from matcher.runtime.arrays import Floats, Ints, Mask, best_in_runs, entries, row_dots, unit, unit_sums
from matcher.runtime.progress import Progress
from matcher.runtime.work import State
from matcher.text.edits import known_edits
from matcher.text.lexicon import Lexicon

# How much a label counts in its entity's vector.
_WEIGHT_BY_LABEL_KIND = np.array([2, 1, 1, 1], np.float32)
_WEIGHT_OF_AN_ACRONYM = 0.25
# How much is taken off the cosine of a match through a label.
_PENALTY_BY_LABEL_KIND = np.array([0, 0.004, 0.02, 0.02], np.float32)
_PENALTY_OF_AN_ACRONYM = np.float32(0.4)
_SHARE_OF_CLASS_COSINE = 0.2
# A label that more pairs of entities share is too common to make them candidates.
_MOST_PAIRS_SHARING_A_LABEL = 400


class Comparison(NamedTuple):
    """How alike some pairs of entities are, with one value for each pair in every array."""

    similarity: Floats
    """Mostly the cosine of the closest two labels, and partly that of the classes."""
    entity_cosine: Floats
    name_cosine: Floats
    """The cosine of the closest two preferred labels."""
    left: Ints
    """The closest two labels, as rows of the lexicon."""
    right: Ints
    left_name: Ints
    """The closest two preferred labels."""
    right_name: Ints


class Encoder:
    """Holds a vector for each word (`words`), each bag of words (`bags`) and each entity (`entities`)."""

    def __init__(
        self,
        lexicon: Lexicon,
        relations: RelationModel,
        sides: tuple[slice, slice],
        options: settings.Encoder,
        rng: np.random.Generator,
    ) -> None:
        self.lexicon, self.sides, self.options, self.rng = lexicon, sides, options, rng
        self.edits = known_edits(lexicon, sides)
        self.spelling = Spelling(lexicon.words, relations.known)
        self.words = WordVectors(lexicon, relations.substitutes_among(self.spelling), options, rng)
        is_full = ~lexicon.is_acronym
        self._has_full_name = np.bincount(lexicon.labels.owner, is_full, len(lexicon.labels.count)) > 0
        weights = _WEIGHT_BY_LABEL_KIND[lexicon.labels.kind] * np.where(is_full, 1, _WEIGHT_OF_AN_ACRONYM).astype(
            np.float32
        )
        owner = lexicon.labels.owner
        self._entity_bags = csr_array((weights, (owner, lexicon.bag)), lexicon.entity_bags.shape)
        self._encode()

    def train(self, bags: Ints, group: Ints, is_negative: Mask) -> None:
        """Make one pass over the training examples, which are laid out as `WordVectors.step` describes."""
        for start in range(0, len(group), self.options.batch_size):
            batch = slice(start, start + self.options.batch_size)
            # The learning rate falls to 0 over the second half, so that the last few batches do not decide the result.
            self.words.step(bags[:, batch], group[batch], is_negative[:, batch], min(1, 2 - 2 * start / len(group)))
        self._encode()

    def blend(self, meanings: Floats) -> None:
        """Add a unit vector from another model to each word's starting vector. Call this before training."""
        self.words.start_from(unit(self.words.start + meanings))
        self._encode()

    def state(self) -> State:
        """All that training changes, for a checkpoint."""
        return {"words": self.words.state(), "rng": json.dumps(self.rng.bit_generator.state)}

    def restore(self, state: State) -> None:
        """Go back to a saved `state`."""
        self.words.restore(state["words"])
        self.rng.bit_generator.state = json.loads(state["rng"])
        self._encode()

    def _encode(self) -> None:
        """Compute the vectors of the bags and the entities from those of the words."""
        self.bags = self.entities = self.words.values[:0]  # The largest arrays of a run: let go of the old ones first.
        self._neighbours: dict[int, Pairs] = {}
        self.bags = unit_sums(self.lexicon.bag_words, self.words.values)
        self.entities = unit_sums(self._entity_bags, self.bags)

    def compare(self, source: Ints, target: Ints) -> Comparison:
        """Compare each source entity with the target entity at the same place. All of them must have labels."""
        parts = [self._compare(source[block], target[block]) for block in self.lexicon.labels.runs(source, target)]
        return Comparison(*map(np.concatenate, zip(*parts, strict=True)))

    def _compare(self, source: Ints, target: Ints) -> Comparison:
        labels, bag = self.lexicon.labels, self.lexicon.bag
        pair, left, right = labels.cross(source, target)
        cosine = row_dots(self.bags, bag[left], bag[right])
        marked = cosine - _PENALTY_BY_LABEL_KIND[labels.kind[left]] - _PENALTY_BY_LABEL_KIND[labels.kind[right]]
        named = np.where(np.maximum(labels.kind[left], labels.kind[right]) == LabelKind.PREFERRED, cosine, 0)
        # An acronym can make two entities somewhat similar, but they are compared by their full names.
        by_acronym = self.rests_on_an_acronym(left, right)
        closest = np.maximum.reduceat(
            marked - _PENALTY_OF_AN_ACRONYM * by_acronym, np.flatnonzero(np.diff(pair, prepend=-1))
        )
        marked[by_acronym] = named[by_acronym] = -1
        best, entity_cosine = best_in_runs(pair, marked), row_dots(self.entities, source, target)
        similarity = (1 - _SHARE_OF_CLASS_COSINE) * closest + _SHARE_OF_CLASS_COSINE * entity_cosine
        name = best_in_runs(pair, named)
        return Comparison(similarity, entity_cosine, named[name], left[best], right[best], left[name], right[name])

    def rests_on_an_acronym(self, left: Ints, right: Ints) -> Mask:
        """Whether each pair of rows has an acronym, though both entities have full names to be compared by."""
        is_acronym, owner, has_name = self.lexicon.is_acronym, self.lexicon.labels.owner, self._has_full_name
        found: Mask = (is_acronym[left] | is_acronym[right]) & has_name[owner[left]] & has_name[owner[right]]
        return found

    def neighbours(self, count: int, kinds: Ints, progress: Progress) -> Pairs:
        """Pair each entity with its `count` nearest on the other side, and with those that share a rare bag."""
        if count not in self._neighbours:
            self._neighbours[count] = self._search(count, kinds, progress)
        return self._neighbours[count]

    def _search(self, count: int, kinds: Ints, progress: Progress) -> Pairs:
        source, target = (side.start + np.flatnonzero(self.lexicon.labels.count[side]) for side in self.sides)
        left_bags, right_bags = self.lexicon.entity_bags[source], self.lexicon.entity_bags[target]
        distinctive = np.flatnonzero(left_bags.sum(axis=0) * right_bags.sum(axis=0) <= _MOST_PAIRS_SHARING_A_LABEL)
        sharing = entries((left_bags[:, distinctive] @ right_bags[:, distinctive].T).tocsr())
        if len(source) * len(target) <= self.options.max_exact_pairs:
            search = exact_search(self.entities)
        else:
            from matcher.encoder.shortlist import search_by_words  # Small matches are spared the import.

            search = search_by_words(self.lexicon, self.words.values, self._entity_bags, self.entities, progress)
        near = nearest_of_a_kind(search, kinds, source, target, count)
        return near.including(source[sharing[0]], target[sharing[1]])
