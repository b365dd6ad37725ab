"""Precision, recall and F1 by MELT's rules for a complete reference."""

from collections.abc import Iterable, Set
from dataclasses import dataclass

from alignment_format import Alignment, Correspondence
from alignment_format.model import UNDECIDED, Cell


@dataclass(frozen=True)
class Score:
    hits: int
    predicted: int
    expected: int

    @property
    def precision(self) -> float:
        return self.hits / max(1, self.predicted)

    @property
    def recall(self) -> float:
        return self.hits / max(1, self.expected)

    @property
    def f1(self) -> float:
        return 2 * self.hits / max(1, self.predicted + self.expected)


@dataclass(frozen=True)
class Reference:
    expected: frozenset[Cell]
    undecided: frozenset[tuple[str, str]]
    """Pairs marked "?", which count neither way."""
    excluded: frozenset[Cell] = frozenset()
    """Cells that are taken out of a system's output before it is scored."""
    covered: Set[str] | None = None
    """For a partial reference, the entities that it speaks for."""

    @classmethod
    def of(cls, alignment: Alignment) -> "Reference":
        return cls(
            frozenset(c.cell for c in alignment if c.relation != UNDECIDED),
            frozenset(c.cell[:2] for c in alignment if c.relation == UNDECIDED),
        )

    def counts(self, c: Correspondence) -> bool:
        """Whether a system's correspondence is right or wrong, as opposed to neither."""
        if c.cell in self.excluded or (c.cell[:2] in self.undecided and c.cell not in self.expected):
            return False
        return self.covered is None or (c.source in self.covered and c.target in self.covered)

    def score(self, alignment: Iterable[Correspondence]) -> Score:
        predicted = {c.cell for c in alignment if self.counts(c)}
        return Score(len(predicted & self.expected), len(predicted), len(self.expected))
