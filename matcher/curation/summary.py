"""How a run went, in a few lines."""

from typing import NamedTuple

import numpy as np

from matcher.pairs import CONFIDENCE
from matcher.run.result import Result

_LEAST_SURE_CONFIDENCE = 0.9


class Coverage(NamedTuple):
    mapped: int
    size: int
    """The entities that may be mapped."""


def coverage(result: Result) -> list[Coverage]:
    """For the source and for the target, how many entities have a partner."""
    task, known, kept = result.task, result.task.known, result.proposed
    sides = zip(task.sides, (kept.source, kept.target), (known.accepted.source, known.accepted.target), strict=True)
    return [
        Coverage(int(task.matchable[np.union1d(*mapped)].sum()), int(task.matchable[side].sum()))
        for side, *mapped in sides
    ]


def summary(result: Result) -> list[str]:
    """Sentences on the coverage, the threshold, the doubtful mappings and what repair dropped."""
    proposed, kept = result.proposed, result.task.known.accepted
    shares = (f"{mapped:,} of {size:,} ({mapped / max(size, 1):.0%})" for mapped, size in coverage(result))
    doubtful = np.count_nonzero(proposed[CONFIDENCE] < _LEAST_SURE_CONFIDENCE)
    lines = [
        "Entities with a partner: {} in the source, {} in the target.".format(*shares),
        f"Proposed equivalences: {len(proposed):,} at a threshold of {result.threshold:.3f}, "
        f"of which {doubtful:,} are doubtful (below {_LEAST_SURE_CONFIDENCE}).",
    ]
    if decided := len(kept) - len(result.task.shared_classes):
        lines.append(f"Equivalences that decisions settle: {decided:,}.")
    if result.task.settings.subsumptions:
        lines.append(f"Entities placed under a broader class: {len(np.unique(result.broader.source)):,}.")
    if result.consultation:
        lines.append(result.consultation.summary())
    pairs = {result.task.pair_of(each.mapping) for each in result.conflicts}
    dropped = len(pairs - {*zip(kept.source.tolist(), kept.target.tolist(), strict=True)})
    is_off = not result.task.settings.repair or "repair" not in result.task.settings.stages
    return [*lines, "Repair was off." if is_off else f"Dropped by repair, as they conflict logically: {dropped:,}."]
