"""A finished run, in the numbering of the user's task: what was kept, what was scored, and what dropped the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import TYPE_CHECKING

import numpy as np

from matcher.pairs import Conflict, Pairs
from matcher.run.closest import Closest
from matcher.run.consultation import Consultation
from matcher.runtime.arrays import Ints, pair_keys, places_of
from matcher.runtime.progress import Progress
from matcher.task import Task

if TYPE_CHECKING:
    from matcher.bert.model import Bert


@dataclass(frozen=True, eq=False)
class Result:
    task: Task
    kept: Pairs
    """The stages' mappings, before the user's decisions are applied."""
    conflicts: Sequence[Conflict]
    history: Callable[[], list[tuple[str, Pairs]]]
    """Each stage that could drop pairs with the table that it was given, and last the final table.

    It is a function because the first table can take gigabytes to turn back, and most runs never ask for it.
    """
    closest: Callable[[Pairs], Closest]
    """Compares the labels of any pairs, as the run would."""
    place: Callable[[Pairs | None], Pairs]
    """Weighs any pairs as (narrower, broader). Given None, it finds `broader`."""
    threshold: float
    model: "Bert | None"
    """The fine-tuned BERT, if the user asked for it."""
    progress: Progress
    consultation: Consultation | None = None
    is_lookup: bool = False
    """Whether each source entity was answered by itself, so that many may have one target."""

    @cached_property
    def proposed(self) -> Pairs:
        """The kept pairs on which the user has not decided."""
        return self.kept.where(~self.task.known.rules_out(self.kept) & ~self.task.known.accepts(self.kept))

    @cached_property
    def broader(self) -> Pairs:
        """Each class that has no partner, as `source` whichever its side, with its closest broader classes."""
        return self.place(None)

    @cached_property
    def _history(self) -> list[tuple[str, Pairs]]:
        return self.history()

    @cached_property
    def scored(self) -> Pairs:
        """Every pair that got a confidence, kept or not, with its last scores."""
        return reduce(_overlaid, (pairs for _, pairs in self._history))

    def dropped_by(self, source: int, target: int) -> str:
        """The stage that dropped a pair which was scored and not kept."""
        key = pair_keys(np.array([source]), np.array([target]))
        return next(stage for stage, keys in reversed(self._keys) if places_of(key, keys)[0] >= 0)

    @cached_property
    def _keys(self) -> list[tuple[str, Ints]]:
        return [(stage, pairs.keys) for stage, pairs in self._history]


def _overlaid(table: Pairs, later: Pairs) -> Pairs:
    """The table with a later one's pairs and scores. It is not copied if the later one is only a part of it."""
    places = places_of(later.keys, table.keys)
    if (places >= 0).all() and all(
        name in table.scores and np.array_equal(table[name][places], scores, equal_nan=True)
        for name, scores in later.scores.items()
    ):
        return table
    return table.including(later.source, later.target, **later.scores)
