"""The labels of many entities as arrays."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from matcher.ontology.languages import UNKNOWN, language_of
from matcher.ontology.model import Label, LabelKind
from matcher.runtime.arrays import Ints, Mask, Sparse, cross_product, incidence, runs


def lower_case(text: str) -> str:
    """The text in lower case, with single spaces for underscores and white space. This is BERTMap's preprocessing."""
    return " ".join(text.lower().replace("_", " ").split())


class LabelTable:
    """One row for each distinct label of each entity. An entity's rows are together, the most reliable first.

    `text` (an index into `texts`), `kind` and `owner` have a value for each row. `start` and `count` give each entity's
    rows. Narrow and broad synonyms name other concepts, so they are left out.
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
        """For each row, a bit for each language that its entity has the text in. None if there is only one."""

    @cached_property
    def matrix(self) -> Sparse:
        """A matrix of entities by texts, with 1 where the entity has the text."""
        return incidence(self.owner, self.text, (len(self.count), len(self.texts)))

    def cross(self, left: Ints, right: Ints) -> tuple[Ints, Ints, Ints]:
        """Every pair of rows across each pair of entities: which pair of entities, the left row and the right row.

        Where two entities have labels in one language, only those are paired: German "Gift" is no English "gift".
        """
        pair, row, column = cross_product(self.start[left], self.count[left], self.start[right], self.count[right])
        if self.languages is None:
            return pair, row, column
        alike = (self.languages[row] & self.languages[column]) != 0
        keep = alike | (np.bincount(pair, alike)[pair] == 0)
        return pair[keep], row[keep], column[keep]

    def runs(self, left: Ints, right: Ints, size: int = 1 << 20) -> list[slice]:
        """Slices of these pairs of entities with about `size` pairs of labels in each.

        They bound the memory that `cross` takes, since one pair of entities can have thousands of pairs of labels.
        """
        return runs(self.count[left] * self.count[right], size)

    def shares(self, left: Ints, right: Ints, text: Ints | None = None) -> Mask:
        """Whether each pair of entities has a text in common, counting only the rows that `cross` pairs.

        Each given pair must have a text in common when languages are ignored. `text` replaces the rows' text numbers.
        """
        if self.languages is None:
            return np.ones(len(left), bool)
        text, (pair, row, column) = self.text if text is None else text, self.cross(left, right)
        return np.bincount(pair, text[row] == text[column], len(left)) > 0

    def random_row(self, entities: Ints, rng: np.random.Generator) -> Ints:
        """A random row of each of these entities. All must have labels."""
        return self.start[entities] + (rng.random(len(entities)) * self.count[entities]).astype(np.int64)


def _language_bits(
    labels: Sequence[Iterable[Label]], own: list[dict[str, Label]], normalise: Callable[[str], str]
) -> Ints | None:
    """A bit mask of each row's languages, or None if the labels are in fewer than two languages."""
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
