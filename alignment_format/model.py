"""An alignment is a set of correspondences between the entities of two ontologies."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

EQUIVALENT = "="
UNDECIDED = "?"
INCOMPATIBLE = "%"

Cell = tuple[str, str, str]


@dataclass(frozen=True, slots=True)
class Correspondence:
    """A claim that `source` stands in `relation` to `target`, both given as IRIs."""

    source: str
    target: str
    relation: str = EQUIVALENT
    confidence: float = 1.0
    scores: Mapping[str, float] = field(default_factory=dict, hash=False)
    """The evidence: each stage's score, by name."""
    tool: str | None = None
    """The program that proposed it, if one did and said so."""
    curated: bool = False
    """Whether it is marked as a person's decision."""

    @property
    def cell(self) -> Cell:
        """What makes two correspondences the same one."""
        return self.source, self.target, self.relation


class Alignment:
    """Correspondences in the order given. Of two with the same cell, the first stays, as in MELT."""

    def __init__(self, correspondences: Iterable[Correspondence] = (), source: str = "", target: str = "") -> None:
        self.source, self.target = source, target
        self._by_cell: dict[Cell, Correspondence] = {}
        for correspondence in correspondences:
            self._by_cell.setdefault(correspondence.cell, correspondence)

    def __iter__(self) -> Iterator[Correspondence]:
        return iter(self._by_cell.values())

    def __len__(self) -> int:
        return len(self._by_cell)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alignment) and self._by_cell == other._by_cell

    def __repr__(self) -> str:
        return f"<Alignment of {len(self)} correspondences>"

    @property
    def cells(self) -> frozenset[Cell]:
        return frozenset(self._by_cell)
