"""The stage that drops the mappings which make classes unsatisfiable."""

import logging
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from alignment_format.model import EQUIVALENT
from matcher.known.rows import is_decision
from matcher.pairs import CONFIDENCE, Pairs
from matcher.repair.diagnosis import LOGICAL, Claim, Reason
from matcher.repair.inputs import Inputs
from matcher.runtime.memory import without_garbage_collection
from matcher.runtime.notices import warn
from matcher.task import Task

_MOST_WARNINGS = 10

log = logging.getLogger(__name__)


@without_garbage_collection()
def repair(task: Task, pairs: Pairs) -> Pairs:
    if not (task.settings.repair and (task.source.axioms.can_clash or task.target.axioms.can_clash)):
        return pairs
    inputs, iris, known = Inputs(task.source, task.target), task.classes.entities, task.known
    places = np.flatnonzero(~np.isin(pairs.keys, known.accepted.keys) & ~known.rules_out(pairs))
    columns = (column[places].tolist() for column in (pairs.source, pairs.target, pairs[CONFIDENCE]))
    rows = [Claim(iris[s], iris[t], EQUIVALENT, c) for s, t, c in zip(*columns, strict=True)]
    decisions = (row for row in known.given.rows if row.is_mapping and row.relation in LOGICAL and is_decision(row))
    rows += {row.cell: Claim(*row.cell, row.confidence) for row in decisions if inputs.pair(row)}.values()
    dropped, contradictions = inputs.diagnosis(rows, task.progress).repair(pinned=set(range(len(places), len(rows))))
    if dropped:
        log.info("Dropped %d mappings that would make classes unsatisfiable.", len(dropped))
    for reason in contradictions[:_MOST_WARNINGS]:
        warn("Kept decisions that conflict: %s", inputs.describe(reason))
    if len(contradictions) > _MOST_WARNINGS:
        warn("The decisions have %d conflicts in all. --report lists them.", len(contradictions))
    keep = np.ones(len(pairs), bool)
    keep[places[list(dropped)]] = False
    reasons = (*dropped.values(), *(each for reason in contradictions for each in _from_each_side(reason)))
    return replace(pairs.where(keep), conflicts=tuple(map(inputs.conflict, reasons)))


def _from_each_side(reason: Reason) -> Iterator[Reason]:
    """Any of the decisions could be the slip, so each shows the conflict."""
    rows = (reason.mapping, *reason.others)
    return (reason._replace(mapping=row, others=(*rows[:i], *rows[i + 1 :])) for i, row in enumerate(rows))
