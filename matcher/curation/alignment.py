"""From selected pairs to the alignment that the user gets."""

import logging
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from alignment_format import Alignment, Correspondence
from alignment_format.model import EQUIVALENT, TOOL
from alignment_format.slots import CHECKSUM, REASON, VERSIONS
from matcher.known.rows import checksum, claims_nothing, is_decision, is_hint, is_proposal, notes, remarks
from matcher.ontology import Kind, Ontology
from matcher.pairs import CONFIDENCE, Pairs
from matcher.pipeline import run_stages
from matcher.run.questions import Oracle
from matcher.run.result import Result
from matcher.runtime.progress import Progress, blocks, silent
from matcher.task import Task
from matcher.text.gist import why_broader

# Enough to tell apart the thresholds near 1 that BERTMap needs.
_DECIMALS = 6
_PAIRS_IN_A_BLOCK = 20_000
# A confidence of 0 would read back as a rejection.
_LEAST_CONFIDENCE = 10.0**-_DECIMALS
_TYPES = {
    Kind.OBJECT_PROPERTY: "owl object property",
    Kind.DATA_PROPERTY: "owl data property",
    Kind.RDF_PROPERTY: "rdf property",
    Kind.INDIVIDUAL: "owl named individual",
}

log = logging.getLogger(__name__)


def alignment_of(result: Result, new_only: bool = False) -> Alignment:
    """The proposed mappings and, unless only what is new is wanted, the user's decisions. In order of IRI."""
    task = result.task
    rows = [*with_current_names(task, () if new_only else task.known.pinned), *proposals(result, result.proposed)]
    if task.settings.subsumptions:
        rows += subsumptions(result)
    return with_header(task, ()).derived(sorted(rows, key=lambda c: c.cell))


def align(task: Task, progress: Progress = silent, oracle: Oracle | None = None) -> Alignment:
    """Match with the task's settings, and return the alignment."""
    result = run_stages(task, progress=progress, oracle=oracle)
    if result.consultation:
        log.info("%s", result.consultation.summary())
    return alignment_of(result)


def with_header(task: Task, rows: Iterable[Correspondence]) -> Alignment:
    """An alignment of these rows, with what the ontologies say of themselves and the input alignment's metadata."""
    sides, entities = (task.source, task.target), task.entities
    versions = {slot: each.version for slot, each in zip(VERSIONS, sides, strict=True) if each.version}
    return Alignment(
        rows,
        task.source.iri,
        task.target.iri,
        metadata={**task.known.given.metadata, **versions},
        prefixes={**task.target.prefixes, **task.source.prefixes},
        kinds={task.iris[i]: _TYPES[entities.kinds[i]] for i in np.flatnonzero(entities.kinds).tolist()},
    )


def proposals(result: Result, pairs: Pairs) -> list[Correspondence]:
    """An equivalence for each pair, with its scores and the two labels that matched."""
    propose, found = _Proposer(result), []
    for part, rows in _in_blocks(result, pairs):
        for (left, right, confidence, scores), matched in zip(rows, result.closest(part).texts(), strict=True):
            found.append(propose(left, right, EQUIVALENT, confidence, scores, matched))
    return found


def subsumptions(result: Result) -> list[Correspondence]:
    """A correspondence with a reason for each of the result's broader classes, in their order."""
    propose, found = _Proposer(result), []
    for _, rows in _in_blocks(result, result.broader):
        for own, other, confidence, scores in rows:
            relation, kept = "<" if own < other else ">", {"closest": scores["closest"]}
            found.append(
                propose(min(own, other), max(own, other), relation, confidence, kept, None, why_broader(scores))
            )
    return found


def _in_blocks(result: Result, pairs: Pairs) -> Iterator[tuple[Pairs, list[tuple[int, int, float, dict[str, float]]]]]:
    """Each block of the pairs, and for each pair in it the two entities, the confidence and the other scores."""
    names = [each for each in pairs.scores if each != CONFIDENCE]
    for block in blocks(len(pairs), _PAIRS_IN_A_BLOCK, result.progress, "Gathering evidence"):
        part = Pairs(pairs.source[block], pairs.target[block])
        table = np.column_stack([pairs[each][block] for each in (CONFIDENCE, *names)]).astype(np.float64)
        rows = zip(part.source.tolist(), part.target.tolist(), table.round(_DECIMALS).tolist(), strict=True)
        yield (
            part,
            [
                (left, right, confidence, {name: x for name, x in zip(names, scores, strict=True) if not math.isnan(x)})
                for left, right, (confidence, *scores) in rows
            ],
        )


class _Proposer:
    """Makes proposals. Each gets what a curator noted on its pair, and how an earlier run wrote it."""

    def __init__(self, result: Result) -> None:
        task, self._consultation = result.task, result.consultation
        self._iris, self._name, self._earlier = task.iris, task.entities.name, taken_over(task)

    def __call__(
        self,
        left: int,
        right: int,
        relation: str,
        confidence: float,
        scores: dict[str, float],
        matched: tuple[str, str] | None,
        reason: str = "",
    ) -> Correspondence:
        cell = self._iris[left], self._iris[right], relation
        reason = f"{reason} {self._consultation.verdict(*cell[:2])}".strip() if self._consultation else reason
        columns, written = {CHECKSUM: checksum(*cell), **({REASON: reason} if reason else {})}, None
        if earlier := self._earlier.get(cell[:2]):
            columns = {**notes(earlier), **columns}
            if is_proposal(earlier) and earlier.relation == relation:
                written = earlier.confidence_text
                columns |= {name: earlier.columns[name] for name in ["mapping_tool_version"] if name in earlier.columns}
        return Correspondence(
            *cell,
            confidence or _LEAST_CONFIDENCE,
            scores,
            TOOL,
            matched=matched,
            names=(self._name(left), self._name(right)),
            columns=columns,
            confidence_text=written,
        )


def taken_over(task: Task) -> dict[tuple[str, str], Correspondence]:
    """The undecided row of the input alignment that a proposal would replace, by its two IRIs.

    The proposal gets that row's notes. Where a pair has several rows, one with remarks is preferred.
    """
    rows = (
        row
        for row in task.known.given.rows
        if is_hint(row) or is_proposal(row) or (claims_nothing(row) and not is_decision(row))
    )
    return {row.cell[:2]: row for row in sorted(rows, key=lambda row: bool(remarks(row)))}


def with_current_names(task: Task, rows: Iterable[Correspondence]) -> list[Correspondence]:
    """The rows with the names that the ontologies now give their entities. A missing entity keeps its old name."""

    def name(ontology: Ontology, iri: str) -> str:
        return ontology.name(ontology.numbers[iri]) if iri in ontology.numbers else ""

    return [
        replace(c, names=(name(task.source, c.source) or c.names[0], name(task.target, c.target) or c.names[1]))
        for c in rows
    ]
