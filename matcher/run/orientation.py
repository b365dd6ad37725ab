"""Taking the two inputs in a fixed order.

The encoder's sampling depends on which ontology is numbered first. Always putting the same one first makes matching
symmetric. The pipeline turns the task once, and turns the result back once; nothing else knows of this.
"""

from dataclasses import replace

from matcher.pairs import Pairs
from matcher.runtime.arrays import Ints
from matcher.task import Task


class Orientation:
    def __init__(self, task: Task, may_swap: bool) -> None:
        source, target = ((len(each), each.entities, each.labels) for each in (task.source, task.target))
        self.is_swapped = may_swap and source > target
        self._sizes = len(task.source), len(task.target)
        self.task = self._swapped_task(task) if self.is_swapped else task
        """The task as the stages see it."""

    def inward(self, pairs: Pairs) -> Pairs:
        """The user's pairs as the stages number them."""
        return self.inward_unsorted(pairs).sorted() if self.is_swapped else pairs

    def inward_unsorted(self, pairs: Pairs) -> Pairs:
        """The same with each pair left in its place, so that results can be read off in the user's order."""
        return _swapped(pairs, *self._sizes) if self.is_swapped else pairs

    def outward(self, pairs: Pairs) -> Pairs:
        """The stages' pairs as the user's task numbers them."""
        return _swapped(pairs, *self._sizes[::-1]).sorted() if self.is_swapped else pairs

    def inward_entities(self, entities: Ints) -> Ints:
        """The stages' numbers for the user's entities of either side."""
        return (entities + self._sizes[1]) % sum(self._sizes) if self.is_swapped else entities

    def outward_entities(self, entities: Ints) -> Ints:
        """The user's numbers for the stages' entities of either side."""
        return (entities + self._sizes[0]) % sum(self._sizes) if self.is_swapped else entities

    def _swapped_task(self, task: Task) -> Task:
        known = task.known
        accepted, refused, hints, proposed, validation = (
            self.inward(each) for each in (known.accepted, known.refused, known.hints, known.proposed, task.validation)
        )
        alone = self.inward_entities(known.partnerless)
        known = replace(known, accepted=accepted, refused=refused, hints=hints, proposed=proposed, partnerless=alone)
        return replace(task, source=task.target, target=task.source, known=known, validation=validation)


def _swapped(pairs: Pairs, sources: int, targets: int) -> Pairs:
    return Pairs(pairs.target - sources, pairs.source + targets, pairs.scores)
