"""The labels of many classes as arrays."""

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

    def __init__(self, labels: Sequence[Iterable[Label]], normalise: Callable[[str], str] = lower_case) -> None:
        own: list[dict[str, int]] = [{} for _ in labels]
        for kinds, group in zip(own, labels, strict=True):
            for kind, text, _ in group:
                if kind <= LabelKind.RELATED and (text := normalise(text)):
                    kinds.setdefault(text, kind)
        self.texts = sorted({text for kinds in own for text in kinds})
        number = {text: i for i, text in enumerate(self.texts)}
        self.text: Ints = np.array([number[text] for kinds in own for text in kinds], np.int64)
        self.kind: Ints = np.array([kind for kinds in own for kind in kinds.values()], np.int8)
        self.count: Ints = np.array([len(kinds) for kinds in own], np.int64)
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
