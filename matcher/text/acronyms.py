"""Which labels are acronyms. Many things share one, so it says much less than a name in full."""

import re
from itertools import chain

import numpy as np

from matcher.ontology import LabelKind, LabelTable
from matcher.runtime.arrays import Mask
from matcher.text.words import is_ordinal, words

_COMPACT = re.compile(r"(?:\w[.\-/&]?){2,8}")
_LONGEST_INITIALS = 5
# More than this share of the words in full must agree. Fewer things share an acronym that is long or numbered.
_SHARE, _SHARE_IF_RARE, _RARE_LENGTH = 0.75, 0.49, 5
_SHORTEST_ROOT, _SHORTEST_WORD = 5, 4


class Acronyms:
    def __init__(self, labels: LabelTable) -> None:
        """The labels' texts must be their stems."""
        self._labels, self._verdicts = labels, dict[tuple[int, int], bool]()
        self.is_acronym: Mask = np.zeros(len(labels.written), bool)
        """For each row: it is short, and has several capitals or is the initials of another label of its class."""
        short = {row: x for row, x in enumerate(labels.written) if " " not in x.text and _COMPACT.fullmatch(x.text)}
        plain = {x.text.lower() for x in short.values() if x.text[1:].islower() and len(x.text) >= _SHORTEST_WORD}
        for row, label in short.items():
            others = [labels.written[each].text for each in self._rows_beside(row)]
            # "STROKE" is a word in capitals, if another label is "Stroke".
            is_word = label.kind == LabelKind.PREFERRED and label.text.lower() in plain
            self.is_acronym[row] = _abbreviates(label.text.lower() if is_word else label.text, others)

    def stand_for_different_things(self, left: int, right: int) -> bool:
        """Whether the classes of two rows both have labels in full, and neither has one in the other's words."""
        if (left, right) not in self._verdicts:
            text, ours, theirs = self._labels.written[left].text, self._in_full(left), self._in_full(right)
            is_rare = sum(map(str.isalpha, text)) >= _RARE_LENGTH or any(map(str.isdigit, text))
            share = _SHARE_IF_RARE if is_rare else _SHARE
            agree = not ours or not theirs or _covered(ours, theirs, share) or _covered(theirs, ours, share)
            self._verdicts[left, right] = not agree
        return self._verdicts[left, right]

    def _rows_beside(self, row: int) -> list[int]:
        start, count = (int(column[self._labels.owner[row]]) for column in (self._labels.start, self._labels.count))
        return [each for each in range(start, start + count) if each != row]

    def _in_full(self, row: int) -> list[list[str]]:
        """The class's other labels, less their numbering, which unrelated things have in common."""
        labels = self._labels
        texts = (labels.texts[labels.text[each]] for each in self._rows_beside(row) if not self.is_acronym[each])
        return [[word for word in text.split() if not is_ordinal(word) and word != "type"] for text in texts]


def _covered(labels: list[list[str]], others: list[list[str]], share: float) -> bool:
    """Whether some label has enough of its words in the others, if only as a root: "infarction" has "infarct"."""
    known = set(chain.from_iterable(others))
    roots = tuple(word for word in known if len(word) >= _SHORTEST_ROOT)
    return any(sum(w in known or w.startswith(roots) for w in label) > share * len(label) for label in labels)


def _abbreviates(text: str, others: list[str]) -> bool:
    letters = "".join(filter(str.isalpha, text))
    capitals = sum(map(str.isupper, letters))
    # Where all is written in capitals, they mean nothing.
    if capitals >= max(2, len(letters) / 2) and not all(map(str.isupper, others)):
        return True
    return len(letters) <= _LONGEST_INITIALS and any(
        "".join(word[0] for word in words(other)) == letters.lower() for other in others if len(other) > len(text)
    )
