"""BERTMap's shortcut: an entity with a candidate that shares a label needs no further scoring."""

from collections.abc import Callable

import numpy as np

from matcher.candidates.shared_labels import shared_labels
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, first_in_group

_DIRECTIONS = ("src2tgt", "tgt2src")


@stage("string-match", Role.PROPOSE, needs=_DIRECTIONS, gives=_DIRECTIONS)
def string_match(run: Run, pairs: Pairs) -> Pairs:
    """In each direction, keep only an entity's best-ranked candidate with a shared label, if it has one.

    It adds `shared_label`, which is 1 for such pairs and NaN for the rest. With the setting `string_match` off, it does
    nothing.
    """
    if not run.settings.prediction.string_match:
        return pairs
    shared = pairs.among(shared_labels.apply(run, Pairs()))
    ranks = {}
    for direction, entities in (("src2tgt", pairs.source), ("tgt2src", pairs.target)):
        rank = pairs[direction]
        matches = np.flatnonzero(shared & ~np.isnan(rank))
        keep = ~np.isin(entities, entities[matches])
        keep[matches[first_in_group(entities[matches], rank[matches])]] = True
        ranks[direction] = np.where(keep, rank, np.nan)
    pairs = pairs.scored(**ranks, shared_label=np.where(shared, 1.0, np.nan))
    return pairs.where(~np.isnan(ranks["src2tgt"]) | ~np.isnan(ranks["tgt2src"]))


def score_the_rest(pairs: Pairs, name: str, scorer: Callable[[Pairs], Floats]) -> Pairs:
    """Give the score `name`, by `scorer`, to the pairs without `shared_label`, and make it their confidence.

    The pairs with a shared label get confidence 1.
    """
    score = np.full(len(pairs), np.nan)
    is_open = np.isnan(pairs.scores.get("shared_label", score))
    if is_open.any():
        score[is_open] = scorer(pairs.where(is_open))
    return pairs.scored(**{name: score, CONFIDENCE: np.where(is_open, np.clip(score, 0, 1), 1.0)})
