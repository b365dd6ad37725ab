"""Repairing any system's alignment."""

from typing import TYPE_CHECKING

from alignment_format import Alignment, read_alignment
from alignment_format.files import Location
from synomap.api import prepare

if TYPE_CHECKING:
    from matcher.ontology import OntologySource


def repair(source: "OntologySource", target: "OntologySource", alignment: Location | Alignment) -> Alignment:
    """The alignment less the mappings that make classes unsatisfiable."""
    from matcher.known import known_mappings
    from matcher.repair.stage import repair as stage

    given = alignment if isinstance(alignment, Alignment) else read_alignment(alignment)
    task = prepare(source, target, preset="fast")
    known = known_mappings(given, task.source, task.target)
    pairs = known.hints.including(known.accepted.source, known.accepted.target, **known.accepted.scores)
    dropped = {tuple(task.classes.entities[i] for i in each.pair) for each in stage(task, pairs).conflicts}
    return Alignment((row for row in known.given if row.cell[:2] not in dropped), given.source, given.target)
