"""Labels and classes as vectors, and how alike two classes are."""

import json
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from matcher import settings
from matcher.encoder.neighbours import exact_search, nearest_of_a_kind
from matcher.encoder.vectors import WordVectors
from matcher.ontology import LabelKind
from matcher.pairs import Pairs
from matcher.runtime.arrays import Floats, Ints, Mask, best_in_runs, entries, row_dots, unit, unit_sums
from matcher.runtime.progress import Progress
from matcher.runtime.work import State
from matcher.text.edits import known_edits
from matcher.text.lexicon import Lexicon

# By kind of label: how much it counts in its class's vector, and how much a match through it is marked down.
_WEIGHT = np.array([2, 1, 1, 1], np.float32)
_PENALTY = np.array([0, 0.004, 0.02, 0.02], np.float32)
_CLASS_SHARE = 0.2
# A label that more pairs of classes share says nothing of any one of them.
_MOST_PAIRS_FOR_A_LABEL = 400


class Comparison(NamedTuple):
    similarity: Floats
    """Mostly the cosine of the closest two labels, and partly that of the classes."""
    class_cosine: Floats
    name_cosine: Floats
    """Of the closest two preferred labels."""
    left: Ints
    """The closest two labels, as rows of the lexicon."""
    right: Ints
    left_name: Ints
    """The closest two preferred labels."""
    right_name: Ints


class Encoder:
    def __init__(
        self, lexicon: Lexicon, sides: tuple[slice, slice], options: settings.Encoder, rng: np.random.Generator
    ) -> None:
        self.lexicon, self.sides, self.options, self.rng = lexicon, sides, options, rng
        self.edits = known_edits(lexicon, sides)
        self.words = WordVectors(lexicon, options, rng)
        labels = lexicon.labels
        self._class_bags = csr_array((_WEIGHT[labels.kind], (labels.owner, lexicon.bag)), lexicon.class_bags.shape)
        self._encode()

    def train(self, bags: Ints, group: Ints, is_negative: Mask) -> None:
        """One pass over contrasts, laid out as `WordVectors.step` takes them."""
        for start in range(0, len(group), self.options.batch_size):
            batch = slice(start, start + self.options.batch_size)
            # The second half slows down, so that the result does not hang on the last few batches.
            self.words.step(bags[:, batch], group[batch], is_negative[:, batch], min(1, 2 - 2 * start / len(group)))
        self._encode()

    def blend(self, meanings: Floats) -> None:
        """Mix outside knowledge of each word into its vector, before training."""
        self.words.start_from(unit(self.words.start + meanings))
        self._encode()

    def state(self) -> State:
        """All that training changes."""
        return {"words": self.words.state(), "rng": json.dumps(self.rng.bit_generator.state)}

    def restore(self, state: State) -> None:
        self.words.restore(state["words"])
        self.rng.bit_generator.state = json.loads(state["rng"])
        self._encode()

    def _encode(self) -> None:
        self.bags = self.classes = self.words.values[:0]  # The largest arrays of a run: let go of the old ones first.
        self.bags = unit_sums(self.lexicon.bag_words, self.words.values)
        self.classes = unit_sums(self._class_bags, self.bags)

    def compare(self, source: Ints, target: Ints) -> Comparison:
        """All the classes must have labels."""
        parts = [self._compare(source[block], target[block]) for block in self.lexicon.labels.runs(source, target)]
        return Comparison(*map(np.concatenate, zip(*parts, strict=True)))

    def _compare(self, source: Ints, target: Ints) -> Comparison:
        labels, bag = self.lexicon.labels, self.lexicon.bag
        pair, left, right = labels.cross(source, target)
        cosine = row_dots(self.bags, bag[left], bag[right])
        marked = cosine - _PENALTY[labels.kind[left]] - _PENALTY[labels.kind[right]]
        named = np.where(np.maximum(labels.kind[left], labels.kind[right]) == LabelKind.PREFERRED, cosine, 0)
        best, class_cosine = best_in_runs(pair, marked), row_dots(self.classes, source, target)
        similarity = (1 - _CLASS_SHARE) * marked[best] + _CLASS_SHARE * class_cosine
        name = best_in_runs(pair, named)
        return Comparison(similarity, class_cosine, named[name], left[best], right[best], left[name], right[name])

    def neighbours(self, count: int, kinds: Ints, progress: Progress) -> Pairs:
        """Each class with its nearest classes on the other side, and all pairs that share a bag."""
        source, target = (side.start + np.flatnonzero(self.lexicon.labels.count[side]) for side in self.sides)
        left_bags, right_bags = self.lexicon.class_bags[source], self.lexicon.class_bags[target]
        telling = np.flatnonzero(left_bags.sum(axis=0) * right_bags.sum(axis=0) <= _MOST_PAIRS_FOR_A_LABEL)
        sharing = entries((left_bags[:, telling] @ right_bags[:, telling].T).tocsr())
        if len(source) * len(target) <= self.options.max_exact_pairs:
            search = exact_search(self.classes)
        else:
            from matcher.encoder.shortlist import search_by_words  # Small matches are spared the import.

            search = search_by_words(self.lexicon, self.words.values, self._class_bags, self.classes, progress)
        near = nearest_of_a_kind(search, kinds, source, target, count)
        return near.including(source[sharing[0]], target[sharing[1]])
