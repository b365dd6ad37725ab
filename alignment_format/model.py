"""An alignment is a set of correspondences between the entities of two ontologies."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

EQUIVALENT = "="
UNDECIDED = "?"
INCOMPATIBLE = "%"
TOOL = "synomap"
NO_TERM = "https://w3id.org/sssom/NoTermFound"
"""In place of an entity: SSSOM's way to say that the other one has no partner."""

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
    negated: bool = False
    """Whether it says that the relation does not hold: a rejection."""
    matched: tuple[str, str] | None = None
    """The evidence: the two labels that matched."""
    names: tuple[str, str] = field(default=("", ""), compare=False)
    """The two entities' preferred labels, for people to read."""
    columns: Mapping[str, str] = field(default_factory=dict, compare=False)
    """What else its row of a table said, such as `comment` and `author_id`."""

    @property
    def is_mapping(self) -> bool:
        return not self.negated and NO_TERM not in (self.source, self.target)

    @property
    def cell(self) -> Cell:
        """What makes two correspondences the same one."""
        return self.source, self.target, self.relation


class Alignment:
    """Mappings in the order given. Of two with the same cell, the first counts, as in MELT."""

    def __init__(
        self,
        correspondences: Iterable[Correspondence] = (),
        source: str = "",
        target: str = "",
        *,
        metadata: Mapping[str, Any] | None = None,
        prefixes: Mapping[str, str] | None = None,
        undeclared: Iterable[str] = (),
    ) -> None:
        self.source, self.target = source, target
        self.metadata = metadata or {}
        """An SSSOM file's header."""
        self.prefixes = prefixes or {}
        """Namespaces that the ontologies have prefixes for, to shorten IRIs with."""
        self.undeclared = frozenset(undeclared)
        """Prefixes that the file used without saying what they stand for. They were read as OBO's."""
        self.rows = tuple(correspondences)
        """All that was given, with the rejections and repeats that iterating leaves out."""
        self._by_cell: dict[Cell, Correspondence] = {}
        for correspondence in self.rows:
            if correspondence.is_mapping:
                self._by_cell.setdefault(correspondence.cell, correspondence)

    def __iter__(self) -> Iterator[Correspondence]:
        return iter(self._by_cell.values())

    def __len__(self) -> int:
        return len(self._by_cell)

    def __bool__(self) -> bool:
        """An alignment of nothing but rejections still says something."""
        return bool(self.rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alignment) and self._by_cell == other._by_cell

    def __repr__(self) -> str:
        return f"<Alignment of {len(self)} correspondences>"

    @property
    def cells(self) -> frozenset[Cell]:
        return frozenset(self._by_cell)
