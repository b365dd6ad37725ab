"""BERTMap's shortcut: a class with a candidate that shares a label needs no further scoring."""

from collections.abc import Callable

import numpy as np

from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, first_in_group

_DIRECTIONS = ("src2tgt", "tgt2src")


@stage("string-match", Role.PROPOSE, needs=_DIRECTIONS, gives=[*_DIRECTIONS, "shared_label"])
def string_match(run: Run, pairs: Pairs) -> Pairs:
    """In each direction, keep only a class's best-ranked candidate with a shared label, if it has one."""
    if not run.settings.prediction.string_match:
        return pairs
    source, target = run.task.sides
    sharing = (run.text.labels.matrix[source] @ run.text.labels.matrix[target].T).tocoo()
    shared = np.isin(pairs.keys, Pairs(sharing.row, sharing.col + target.start).keys)
    shared[shared] = run.text.labels.shares(pairs.source[shared], pairs.target[shared])
    ranks = {}
    for direction, classes in (("src2tgt", pairs.source), ("tgt2src", pairs.target)):
        rank = pairs[direction]
        matches = np.flatnonzero(shared & ~np.isnan(rank))
        keep = ~np.isin(classes, classes[matches])
        keep[matches[first_in_group(classes[matches], rank[matches])]] = True
        ranks[direction] = np.where(keep, rank, np.nan)
    pairs = pairs.scored(**ranks, shared_label=np.where(shared, 1.0, np.nan))
    return pairs.where(~np.isnan(ranks["src2tgt"]) | ~np.isnan(ranks["tgt2src"]))


def score_the_rest(pairs: Pairs, name: str, scorer: Callable[[Pairs], Floats]) -> Pairs:
    """Score the pairs that the shortcut left open. Those that it settled get confidence 1."""
    score = np.full(len(pairs), np.nan)
    is_open = np.isnan(pairs.scores.get("shared_label", score))
    if is_open.any():
        score[is_open] = scorer(pairs.where(is_open))
    return pairs.scored(**{name: score, CONFIDENCE: np.where(is_open, np.clip(score, 0, 1), 1.0)})
