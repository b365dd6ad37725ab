"""Finding the labels that are acronyms. Many things share an acronym, so it is weaker evidence than a full name."""

import re
from itertools import chain

import numpy as np

from matcher.ontology import LabelKind, LabelTable
from matcher.runtime.arrays import Mask
from matcher.text.words import is_ordinal, words

_SHORT_TOKEN = re.compile(r"(?:\w[.\-/&]?){2,8}")
_MOST_INITIALS = 5
# Two entities with one acronym agree if more than this share of the words of a full name are in the other's names.
_SHARE_OF_WORDS = 0.75
# An acronym is rare if it is long or has a digit. Fewer things share it, so less agreement is enough.
_SHARE_OF_WORDS_IF_RARE = 0.49
_LEAST_LETTERS_IF_RARE = 5
_SHORTEST_ROOT = 5
_SHORTEST_WORD = 4


class Acronyms:
    """Knows which labels are acronyms, and whether two entities mean the same by one."""

    def __init__(self, labels: LabelTable) -> None:
        """`labels` must be a table whose texts are stems, as the lexicon's is."""
        self._labels, self._verdicts = labels, dict[tuple[int, int], bool]()
        self.is_acronym: Mask = np.zeros(len(labels.written), bool)
        """Whether each row is short, and has several capitals or is the initials of another label of its entity."""
        short = {row: x for row, x in enumerate(labels.written) if " " not in x.text and _SHORT_TOKEN.fullmatch(x.text)}
        plain = {x.text.lower() for x in short.values() if x.text[1:].islower() and len(x.text) >= _SHORTEST_WORD}
        for row, label in short.items():
            others = [labels.written[each].text for each in self._other_rows(row)]
            # "STROKE" is a word in capitals, if another label is "Stroke".
            is_word = label.kind == LabelKind.PREFERRED and label.text.lower() in plain
            self.is_acronym[row] = _abbreviates(label.text.lower() if is_word else label.text, others)

    def stand_for_different_things(self, left: int, right: int) -> bool:
        """Whether the entities of two acronyms' rows both have full names, and those have too few words in common."""
        if (left, right) not in self._verdicts:
            text, ours, theirs = self._labels.written[left].text, self._full_names(left), self._full_names(right)
            is_rare = sum(map(str.isalpha, text)) >= _LEAST_LETTERS_IF_RARE or any(map(str.isdigit, text))
            share = _SHARE_OF_WORDS_IF_RARE if is_rare else _SHARE_OF_WORDS
            agree = not ours or not theirs or _covered(ours, theirs, share) or _covered(theirs, ours, share)
            self._verdicts[left, right] = not agree
        return self._verdicts[left, right]

    def _other_rows(self, row: int) -> list[int]:
        start, count = (int(column[self._labels.owner[row]]) for column in (self._labels.start, self._labels.count))
        return [each for each in range(start, start + count) if each != row]

    def _full_names(self, row: int) -> list[list[str]]:
        """The stems of the entity's other labels, without acronyms or numbering, which unrelated things share."""
        labels = self._labels
        texts = (labels.texts[labels.text[each]] for each in self._other_rows(row) if not self.is_acronym[each])
        return [[word for word in text.split() if not is_ordinal(word) and word != "type"] for text in texts]


def _covered(labels: list[list[str]], others: list[list[str]], share: float) -> bool:
    """Whether some label has over `share` of its words in the others. A root counts: "infarct" for "infarction"."""
    known = set(chain.from_iterable(others))
    roots = tuple(word for word in known if len(word) >= _SHORTEST_ROOT)
    return any(sum(w in known or w.startswith(roots) for w in label) > share * len(label) for label in labels)


def _abbreviates(text: str, others: list[str]) -> bool:
    """Whether a short label is an acronym, given its entity's other labels."""
    letters = "".join(filter(str.isalpha, text))
    capitals = sum(map(str.isupper, letters))
    # Capitals show an acronym only if some other label of the entity is not in capitals.
    if capitals >= max(2, len(letters) / 2) and not all(map(str.isupper, others)):
        return True
    initials = ("".join(word[0] for word in words(other)) for other in others if len(other) > len(text))
    return len(letters) <= _MOST_INITIALS and letters.lower() in initials
