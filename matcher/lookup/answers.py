"""From a lookup's scored candidates to answers: the relation, the user's decisions, and a result to review."""

from enum import StrEnum

import numpy as np

from alignment_format.model import EQUIVALENT, INCOMPATIBLE
from matcher.known.rows import is_rejection, settles
from matcher.lookup.engine import ranks
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.closest import closest_labels
from matcher.run.result import Result
from matcher.run.state import Run
from matcher.runtime.arrays import Ints, places_of
from matcher.settings import Settings
from matcher.task import Task

_USUAL_THRESHOLD = 0.2
_LEAST_CHANCE_OF_THE_SAME = 0.7


class Relation(StrEnum):
    """What a class is to a term."""

    NONE = "none"
    SAME = "same"
    BROADER = "broader"
    CLOSE = "close"
    """Likely the best class there is, but not surely the same or broader."""


def least_confidence(settings: Settings) -> float:
    """The confidence below which a class is only the nearest, and no answer."""
    return _USUAL_THRESHOLD if settings.threshold is None else settings.threshold


def relations(pairs: Pairs, settings: Settings) -> Ints:
    """Each pair's `Relation`, as an index of that. A wrong "same" does the most harm, so it needs the most."""
    is_good = (pairs[CONFIDENCE] >= least_confidence(settings)) & (pairs[CONFIDENCE] > 0)
    is_good &= (pairs["clash"] != 1) | (pairs[CONFIDENCE] == 1) | (pairs["same"] > 0)
    return np.select(
        [
            ~is_good,
            pairs["same"] > _LEAST_CHANCE_OF_THE_SAME,
            pairs["wider"] > 1 - _LEAST_CHANCE_OF_THE_SAME,
            pairs[CONFIDENCE] > 0.5,
        ],
        [0, 1, 2, 3],
        0,
    )


def with_decisions(task: Task, pairs: Pairs) -> Pairs:
    """The pairs, in the task's numbering, as the input alignment settles them. `row` is NaN for those that it adds."""
    known, rows = task.known, [row for row in task.known.given.rows if settles(row) and task.pair(*row.cell[:2])]

    def table(chosen: list[tuple[int, int] | None]) -> Pairs:
        return Pairs().including(*np.array(chosen, np.int64).reshape(-1, 2).T)

    wider = table([task.pair(*row.cell[:2]) for row in rows if row.relation == "<" and not row.negated])
    denied = table([task.pair(*x.cell[:2]) for x in rows if is_rejection(x) or (x.relation == "<" and x.negated)])
    related = table(
        [task.pair(*x.cell[:2]) for x in rows if x.relation not in (EQUIVALENT, INCOMPATIBLE, "<") and not x.negated]
    )
    for decided in (known.accepted, wider, related):
        pairs = pairs.including(decided.source, decided.target)
    pairs = pairs.scored(**{name: np.nan_to_num(pairs[name]) for name in (CONFIDENCE, "same", "wider")})
    is_same, is_wider = known.accepts(pairs), pairs.among(wider)
    is_related = pairs.among(related) & ~np.isin(pairs.source, pairs.source[is_same | is_wider])
    is_out = pairs.among(denied) | pairs.among(known.refused) | np.isin(pairs.source, pairs.source[is_same | is_wider])
    return pairs.scored(
        confidence=np.where(is_same | is_wider | is_related, 1, pairs[CONFIDENCE] * ~is_out),
        same=np.where(is_same, 1, pairs["same"] * ~known.rules_out(pairs) * ~is_wider),
        wider=np.where(is_wider, 1, pairs["wider"] * ~is_related),
    )


def result_of(run: Run, pairs: Pairs) -> Result:
    """A result like a match's. Each term has its best class as an equivalent or as broader, if it is either."""
    relation, known = relations(pairs, run.settings) * (ranks(pairs) == 0), run.task.known
    scored = Pairs(pairs.source, pairs.target, {name: x for name, x in pairs.scores.items() if name != "row"})
    wider = scored.where((relation == 2) & (places_of(scored.keys, known.refused.keys) < 0))
    clues = {"closest": wider[CONFIDENCE], "narrower": wider["wider"], CONFIDENCE: wider[CONFIDENCE]}
    kept = scored.where(relation == 1)
    return Result(
        run.task,
        kept,
        (),
        lambda: [("lookup", scored), ("", kept)],
        lambda some: closest_labels(run, some),
        lambda _: Pairs(wider.source, wider.target, clues),
        least_confidence(run.settings),
        None,
        run.progress,
        run.consultation,
        is_lookup=True,
    )
