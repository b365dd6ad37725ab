"""Differences between two labels that nothing can make up for: numbers, letters, signs and opposites."""

import numpy as np

from matcher.runtime.arrays import Floats, Mask, at
from matcher.text.differences import Differences
from matcher.text.lexicon import Lexicon
from matcher.text.words import SERIES_OF_SIGNS

# Words that only look like opposites, as "inflammable" and "flammable" do, must be this sure to be harmless.
_LEAST_LOG_ODDS_OF_SYNONYMS = 4.0


def clashes(
    lexicon: Lexicon, differences: Differences, harmless: Floats, counted: Mask | bool = True, alike: Mask | bool = True
) -> Mask:
    """Whether the counted words are opposites or, in labels that are `alike`, differ in a number, letter or sign.

    `harmless` has the relation model's log-odds for each differing word.
    """
    word, (one, other) = differences.word, differences.swaps
    matters, is_doubted = counted & (harmless < 0), counted & (harmless < _LEAST_LOG_ODDS_OF_SYNONYMS)
    is_opposed = (at(lexicon.opposites, word[one], word[other]) > 0) & is_doubted[one] & is_doubted[other]
    series = lexicon.series[word] * counted
    numbers, letters, signs = (differences.totals(series == each) > 0 for each in (1, 2, SERIES_OF_SIGNS))
    # A sign must negate what both labels say: "non-syndromic deafness" only narrows "deafness" down.
    others = differences.totals(matters & (series != SERIES_OF_SIGNS)) > 0
    negates = (signs & ~others).any(axis=0) & ~signs.all(axis=0)
    is_comparison = np.isin(
        word, [i for i in np.unique(word[series == SERIES_OF_SIGNS]) if not lexicon.words[i].isalpha()]
    )
    in_series = numbers.all(axis=0) | letters.all(axis=0) | negates | differences.totals(is_comparison).any(axis=0)
    return np.asarray(
        (np.bincount(differences.pair[one], is_opposed, differences.counts.shape[1]) > 0) | (in_series & alike)
    )
