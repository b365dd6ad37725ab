"""The inputs of a match. They never change, so one task can be run any number of times."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from alignment_format import Alignment, Correspondence
from matcher.known.loading import AlignmentSources, alignment_sources, load_alignment
from matcher.known.mappings import Known, known_mappings
from matcher.known.renumbering import following_labels
from matcher.known.rows import is_rejection, settles
from matcher.ontology import Kind, Ontology, OntologySource, Reach, read_ontology
from matcher.ontology.filters import filtered, of_kinds, wanted_kinds, without_individuals
from matcher.ontology.languages import in_language
from matcher.ontology.model import join
from matcher.pairs import CONFIDENCE, Pairs
from matcher.runtime.arrays import Mask
from matcher.runtime.notices import warn
from matcher.runtime.progress import Progress, silent
from matcher.settings import Settings


@dataclass(frozen=True, eq=False)
class Task:
    """Entities are numbered through the source, then the target, then any background ontologies."""

    source: Ontology
    target: Ontology
    settings: Settings
    known: Known = field(default_factory=Known)
    background: tuple[Ontology, ...] = ()
    validation: Pairs = field(default_factory=Pairs)
    """Mappings that only pick the best checkpoint, as in the paper's semi-supervised protocol."""

    @property
    def ontologies(self) -> tuple[Ontology, ...]:
        return self.source, self.target, *self.background

    @property
    def sides(self) -> tuple[slice, slice]:
        """The numbers of the source's entities, and of the target's."""
        return slice(0, len(self.source)), slice(len(self.source), len(self.source) + len(self.target))

    @property
    def imported(self) -> list[Path]:
        """The files that were read as imports."""
        return [path for each in self.ontologies for path in each.imported]

    @cached_property
    def entities(self) -> Ontology:
        """All the ontologies as one, in the task's numbering."""
        return join(self.ontologies)

    @property
    def iris(self) -> tuple[str, ...]:
        """Each entity's IRI."""
        return self.entities.entities

    def pair(self, source: str, target: str) -> tuple[int, int] | None:
        """The numbers of a source IRI and a target IRI, or None if either side lacks its entity."""
        left, right = self.source.numbers.get(source), self.target.numbers.get(target)
        return None if left is None or right is None else (left, len(self.source) + right)

    def pair_of(self, row: Correspondence) -> tuple[int, int] | None:
        """The numbers of the source and target entities that a row joins, whichever it names first, or None."""
        return self.pair(row.source, row.target) or self.pair(row.target, row.source)

    def number(self, iri: str) -> int | None:
        """The number of an entity of either side, or None."""
        right = self.target.numbers.get(iri)
        return self.source.numbers.get(iri, None if right is None else len(self.source) + right)

    @cached_property
    def same(self) -> Pairs:
        """The pairs whose two entities have one IRI."""
        shared = set(self.source.entities).intersection(self.target.entities)
        return Pairs().including(*np.array([self.pair(iri, iri) for iri in shared], np.int64).reshape(-1, 2).T)

    @property
    def shared_classes(self) -> Pairs:
        """The classes that both sides have. Shared properties are left out: most ontologies of a field have some."""
        return self.same.where(self.source.kinds[self.same.source] == Kind.CLASS)

    def knowing(self, alignments: Sequence[Alignment]) -> "Task":
        """The task with these input alignments in place of its own. A shared class always counts as accepted."""
        known, same = known_mappings(alignments, self.source, self.target), self.shared_classes
        accepted = known.accepted.including(same.source, same.target, **{CONFIDENCE: np.ones(len(same))})
        return replace(self, known=replace(known, accepted=accepted))

    def deciding(self, decisions: Sequence[Correspondence]) -> "Task":
        """The task with further decisions, on those pairs that its own leave open."""
        decisions = following_labels(Alignment(decisions), self.source, self.target).rows
        rows = (row for row in self.known.given.rows if settles(row) and (is_rejection(row) or not row.negated))
        settled = set(map(self.pair_of, rows)) if decisions else set()
        if not (decisions := [row for row in decisions if self.pair_of(row) not in settled]):
            return self
        old, new = self.known, known_mappings([Alignment(decisions)], self.source, self.target)
        accepted, refused = (
            one.including(other.source, other.target, **other.scores)
            for one, other in ((old.accepted, new.accepted), (old.refused, new.refused))
        )
        given = old.given.with_rows((*old.given.rows, *new.given.rows))
        known = replace(old, accepted=accepted, refused=refused, pinned=old.pinned + new.pinned, given=given)
        return replace(self, known=known)

    @cached_property
    def matchable(self) -> Mask:
        """Whether each entity may be mapped. The others are context, as is every entity that both sides have."""
        matchable = self.entities.matchable.copy()
        matchable[self.same.source] = matchable[self.same.target] = False
        return matchable

    def is_matchable(self, pairs: Pairs) -> Mask:
        """Whether each pair may become a mapping, as it may not if either entity is context."""
        return self.matchable[pairs.source] & self.matchable[pairs.target]


def load_task(
    source: OntologySource,
    target: OntologySource,
    settings: Settings,
    *,
    input_alignment: AlignmentSources = None,
    background: Sequence[OntologySource] = (),
    progress: Progress = silent,
    import_folders: tuple[Path, ...] | None = None,
) -> Task:
    """Read and check all the inputs. Given `import_folders`, imports come from there alone, never from the network."""
    alignments = list(map(load_alignment, alignment_sources(input_alignment)))
    inputs = settings.inputs
    reach = Reach(import_folders, network=inputs.fetch_imports and import_folders is None)

    def read(file: OntologySource, language: str, filters: Sequence[str], side: str) -> Ontology:
        whole = read_ontology(file, settings.labels, reach, inputs.match_imports, wanted_kinds(inputs), progress, side)
        return of_kinds(filtered(in_language(whole, language), filters, side), inputs)

    left = read(source, inputs.source_language, inputs.source_filter, "source")
    right = read(target, inputs.target_language, inputs.target_filter, "target")
    if not all((each.kinds == Kind.INDIVIDUAL).any() for each in (left, right)):
        left, right = without_individuals(left), without_individuals(right)
    # A background is always the operator's own file, never a client's.
    trusted = replace(reach, folders=None)
    others = [
        read_ontology(each, settings.labels, trusted, True, progress=progress, side=f"background{i}")
        for i, each in enumerate(background, 1)
    ]
    task = Task(left, right, settings, background=tuple(others))
    if len(task.shared_classes):
        warn(
            "%d entities have the same IRI on both sides. They guide the match, and are not mapped.",
            len(task.shared_classes),
        )
    return task.knowing(alignments)
