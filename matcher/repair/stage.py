"""The stage that drops the mappings which make classes unsatisfiable."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from alignment_format import Correspondence
from matcher.known.rows import is_decision
from matcher.pairs import CONFIDENCE, Conflict, Pairs
from matcher.repair.diagnosis import LOGICAL
from matcher.repair.inputs import can_clash, diagnosis, with_reason
from matcher.run.stage import Role, stage
from matcher.run.state import Run
from matcher.runtime.memory import without_garbage_collection
from matcher.runtime.notices import warn
from matcher.task import Task

_MOST_WARNINGS = 10


@stage("repair", Role.REFINE, needs=[CONFIDENCE])
@without_garbage_collection()
def repair(run: Run, pairs: Pairs) -> Pairs:
    """Drop the proposals of least total confidence that must go for no class to be unsatisfiable.

    The user's decisions are never dropped. It gives no scores, and puts a `Conflict` record on the table for each
    dropped proposal and for each decision that conflicts with other decisions.
    """
    task, iris, known = run.task, run.task.iris, run.task.known
    if not (run.settings.repair and can_clash(task)):
        return pairs
    places = np.flatnonzero(~known.accepts(pairs) & ~known.rules_out(pairs))
    columns = (column[places].tolist() for column in (pairs.source, pairs.target, pairs[CONFIDENCE]))
    rows = [Correspondence(iris[s], iris[t], confidence=c) for s, t, c in zip(*columns, strict=True)]
    rows += decided_axioms(task)
    dropped, contradictions = diagnosis(task, rows, run.progress).repair(pinned=set(range(len(places), len(rows))))
    for conflict in contradictions[:_MOST_WARNINGS]:
        warn("Kept decisions that conflict: %s", with_reason(task, conflict).reason)
    if len(contradictions) > _MOST_WARNINGS:
        warn("The decisions have %d conflicts in all. --report lists them.", len(contradictions))
    keep = np.ones(len(pairs), bool)
    keep[places[list(dropped)]] = False
    conflicts = (*dropped.values(), *(each for conflict in contradictions for each in _from_each_side(conflict)))
    return replace(pairs.where(keep), conflicts=conflicts)


def decided_axioms(task: Task) -> list[Correspondence]:
    """The user's equivalences and subsumptions between the two inputs."""
    rows = (row for row in task.known.given.rows if row.is_mapping and row.relation in LOGICAL and is_decision(row))
    return list({row.cell: row for row in rows if task.pair_of(row)}.values())


def _from_each_side(conflict: Conflict) -> Iterator[Conflict]:
    """One copy of the record for each of its mappings, since any of the decisions could be the wrong one."""
    rows = (conflict.mapping, *conflict.others)
    return (conflict._replace(mapping=row, others=(*rows[:i], *rows[i + 1 :])) for i, row in enumerate(rows))
