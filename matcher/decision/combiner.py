"""From many named scores to one confidence, with weights that are learned from the two inputs.

All scores start with the same weight. The pairs that then come out as clear winners serve as positives, and the
other candidates of their classes as negatives, for a logistic regression that corrects the weights.
"""

from typing import NamedTuple

import numpy as np

from matcher.decision.competition import compete
from matcher.known.cross_references import XREF
from matcher.pairs import Pairs
from matcher.run.anchors import rivals
from matcher.runtime.arrays import Floats, Mask, sigmoid
from matcher.task import Task


class Evidence(NamedTuple):
    direction: float
    """1 if more of it speaks for a mapping, -1 if against."""
    neutral: float = 0.0
    """Its value for a pair in the balance. Only inputs too small to show their own rely on it."""


EVIDENCE = {
    "same_name": Evidence(1),
    "name_cosine": Evidence(1, 0.8),
    "class_closeness": Evidence(1, 1.6),
    "shared_labels": Evidence(1),
    "ambiguity": Evidence(-1),
    "unexplained_words": Evidence(-1, 0.6),
    "number_clash": Evidence(-1),
    "known_edit": Evidence(1),
    "winning_edit": Evidence(1, -1),
    "ancestors": Evidence(1, 0.7),
    "children": Evidence(1),
    "context": Evidence(1, 0.6),
    "level_clash": Evidence(-1),
    "leaf_clash": Evidence(-1),
}
_PLAUSIBLE, _TIE, _FLOOR = 0.75, 0.02, -9.0
_IMAGINED_PAIRS = 10


def combiner(task: Task, pairs: Pairs) -> Pairs:
    settings = task.settings.combiner
    evidence = _standardised(pairs)
    start = settings.similarity_weight * (pairs["similarity"] - settings.even_similarity)
    log_odds = start = start + settings.evidence_weight * evidence.sum(axis=1)
    design = np.column_stack([evidence, np.ones(len(pairs))])
    for _ in range(settings.rounds):
        winners, losers = _examples(task, pairs, log_odds)
        examples = winners | losers
        penalty = np.append(np.full(evidence.shape[1], settings.shrinkage * (examples.sum() + 100)), 1.0)
        log_odds = start + design @ _regression(design[examples], winners[examples], start[examples], penalty)
    pairs, log_odds = with_cross_references(task, pairs, log_odds)
    return compete(task, pairs, log_odds, _examples(task, pairs, log_odds)[0])


def with_cross_references(task: Task, pairs: Pairs, log_odds: Floats) -> tuple[Pairs, Floats]:
    """A cross-reference makes up for labels that say nothing, unless those of a rival agree."""
    if not len(task.cross_references):
        return pairs, log_odds
    pairs = pairs.scored(**{XREF: pairs.look_up(task.cross_references)})
    shortfall = np.where(rivals(pairs, log_odds, _FLOOR)[0] > 0, 0, np.maximum(-log_odds, 0))
    return pairs, log_odds + np.nan_to_num(pairs[XREF]) * (shortfall + task.settings.combiner.xref_weight)


def _standardised(pairs: Pairs) -> Floats:
    """Each score in standard deviations from its mean among the pairs in the balance: first choices, but inexact."""
    similarity = pairs["similarity"]
    plausible = similarity > _PLAUSIBLE
    in_balance = plausible & (similarity >= rivals(pairs, similarity, 0)[0]) & (pairs["shared_labels"] == 0)
    columns = []
    for name, (direction, neutral) in EVIDENCE.items():
        if name in pairs.scores:
            score, given = pairs[name], ~np.isnan(pairs[name])
            centre = np.append(score[in_balance & given], np.full(_IMAGINED_PAIRS, neutral)).mean()
            spread = (
                np.append(score[plausible & given], centre + 0.3 * np.resize([1, -1], _IMAGINED_PAIRS)).std() + 0.05
            )
            columns.append(np.where(given, direction * (score - centre) / spread, 0))
    return np.column_stack(columns)


def _examples(task: Task, pairs: Pairs, log_odds: Floats) -> tuple[Mask, Mask]:
    """The clear winners, and the pairs that lost to them. A near tie may be a second partner, so it is neither.

    The user's decisions get no special place: those that the scores cannot explain would loosen every weight.
    """
    winners = log_odds > np.maximum(rivals(pairs, log_odds, _FLOOR)[0], 0)
    held = np.full(len(task.classes), -np.inf)
    held[pairs.source[winners]] = held[pairs.target[winners]] = pairs["similarity"][winners]
    left, right = held[pairs.source], held[pairs.target]
    both_taken = np.isfinite(left) & np.isfinite(right)
    return winners, ~winners & (both_taken | (pairs["similarity"] <= np.maximum(left, right) - _TIE))


def _regression(design: Floats, positive: Mask, offset: Floats, penalty: Floats) -> Floats:
    """Ridge logistic regression by Newton's method, with steps short enough not to overshoot."""
    weights = np.zeros(design.shape[1])
    for _ in range(20):
        p = sigmoid(offset + design @ weights)
        curvature = (design.T * (p * (1 - p))) @ design + np.diag(penalty)
        step = np.linalg.solve(curvature, design.T @ (p - positive) + penalty * weights)
        weights -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return weights
