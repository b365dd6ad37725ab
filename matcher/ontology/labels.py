"""The labels of many classes as arrays."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from matcher.ontology.languages import UNKNOWN, language_of
from matcher.ontology.model import Label, LabelKind
from matcher.runtime.arrays import Ints, Mask, Sparse, expand, incidence, runs


def lower_case(text: str) -> str:
    """BERTMap's preprocessing."""
    return " ".join(text.lower().replace("_", " ").split())


class LabelTable:
    """One row for each distinct label of each class, a class's rows together and the most reliable first.

    Narrow and broad synonyms name other concepts, so they are left out.
    """

    def __init__(
        self, labels: Sequence[Iterable[Label]], normalise: Callable[[str], str] = lower_case, limit: int = sys.maxsize
    ) -> None:
        own: list[dict[str, Label]] = [{} for _ in labels]
        for kept, group in zip(own, labels, strict=True):
            for label in group:
                if label.kind < LabelKind.NARROW and len(kept) < limit and (text := normalise(label.text)):
                    kept.setdefault(text, label)
        self.written = [label for kept in own for label in kept.values()]
        """Each row's label as the ontology has it."""
        self.texts = sorted({text for kept in own for text in kept})
        number = {text: i for i, text in enumerate(self.texts)}
        self.text: Ints = np.array([number[text] for kept in own for text in kept], np.int64)
        self.kind: Ints = np.array([label.kind for label in self.written], np.int8)
        self.count: Ints = np.array([len(kept) for kept in own], np.int64)
        self.start: Ints = np.cumsum(self.count) - self.count
        self.owner: Ints = np.repeat(np.arange(len(own)), self.count)
        self.languages = _language_bits(labels, own, normalise)
        """For each row, a bit for each language that its class has the text in. None if there is only one."""

    @cached_property
    def matrix(self) -> Sparse:
        """Classes by texts."""
        return incidence(self.owner, self.text, (len(self.count), len(self.texts)))

    def cross(self, left: Ints, right: Ints) -> tuple[Ints, Ints, Ints]:
        """Every pair of rows across each pair of classes: which pair of classes, the left row and the right row.

        Where two classes have labels in one language, only those are paired: German "Gift" is no English "gift".
        """
        pair, place = expand(self.count[left] * self.count[right])
        row, column = np.divmod(place, self.count[right][pair])
        row, column = self.start[left][pair] + row, self.start[right][pair] + column
        if self.languages is None:
            return pair, row, column
        alike = (self.languages[row] & self.languages[column]) != 0
        keep = alike | (np.bincount(pair, alike)[pair] == 0)
        return pair[keep], row[keep], column[keep]

    def runs(self, left: Ints, right: Ints, size: int = 1 << 20) -> list[slice]:
        """Runs of these pairs of classes with about `size` pairs of labels in each. One pair can have thousands."""
        return runs(self.count[left] * self.count[right], size)

    def shares(self, left: Ints, right: Ints, text: Ints | None = None) -> Mask:
        """For pairs of classes with a text in common: whether that still holds once languages are respected."""
        if self.languages is None:
            return np.ones(len(left), bool)
        text, (pair, row, column) = self.text if text is None else text, self.cross(left, right)
        return np.bincount(pair, text[row] == text[column], len(left)) > 0

    def random_row(self, classes: Ints, rng: np.random.Generator) -> Ints:
        """One row of each class. All must have labels."""
        return self.start[classes] + (rng.random(len(classes)) * self.count[classes]).astype(np.int64)


def _language_bits(
    labels: Sequence[Iterable[Label]], own: list[dict[str, Label]], normalise: Callable[[str], str]
) -> Ints | None:
    tags = {label.language for group in labels for label in group}
    languages = sorted({*map(language_of, tags)} - {UNKNOWN})
    if len(languages) < 2:
        return None
    # An untagged label may be in any language. Past 63 languages, some share a bit.
    bit = {UNKNOWN: -1} | {language: 1 << i % 63 for i, language in enumerate(languages)}
    bits: list[int] = []
    for kept, group in zip(own, labels, strict=True):
        found = dict.fromkeys(kept, 0)
        for label in group:
            if label.kind < LabelKind.NARROW and (text := normalise(label.text)) in found:
                found[text] |= bit[language_of(label.language)]
        bits += found.values()
    return np.array(bits, np.int64)
