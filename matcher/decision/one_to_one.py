"""Selecting so that no entity has two partners."""

import numpy as np

from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Run


@stage("one-to-one", Role.REFINE, needs=[CONFIDENCE])
def one_to_one(run: Run, pairs: Pairs) -> Pairs:
    """Take the pairs from the most confident down, and keep each whose two entities are still free.

    The user's accepted pairs all stay, and come first.
    """
    known = run.task.known
    keep, taken = known.accepts(pairs), {*known.accepted.source.tolist(), *known.accepted.target.tolist()}
    for place in np.argsort(-pairs[CONFIDENCE], kind="stable").tolist():
        if taken.isdisjoint(ends := (pairs.source.item(place), pairs.target.item(place))):
            keep[place] = True
            taken.update(ends)
    return pairs.where(keep)
