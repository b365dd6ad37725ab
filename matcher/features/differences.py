"""The words in which two labels differ."""

from typing import NamedTuple

import numpy as np

from matcher.encoder.model import Encoder
from matcher.pairs import Pairs
from matcher.runtime.arrays import Floats, Ints, Sparse, at, cross_product, entries, lengths, row_dots, unit
from matcher.text.lexicon import Lexicon

# Two words with this cosine explain each other in full.
_COSINE_OF_SYNONYMS = 0.7
# Two words that begin alike count as having at least this cosine.
_COSINE_OF_ONE_PREFIX = 0.6
_LETTERS_IN_A_PREFIX = 4
# Words are compared each with each, so only this many of a label's differing words take part.
_MOST_WORDS_COMPARED = 12


class Differences(NamedTuple):
    """For some pairs of labels, the words that only one of the two has."""

    left: Sparse
    """A matrix of pairs by words, with 1 where only the left label has the word."""
    right: Sparse
    swaps: tuple[Ints, Ints]
    """Each word of `left` with each of `right` in the same pair, as places in the two matrices' `indices`."""

    @classmethod
    def between(cls, lexicon: Lexicon, left_bags: Ints, right_bags: Ints) -> "Differences":
        """The differences between these pairs of the lexicon's bags of words."""
        change = lexicon.bag_words[left_bags] - lexicon.bag_words[right_bags]
        return cls.of(change > 0, change < 0)

    @classmethod
    def of(cls, left: Sparse, right: Sparse) -> "Differences":
        """The differences, given the words that only the left labels have and those that only the right ones have."""
        left, right = left.astype(np.float32), right.astype(np.float32)
        height, width = (np.minimum(np.diff(side.indptr), _MOST_WORDS_COMPARED) for side in (left, right))
        return cls(left, right, cross_product(left.indptr, height, right.indptr, width)[1:])

    @property
    def swapped_words(self) -> tuple[Ints, Ints]:
        """The left word and the right word of each of the `swaps`."""
        return self.left.indices[self.swaps[0]], self.right.indices[self.swaps[1]]


def unexplained_words(encoder: Encoder, differences: Differences, pairs: Pairs) -> Floats:
    """The summed weight of each pair's unexplained words, in one row for the left label and one for the right.

    A word is explained if any label of the other entity has it, or as far as the other label has a similar word.
    """
    lexicon, words = encoder.lexicon, encoder.words
    one, other = differences.swapped_words
    prefix = np.array(lexicon.words, f"U{_LETTERS_IN_A_PREFIX}")
    cosine = np.maximum(row_dots(unit(words.values), one, other), row_dots(words.start, one, other))
    cosine = np.maximum(cosine, _COSINE_OF_ONE_PREFIX * ((prefix[one] == prefix[other]) & ~lexicon.is_ordinal[one]))
    weight = lengths(words.values)
    weight *= len(weight) / max(weight.sum(), 1e-9)
    totals = []
    for side, places, opposite in zip(differences[:2], differences.swaps, (pairs.target, pairs.source), strict=True):
        pair, word = entries(side)
        explained = at(lexicon.entity_words, opposite[pair], word)
        np.maximum.at(explained, places, np.minimum(cosine / _COSINE_OF_SYNONYMS, 1))
        totals.append(np.bincount(pair, (1 - explained) * weight[word], len(pairs)))
    return np.array(totals, np.float64)


def edit_odds(odds: Sparse, differences: Differences) -> Floats:
    """The log-odds that a pair's differences keep the meaning, or 0 if they are not known to.

    `odds` has them for swapping two words and, in its last column, for dropping one. Each differing word takes its
    likeliest edit, and the pair takes the lowest value of its words.
    """
    least = np.full(differences.left.shape[0], np.inf)
    by_swap = at(odds, *differences.swapped_words)
    for side, places in zip(differences[:2], differences.swaps, strict=True):
        pair, word = entries(side)
        best = at(odds, word, np.full(len(word), odds.shape[1] - 1))
        np.maximum.at(best, places, by_swap)
        np.minimum.at(least, pair, best)
    return np.where(np.isinf(least), 0, least)
