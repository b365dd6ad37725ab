"""Sampling depends on which ontology comes first. Always taking the same one first makes matching symmetric."""

from dataclasses import replace

from matcher.pairs import Pairs
from matcher.task import Task


def is_backwards(task: Task) -> bool:
    source, target = ((len(each), each.entities, each.labels) for each in (task.source, task.target))
    return source > target


def mirrored_task(task: Task) -> Task:
    known = task.known
    accepted, refused, hints, proposed = (
        mirrored_pairs(task, each) for each in (known.accepted, known.refused, known.hints, known.proposed)
    )
    alone = (known.partnerless + len(task.target)) % task.sides[1].stop
    return replace(
        task,
        source=task.target,
        target=task.source,
        known=replace(
            known, accepted=accepted, refused=refused, hints=hints, proposed=proposed, pinned=(), partnerless=alone
        ),
        validation=mirrored_pairs(task, task.validation),
    )


def mirrored_pairs(task: Task, pairs: Pairs) -> Pairs:
    """A task's pairs as its mirror image numbers them."""
    return Pairs().including(pairs.target - len(task.source), pairs.source + len(task.target), **pairs.scores)
