"""What a label adds to the name of a kind, as far as that matters for which of two labels is the broader."""

import re

import numpy as np

from matcher.runtime.arrays import Ints, Mask, binary, incidence, sparse_dots
from matcher.text.lexicon import Lexicon

_DENIAL = re.compile(r"\b\w+[- ]free\b|\bnon-\w+|\b(?:other than|without|except|excluding|not|no) .+")
_SIGNS_OF_A_DENIAL = ("free", "no", "than", "without", "exc")


class Qualifiers:
    """For each row of a lexicon: its head, and the words that it only denies."""

    def __init__(self, lexicon: Lexicon) -> None:
        written, self._lexicon = lexicon.labels.written, lexicon
        cut = {row: x.text.rpartition(" (")[0] for row, x in enumerate(written) if x.text.endswith(")")}
        cut = {row: text for row, text in cut.items() if text}
        self.head = lexicon.head.copy()
        """As the lexicon's, but that of "diabetes (gestational)" is the word before the brackets."""
        self.head[list(cut)] = lexicon.in_known_words(list(cut.values()))[1]
        is_a_sign = np.array([word.startswith(_SIGNS_OF_A_DENIAL) for word in lexicon.words], np.float32)
        rows = np.flatnonzero((lexicon.bag_words @ is_a_sign)[lexicon.bag])
        affirmed = lexicon.in_known_words([_DENIAL.sub("", written[row].text.lower()) for row in rows.tolist()])[0]
        to_rows = incidence(rows, np.arange(len(rows)), (len(written), len(rows)))
        self._denied = to_rows @ binary(lexicon.bag_words[lexicon.bag[rows]] - affirmed)

    def denies(self, ours: Ints, theirs: Ints) -> Mask:
        """Whether each label denies a word that the other affirms, as "gluten-free bread" does to "gluten bread"."""
        shared = sparse_dots(self._denied, ours, self._lexicon.bag[theirs], self._lexicon.bag_words)
        return shared > sparse_dots(self._denied, ours, theirs)
