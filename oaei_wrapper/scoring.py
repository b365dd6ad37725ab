"""Precision, recall and F1 by MELT's rules, and Bio-ML's measures of a ranking."""

from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from typing import TYPE_CHECKING

from alignment_format import Alignment, Correspondence, InputError
from alignment_format.model import INCOMPATIBLE, UNDECIDED, Cell

if TYPE_CHECKING:
    from alignment_format.bioml import Query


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


class Completeness(Enum):
    """MELT's kinds of reference. A partial one has every mapping of those entities that it names on a complete side."""

    COMPLETE = ()
    PARTIAL_SOURCE_COMPLETE_TARGET_COMPLETE = (True, True)
    PARTIAL_SOURCE_COMPLETE_TARGET_INCOMPLETE = (True, False)
    PARTIAL_SOURCE_INCOMPLETE_TARGET_COMPLETE = (False, True)
    PARTIAL_SOURCE_INCOMPLETE_TARGET_INCOMPLETE = (False, False)


@dataclass(frozen=True)
class Reference:
    expected: frozenset[Cell]
    undecided: frozenset[tuple[str, str]]
    """Pairs marked "?", which count neither way."""
    excluded: frozenset[Cell] = frozenset()
    """Cells that are taken out of a system's output before it is scored."""
    covered: Set[str] | None = None
    """For a partial reference, the entities that it speaks for."""
    completeness: Completeness = Completeness.COMPLETE
    forbidden: frozenset[tuple[str, str]] = frozenset()
    """Pairs marked "%"."""

    @classmethod
    def of(cls, alignment: Alignment, completeness: Completeness = Completeness.COMPLETE) -> "Reference":
        aside = (UNDECIDED,) if completeness is Completeness.COMPLETE else (UNDECIDED, INCOMPATIBLE)
        return cls(
            frozenset(c.cell for c in alignment if c.relation not in aside),
            frozenset(c.cell[:2] for c in alignment if c.relation == UNDECIDED),
            completeness=completeness,
            forbidden=frozenset(c.cell[:2] for c in alignment if c.relation == INCOMPATIBLE),
        )

    def counts(self, c: Correspondence) -> bool:
        """Whether a system's correspondence is right or wrong, as opposed to neither."""
        if c.cell in self.excluded or (c.cell[:2] in self.undecided and c.cell not in self.expected):
            return False
        if self.completeness is not Completeness.COMPLETE:
            is_named = any((side, iri, c.relation) in self._named for side, iri in enumerate(c.cell[:2]))
            return is_named or c.cell in self.expected or c.cell[:2] in self.forbidden
        return self.covered is None or (c.source in self.covered and c.target in self.covered)

    @cached_property
    def _named(self) -> set[tuple[int, str, str]]:
        """The side, the IRI and the relation of each entity that a complete side names."""
        sides = [side for side, is_complete in enumerate(self.completeness.value) if is_complete]
        return {(side, cell[side], cell[2]) for cell in self.expected for side in sides}

    def score(self, alignment: Iterable[Correspondence]) -> Score:
        predicted = {c.cell for c in alignment if self.counts(c)}
        return Score(len(predicted & self.expected), len(predicted), len(self.expected))

    def changes(self, new: Alignment, old: Alignment) -> tuple[list[Correspondence], list[Correspondence]]:
        """The mappings gained and lost since `old`, which this reference was made of, in order of IRI."""
        kept = new.cells
        gained, lost = (c for c in new if self.counts(c)), (c for c in old if c.cell in self.expected)
        return (
            sorted((c for c in gained if c.cell not in self.expected), key=lambda c: c.cell),
            sorted((c for c in lost if c.cell not in kept), key=lambda c: c.cell),
        )


def score_ranking(ranked: "Sequence[Query]", answers: "Sequence[Query]") -> dict[str, float]:
    """MRR and Hits@K. As in Bio-ML, queries are paired by position. An answer that was not ranked scores 0."""
    if [query.source for query in ranked] != [query.source for query in answers]:
        raise InputError("The ranking and the reference differ in their queries. Give the same rows in the same order.")
    if not answers or not all(query.answer for query in answers):
        raise InputError("Some queries have no answer. Give the candidates' file with TgtEntity as the reference.")
    ranks = [
        query.candidates.index(given.answer) + 1
        for query, given in zip(ranked, answers, strict=True)
        if given.answer in query.candidates
    ]
    hits = {f"hits@{k}": sum(rank <= k for rank in ranks) / len(answers) for k in (1, 5, 10)}
    return {"mrr": sum(1 / rank for rank in ranks) / len(answers), **hits}
