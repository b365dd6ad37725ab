"""Repairing any system's alignment. The matcher is imported on first use."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from alignment_format import Alignment, Correspondence, InputError
from alignment_format.files import Location, local_path
from alignment_format.formats import ALIGNMENT, AlignmentSource, alignment_bytes
from alignment_format.prefixes import with_prefixes_of
from matcher.curation.outputs import Outputs
from matcher.known.loading import load_alignment
from matcher.runtime.memory import with_rare_garbage_collection, without_garbage_collection
from matcher.runtime.notices import warn
from matcher.runtime.progress import Progress, silent
from matcher.settings import Settings
from synomap.options import choose_settings

if TYPE_CHECKING:
    from matcher.ontology import Ontology, OntologySource
    from matcher.pairs import Conflict


class Repaired(Alignment):
    """The rows that stay, as they were given, and what repair found."""

    dropped: Sequence["Conflict"] = ()
    unsatisfiable: Sequence[str] = ()
    """The classes that the given alignment made unsatisfiable."""
    unsatisfiable_before: Sequence[str] = ()
    """The classes that are unsatisfiable with no mapping at all. They still are."""


@with_rare_garbage_collection()
def repair(
    source: "OntologySource",
    target: "OntologySource",
    alignment: AlignmentSource,
    *,
    output: Location | None = None,
    fetch_imports: bool = False,
    progress: Progress = silent,
    **columns: Any,
) -> Repaired:
    """Drop as little confidence as will leave no class unsatisfiable through the alignment. No row is pinned.

    Each ontology is a path, a `file:` URL, an `rdflib.Graph` or a table. Bad input raises `InputError`.
    """
    from matcher.ontology import Kind, Reach, read_ontology

    outputs = Outputs([output], [source, target, alignment])
    given = load_alignment(alignment)
    reach, labels = Reach(network=fetch_imports), choose_settings(**columns).labels
    left, right = (
        read_ontology(each, labels, reach, True, tuple(Kind), progress, side)
        for each, side in ((source, "source"), (target, "target"))
    )
    outputs.spare([*left.imported, *right.imported])
    if output is not None:
        ALIGNMENT.check(local_path(output))
    given = with_prefixes_of(given, (*left.entities, *right.entities), left.prefixes, right.prefixes)
    outputs.spare_decisions([given])
    result = repaired(left, right, given, progress)
    if output is not None:
        outputs.write([(output, alignment_bytes(result, local_path(output).name))])
    return result


@without_garbage_collection()
def repaired(source: "Ontology", target: "Ontology", given: Alignment, progress: Progress = silent) -> Repaired:
    from matcher.repair.diagnosis import LOGICAL
    from matcher.repair.inputs import can_clash, diagnosis, with_reason
    from matcher.task import Task

    task, rows = Task(source, target, Settings()), [row for row in given if row.relation in LOGICAL]
    _check_strays([row for row in given if not task.pair_of(row)], given)
    found = diagnosis(task, rows, progress) if can_clash(task) else None
    conflicts = [with_reason(task, each) for each in found.repair()[0].values()] if found else []
    gone = {each.mapping.cell for each in conflicts}
    kept = given.derived(row for row in given.rows if row.negated or row.cell not in gone)
    result = Repaired(
        kept.rows,
        given.source or source.iri,
        given.target or target.iri,
        metadata=kept.metadata,
        prefixes={**target.prefixes, **source.prefixes, **given.prefixes},
    )
    if found:
        result.dropped = conflicts
        result.unsatisfiable, result.unsatisfiable_before = found.unsatisfiable, found.unsatisfiable_before
    return result


def _check_strays(strays: list[Correspondence], given: Alignment) -> None:
    """An alignment of other ontologies must not pass as coherent."""
    if not strays:
        return
    example = f"{strays[0].source} and {strays[0].target}"
    if len(strays) == len(given):
        raise InputError(
            f"No mapping joins a source entity to a target entity: the first names {example}. "
            "Give the ontologies that the alignment was made for."
        )
    warn(
        "%d of %d mappings do not join a source entity to a target entity. One is %s.", len(strays), len(given), example
    )
