"""The words in which two labels differ."""

from typing import NamedTuple

import numpy as np

from matcher.runtime.arrays import Floats, Ints, Mask, cross_product, entries
from matcher.text.lexicon import Lexicon

# Words are compared each with each, so only this many of a label's differing words take part.
_MOST_WORDS_COMPARED = 8


class Differences(NamedTuple):
    """For some pairs of labels, the words that only one of the two has. The left labels' words come first."""

    rows: Ints
    """The labels as rows of the lexicon: the left ones, and the right ones."""
    counts: Ints
    """How many words only the left label has, and how many only the right one."""
    pair: Ints
    side: Ints
    word: Ints
    """With `pair` and `side`, an entry for each differing word."""
    swaps: tuple[Ints, Ints]
    """Each left word with each right word of the same pair, as two entries."""

    @classmethod
    def between(cls, lexicon: Lexicon, left: Ints, right: Ints) -> "Differences":
        """The differences between these pairs of the lexicon's rows."""
        change = lexicon.bag_words[lexicon.bag[left]] - lexicon.bag_words[lexicon.bag[right]]
        ours, theirs = change > 0, change < 0
        counts = np.stack([np.diff(ours.indptr), np.diff(theirs.indptr)]).astype(np.int64)
        height, width = np.minimum(counts, _MOST_WORDS_COMPARED)
        swaps = cross_product(ours.indptr, height, ours.nnz + theirs.indptr, width)[1:]
        pair, word = np.concatenate([entries(ours), entries(theirs)], axis=1)
        return cls(np.stack([left, right]), counts, pair, np.repeat([0, 1], [ours.nnz, theirs.nnz]), word, swaps)

    def totals(self, values: Floats | Mask) -> Floats:
        """The sum of a value for each entry: in one row for each pair's left label, and in one for its right."""
        size = self.counts.shape[1]
        return np.bincount(self.side * size + self.pair, values, 2 * size).reshape(2, size).astype(np.float64)

    def best(self, alone: Floats, by_swap: Floats) -> Floats:
        """For each entry, the highest of its own value and those of its `swaps`."""
        best = alone.astype(by_swap.dtype)
        for entry in self.swaps:
            np.maximum.at(best, entry, by_swap)
        return best
