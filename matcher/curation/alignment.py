"""From selected pairs to the alignment that the user gets."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from alignment_format import Alignment, Correspondence
from alignment_format.model import TOOL
from alignment_format.slots import CHECKSUM
from matcher.known.rows import checksum, claims_nothing, is_decision, is_hint, notes, remarks
from matcher.ontology import Ontology
from matcher.pairs import CONFIDENCE, Pairs
from matcher.pipeline import run_stages
from matcher.run.result import Result
from matcher.runtime.progress import Progress, blocks, silent
from matcher.task import Task

# Enough to tell apart the thresholds near 1 that BERTMap needs.
_DIGITS = 6
_BLOCK = 20_000
# A confidence of 0 would read back as a rejection.
_LEAST_CONFIDENCE = 10.0**-_DIGITS


def alignment_of(result: Result) -> Alignment:
    """The user's decisions and the proposed mappings, in order of IRI."""
    task = result.task
    decided = task.known.rules_out(result.kept) | task.known.accepts(result.kept)
    proposed = proposals(result, result.kept.where(~decided))
    rows = sorted([*with_current_names(task, task.known.pinned), *proposed], key=lambda c: c.cell)
    return with_header(task, ()).derived(rows)


def align(task: Task, progress: Progress = silent) -> Alignment:
    """Match with the task's settings."""
    return alignment_of(run_stages(task, progress=progress))


def with_header(task: Task, rows: Iterable[Correspondence]) -> Alignment:
    prefixes = {**task.target.prefixes, **task.source.prefixes}
    return Alignment(rows, task.source.iri, task.target.iri, metadata=task.known.given.metadata, prefixes=prefixes)


def proposals(result: Result, pairs: Pairs) -> list[Correspondence]:
    """Each pair with its evidence, and with what a curator noted on it in the input alignment."""
    noted, found = {pair: notes(row) for pair, row in taken_over(result.task).items()}, []
    for block in blocks(len(pairs), _BLOCK, result.progress, "Gathering evidence"):
        scores = {name: column[block] for name, column in pairs.scores.items()}
        found += _proposals(result, Pairs(pairs.source[block], pairs.target[block], scores), noted)
    return found


def _proposals(
    result: Result, pairs: Pairs, noted: Mapping[tuple[str, str], Mapping[str, str]]
) -> list[Correspondence]:
    iris, name = result.task.iris, result.task.entities.name
    stages = [stage for stage in pairs.scores if stage != CONFIDENCE]
    table = np.column_stack([pairs[name] for name in (CONFIDENCE, *stages)]).astype(np.float64).round(_DIGITS).tolist()
    return [
        Correspondence(
            iris[source],
            iris[target],
            confidence=confidence or _LEAST_CONFIDENCE,
            scores={name: score for name, score in zip(stages, scores, strict=True) if not math.isnan(score)},
            tool=TOOL,
            matched=matched,
            names=(name(source), name(target)),
            columns={**noted.get((iris[source], iris[target]), {}), CHECKSUM: checksum(iris[source], iris[target])},
        )
        for source, target, (confidence, *scores), matched in zip(
            pairs.source.tolist(), pairs.target.tolist(), table, result.closest(pairs).texts(), strict=True
        )
    ]


def taken_over(task: Task) -> dict[tuple[str, str], Correspondence]:
    """For each pair, the input's row that a proposal would stand for, and whose notes it would get."""
    rows = (row for row in task.known.given.rows if is_hint(row) or (claims_nothing(row) and not is_decision(row)))
    return {row.cell[:2]: row for row in sorted(rows, key=lambda row: bool(remarks(row)))}


def with_current_names(task: Task, rows: Iterable[Correspondence]) -> list[Correspondence]:
    """Rows of the input alignment, named as the ontologies now have it. What has vanished keeps its old name."""

    def name(ontology: Ontology, iri: str) -> str:
        return ontology.name(ontology.numbers[iri]) if iri in ontology.numbers else ""

    return [
        replace(c, names=(name(task.source, c.source) or c.names[0], name(task.target, c.target) or c.names[1]))
        for c in rows
    ]
