"""An alignment is a set of correspondences between the entities of two ontologies."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pkgutil import resolve_name
from typing import Any, overload

from alignment_format.files import InputError, Location
from alignment_format.slots import SOURCES, VERSIONS

EQUIVALENT = "="
UNDECIDED = "?"
INCOMPATIBLE = "%"
TOOL = "synomap"
NO_TERM = "https://w3id.org/sssom/NoTermFound"
"""In place of an entity: SSSOM's way to say that the other one has no partner."""

Cell = tuple[str, str, str]

_INHERITED = ("sssom_version", "curie_map", "license", "extension_definitions", *SOURCES, *VERSIONS)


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
    origin: str = field(default="", compare=False, repr=False)
    """The file and line that it was read from, for messages."""
    confidence_text: str | None = field(default=None, compare=False, repr=False)
    """The confidence as that file had it, which may be empty."""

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
        kinds: Mapping[str, str] | None = None,
    ) -> None:
        self.source, self.target = source, target
        self.metadata = metadata or {}
        """An SSSOM file's header."""
        self.prefixes = prefixes or {}
        """Namespaces that the ontologies have prefixes for, to shorten IRIs with."""
        self.undeclared = frozenset(undeclared)
        """Prefixes that the file used without saying what they stand for. They were read as OBO's."""
        self.kinds = kinds or {}
        """SSSOM's type of each entity that the ontologies show to be no class, such as "owl object property"."""
        self.rows = tuple(correspondences)
        """All that was given, with the rejections and repeats that iterating leaves out."""
        self._by_cell: dict[Cell, Correspondence] = {}
        for correspondence in self.rows:
            if not isinstance(correspondence, Correspondence):
                raise InputError(f"{correspondence!r:.80} is no mapping. Give each as Correspondence(source, target).")
            if correspondence.is_mapping:
                self._by_cell.setdefault(correspondence.cell, correspondence)

    def __iter__(self) -> Iterator[Correspondence]:
        return iter(self._by_cell.values())

    def __len__(self) -> int:
        return len(self._by_cell)

    @overload
    def __getitem__(self, index: int) -> Correspondence: ...
    @overload
    def __getitem__(self, index: slice | str) -> list[Correspondence]: ...
    def __getitem__(self, index: int | slice | str) -> Correspondence | list[Correspondence]:
        """The mappings by their place or, given an IRI, those of that entity."""
        return list(self._by_entity.get(index, ())) if isinstance(index, str) else self._mappings[index]

    @cached_property
    def _by_entity(self) -> dict[str, list[Correspondence]]:
        found: dict[str, list[Correspondence]] = {}
        for c in self:
            for iri in {c.source, c.target}:
                found.setdefault(iri, []).append(c)
        return found

    @cached_property
    def _mappings(self) -> list[Correspondence]:
        return list(self)

    def __bool__(self) -> bool:
        """An alignment of nothing but rejections still says something."""
        return bool(self.rows)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Alignment) and self._by_cell == other._by_cell

    def __repr__(self) -> str:
        return f"<Alignment of {len(self)} correspondences>"

    def with_rows(self, rows: Iterable[Correspondence]) -> "Alignment":
        """Other rows under the same header."""
        header: dict[str, Any] = {name: vars(self)[name] for name in ("metadata", "prefixes", "undeclared", "kinds")}
        return Alignment(rows, self.source, self.target, **header)

    def filter(self, is_wanted: Callable[[Correspondence], object]) -> "Alignment":
        """The alignment with only the mappings for which the function is true. Rejections all stay."""
        return self.with_rows(row for row in self.rows if not row.is_mapping or is_wanted(row))

    def write(self, location: Location, *, scores: bool = False) -> None:
        """Write the alignment as `write_alignment` does."""
        resolve_name("alignment_format:write_alignment")(self, location, scores=scores)  # The formats import this.

    def derived(self, rows: Iterable[Correspondence]) -> "Alignment":
        """A new set of mappings that cites this one as its source, and does not take its name, version or makers."""
        metadata = {slot: value for slot, value in self.metadata.items() if slot in _INHERITED}
        if "mapping_set_id" in self.metadata:
            metadata["mapping_set_source"] = [self.metadata["mapping_set_id"]]
        rows = (
            replace(row, columns={k: v for k, v in row.columns.items() if k != "record_id"}, confidence_text=None)
            if row.origin
            else row
            for row in rows
        )
        return Alignment(rows, self.source, self.target, metadata=metadata, prefixes=self.prefixes, kinds=self.kinds)

    @property
    def cells(self) -> frozenset[Cell]:
        return frozenset(self._by_cell)
