"""From selected pairs to the alignment that the user gets."""

import math
from collections.abc import Iterable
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
_DECIMALS = 6
_PAIRS_IN_A_BLOCK = 20_000
# A confidence of 0 would read back as a rejection.
_LEAST_CONFIDENCE = 10.0**-_DECIMALS


def alignment_of(result: Result) -> Alignment:
    """The user's decisions and the proposed mappings, in order of IRI."""
    task = result.task
    decided = task.known.rules_out(result.kept) | task.known.accepts(result.kept)
    proposed = proposals(result, result.kept.where(~decided))
    rows = sorted([*with_current_names(task, task.known.pinned), *proposed], key=lambda c: c.cell)
    return with_header(task, ()).derived(rows)


def align(task: Task, progress: Progress = silent) -> Alignment:
    """Match with the task's settings, and return the alignment."""
    return alignment_of(run_stages(task, progress=progress))


def with_header(task: Task, rows: Iterable[Correspondence]) -> Alignment:
    """An alignment of these rows, with the ontologies' IRIs and prefixes and the input alignment's metadata."""
    prefixes = {**task.target.prefixes, **task.source.prefixes}
    return Alignment(rows, task.source.iri, task.target.iri, metadata=task.known.given.metadata, prefixes=prefixes)


def proposals(result: Result, pairs: Pairs) -> list[Correspondence]:
    """A correspondence for each pair, with its scores and with what a curator noted on it in the input alignment."""
    noted, found = {pair: notes(row) for pair, row in taken_over(result.task).items()}, []
    iris, name = result.task.iris, result.task.entities.name
    score_names = [each for each in pairs.scores if each != CONFIDENCE]
    for block in blocks(len(pairs), _PAIRS_IN_A_BLOCK, result.progress, "Gathering evidence"):
        part = Pairs(pairs.source[block], pairs.target[block])
        table = np.column_stack([pairs[each][block] for each in (CONFIDENCE, *score_names)]).astype(np.float64)
        columns = part.source.tolist(), part.target.tolist(), table.round(_DECIMALS).tolist()
        found += [
            Correspondence(
                iris[left],
                iris[right],
                confidence=confidence or _LEAST_CONFIDENCE,
                scores={each: score for each, score in zip(score_names, scores, strict=True) if not math.isnan(score)},
                tool=TOOL,
                matched=matched,
                names=(name(left), name(right)),
                columns={**noted.get((iris[left], iris[right]), {}), CHECKSUM: checksum(iris[left], iris[right])},
            )
            for left, right, (confidence, *scores), matched in zip(*columns, result.closest(part).texts(), strict=True)
        ]
    return found


def taken_over(task: Task) -> dict[tuple[str, str], Correspondence]:
    """The undecided row of the input alignment that a proposal would replace, by its two IRIs.

    The proposal gets that row's notes. Where a pair has several rows, one with remarks is preferred.
    """
    rows = (row for row in task.known.given.rows if is_hint(row) or (claims_nothing(row) and not is_decision(row)))
    return {row.cell[:2]: row for row in sorted(rows, key=lambda row: bool(remarks(row)))}


def with_current_names(task: Task, rows: Iterable[Correspondence]) -> list[Correspondence]:
    """The rows with the names that the ontologies now give their entities. A missing entity keeps its old name."""

    def name(ontology: Ontology, iri: str) -> str:
        return ontology.name(ontology.numbers[iri]) if iri in ontology.numbers else ""

    return [
        replace(c, names=(name(task.source, c.source) or c.names[0], name(task.target, c.target) or c.names[1]))
        for c in rows
    ]
