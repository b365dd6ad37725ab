"""The labels of many classes as arrays."""

import sys
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property

import numpy as np

from matcher.arrays import Ints, Sparse, expand, incidence
from matcher.ontology.model import Label, LabelKind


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

    @cached_property
    def matrix(self) -> Sparse:
        """Classes by texts."""
        return incidence(self.owner, self.text, (len(self.count), len(self.texts)))

    def cross(self, left: Ints, right: Ints) -> tuple[Ints, Ints, Ints]:
        """Every pair of rows across each pair of classes: which pair of classes, the left row and the right row."""
        pair, place = expand(self.count[left] * self.count[right])
        row, column = np.divmod(place, self.count[right][pair])
        return pair, self.start[left][pair] + row, self.start[right][pair] + column

    def random_row(self, classes: Ints, rng: np.random.Generator) -> Ints:
        """One row of each class. All must have labels."""
        return self.start[classes] + (rng.random(len(classes)) * self.count[classes]).astype(np.int64)
