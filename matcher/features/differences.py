"""The words in which two labels differ."""

from typing import NamedTuple

import numpy as np

from matcher.encoder.model import Encoder
from matcher.pairs import Pairs
from matcher.runtime.arrays import Floats, Ints, Sparse, at, entries, expand, lengths, row_dots, unit
from matcher.text.lexicon import Lexicon

# Two words with this cosine explain each other in full. A shared beginning counts for nearly as much.
_SAME_MEANING, _SAME_BEGINNING, _BEGINNING = 0.7, 0.6, 4
# Of labels that differ in more words than this, the rest are not compared each with each.
_MOST_WORDS = 12


class Differences(NamedTuple):
    left: Sparse
    """Pairs by words: those that only the left label has."""
    right: Sparse
    swaps: tuple[Ints, Ints]
    """Each word of `left` with each of `right` in the same pair, as places in the two matrices' `indices`."""

    @classmethod
    def between(cls, lexicon: Lexicon, left_bags: Ints, right_bags: Ints) -> "Differences":
        change = lexicon.bag_words[left_bags] - lexicon.bag_words[right_bags]
        return cls.of(change > 0, change < 0)

    @classmethod
    def of(cls, left: Sparse, right: Sparse) -> "Differences":
        left, right = left.astype(np.float32), right.astype(np.float32)
        height, width = (np.minimum(np.diff(side.indptr), _MOST_WORDS) for side in (left, right))
        pair, place = expand(height * width)
        row, column = np.divmod(place, width[pair])
        return cls(left, right, (left.indptr[pair] + row, right.indptr[pair] + column))

    @property
    def swapped_words(self) -> tuple[Ints, Ints]:
        return self.left.indices[self.swaps[0]], self.right.indices[self.swaps[1]]


def unexplained_words(encoder: Encoder, differences: Differences, pairs: Pairs) -> Floats:
    """For each side, the weight of its words with no counterpart in the other label, nor in the other class's."""
    lexicon, words = encoder.lexicon, encoder.words
    one, other = differences.swapped_words
    beginning = np.array(lexicon.words, f"U{_BEGINNING}")
    likeness = np.maximum(row_dots(unit(words.values), one, other), row_dots(words.start, one, other))
    likeness = np.maximum(likeness, _SAME_BEGINNING * ((beginning[one] == beginning[other]) & ~lexicon.is_ordinal[one]))
    weight = lengths(words.values)
    weight *= len(weight) / max(weight.sum(), 1e-9)
    totals = []
    for side, places, opposite in zip(differences[:2], differences.swaps, (pairs.target, pairs.source), strict=True):
        pair, word = entries(side)
        explained = at(lexicon.class_words, opposite[pair], word)
        np.maximum.at(explained, places, np.minimum(likeness / _SAME_MEANING, 1))
        totals.append(np.bincount(pair, (1 - explained) * weight[word], len(pairs)))
    return np.array(totals, np.float64)


def edit_odds(odds: Sparse, differences: Differences) -> Floats:
    """For the least harmless of a pair's differences: the log-odds, if above 0, that it keeps the meaning."""
    least = np.full(differences.left.shape[0], np.inf)
    by_swap = at(odds, *differences.swapped_words)
    for side, places in zip(differences[:2], differences.swaps, strict=True):
        pair, word = entries(side)
        best = at(odds, word, np.full(len(word), odds.shape[1] - 1))
        np.maximum.at(best, places, by_swap)
        np.minimum.at(least, pair, best)
    return np.where(np.isinf(least), 0, least)
