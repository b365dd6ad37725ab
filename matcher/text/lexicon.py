"""Every label as a bag of stems."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain
from operator import attrgetter

import numpy as np

from matcher.ontology import Label, LabelTable
from matcher.runtime.arrays import Floats, Ints, Mask, Sparse, binary, incidence
from matcher.runtime.progress import Progress, silent, tracked
from matcher.text.acronyms import Acronyms
from matcher.text.opposites import opposites
from matcher.text.spacing import open_words, respaced
from matcher.text.tags import bare_names, dropped_tags
from matcher.text.variants import Variants
from matcher.text.words import NEGATED, is_ordinal, series, stems, words

# Labels are compared each with each, so only an entity's most reliable ones take part.
_MOST_LABELS_OF_AN_ENTITY = 64
_KIND = attrgetter("kind")


class Lexicon:
    """The labels as sparse matrices of entities, bags and stems.

    Labels with the same stems, in any order, share one bag.
    """

    def __init__(self, labels: Sequence[tuple[Label, ...]], progress: Progress = silent) -> None:
        bare = bare_names(labels)
        labels = [tuple(sorted((*own, *bare[i]), key=_KIND)) if i in bare else own for i, own in enumerate(labels)]
        table, self._namesakes = _stemmed(labels, progress)
        self.labels = table
        self.dropped_tag: Ints = dropped_tags(table, bare)
        """For each row, the number of the tag that was taken off it, or 0. A tagged name has a row without its tag."""
        self.words, has_word = open_words(table.texts)

        # A bag's hash is the sum of its words', so the hash of a bag less one word is a subtraction away.
        self.word_hash = np.random.default_rng(0).integers(1, 1 << 62, len(self.words))
        text_hash = has_word.astype(np.int64) @ self.word_hash
        self.bag_hash, first, bag = np.unique(text_hash, return_index=True, return_inverse=True)
        self.bag: Ints = bag[table.text]
        """The bag of each row of `labels`."""
        self.bag_words: Sparse = has_word[first]
        self.entity_bags: Sparse = incidence(table.owner, self.bag, (len(labels), len(first)))
        self.entity_words: Sparse = binary(self.entity_bags @ self.bag_words)
        self.idf: Floats = np.log((len(labels) + 1) / (self.entity_words.sum(axis=0) + 0.5)).astype(np.float32)
        self.is_ordinal: Mask = np.array([is_ordinal(word) for word in self.words], bool)

    @cached_property
    def opposites(self) -> Sparse:
        """A matrix of words by words, with 1 where two exclude each other, as "left" and "right" do."""
        one, other = np.array(opposites(self.words, self._namesakes), np.int64).reshape(-1, 2).T
        return incidence(one, other, (len(self.words), len(self.words)))

    @cached_property
    def acronyms(self) -> Acronyms:
        """Which rows of `labels` are acronyms."""
        return Acronyms(self.labels)

    @cached_property
    def series(self) -> Ints:
        """For each word, the kind of numbering that it belongs to (see `words.series`), or 0."""
        return np.array([series(word) for word in self.words], np.int64)

    @cached_property
    def negated(self) -> Ints:
        """For each word that is the marker of a "non-X", the number of the word X. For any other word, -1."""
        number = {NEGATED + word: i for i, word in enumerate(self.words)}
        return np.array([number.get(word, -1) for word in self.words], np.int64)


def _stemmed(labels: Sequence[tuple[Label, ...]], progress: Progress) -> tuple[LabelTable, list[tuple[str, str]]]:
    """A table of the labels with their stems as texts, and the pairs of stems that `Variants.namesakes` has."""
    texts = list(dict.fromkeys(label.text for own in labels for label in own))
    spelled = {text: " ".join(words(text)) for text in tracked(texts, progress, "Splitting labels")}
    variants = Variants(set(chain.from_iterable(map(str.split, spelled.values()))), "\n".join(spelled))
    spaced = respaced(spelled.values())
    for text in tracked(texts, progress, "Stemming labels"):
        own = spelled[text]
        spelled[text] = stems(spaced.get(own, own).split(), variants.stems.__getitem__)
    return LabelTable(labels, spelled.__getitem__, _MOST_LABELS_OF_AN_ENTITY), variants.namesakes
