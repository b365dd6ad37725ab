"""From many named scores to one confidence, with weights that are learned from the two inputs.

All scores start with the same weight. The pairs that then come out as clear winners serve as positives, and the
other candidates of their classes as negatives, for a logistic regression that corrects the weights.
"""

from collections.abc import Mapping

import numpy as np

from matcher.decision.competition import compete
from matcher.features.vetoes import VETOES
from matcher.known.cross_references import XREF
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Evidence, Model, Run
from matcher.runtime.arrays import Floats, Mask, sigmoid

_NEEDED = ("similarity", "shared_labels", "sole_name", "same_name", *VETOES)
_PLAUSIBLE, _TIE, _FLOOR = 0.75, 0.02, -9.0
_IMAGINED_PAIRS = 10


@stage("combiner", Role.WEIGH, needs=_NEEDED, gives=["evidence", CONFIDENCE], models=[Model.ENCODER])
def combiner(run: Run, pairs: Pairs) -> Pairs:
    settings = run.settings.combiner
    evidence = _standardised(pairs, run.evidence)
    start = settings.similarity_weight * (pairs["similarity"] - settings.even_similarity)
    log_odds = start = start + settings.evidence_weight * evidence.sum(axis=1)
    design = np.column_stack([evidence, np.ones(len(pairs))])
    for _ in range(settings.rounds):
        winners, losers = _examples(run, pairs, log_odds)
        examples = winners | losers
        penalty = np.append(np.full(evidence.shape[1], settings.shrinkage * (examples.sum() + 100)), 1.0)
        log_odds = start + design @ _regression(design[examples], winners[examples], start[examples], penalty)
    pairs, log_odds = with_cross_references(run, pairs, log_odds)
    return compete(run, pairs, log_odds, _examples(run, pairs, log_odds)[0])


def with_cross_references(run: Run, pairs: Pairs, log_odds: Floats) -> tuple[Pairs, Floats]:
    """A cross-reference makes up for labels that say nothing, unless those of a rival agree."""
    if not len(run.cross_references):
        return pairs, log_odds
    pairs = pairs.scored(**{XREF: pairs.look_up(run.cross_references)})
    shortfall = np.where(pairs.rivals(log_odds, _FLOOR)[0] > 0, 0, np.maximum(-log_odds, 0))
    return pairs, log_odds + np.nan_to_num(pairs[XREF]) * (shortfall + run.settings.combiner.xref_weight)


def _standardised(pairs: Pairs, evidence: Mapping[str, Evidence]) -> Floats:
    """Each score in standard deviations from its mean among the pairs in the balance: first choices, but inexact."""
    similarity = pairs["similarity"]
    plausible = similarity > _PLAUSIBLE
    in_balance = plausible & (similarity >= pairs.rivals(similarity, 0)[0]) & (pairs["shared_labels"] == 0)
    columns = []
    for name, (direction, neutral, _) in evidence.items():
        if name in pairs.scores:
            score, given = pairs[name], ~np.isnan(pairs[name])
            centre = np.append(score[in_balance & given], np.full(_IMAGINED_PAIRS, neutral)).mean()
            spread = (
                np.append(score[plausible & given], centre + 0.3 * np.resize([1, -1], _IMAGINED_PAIRS)).std() + 0.05
            )
            columns.append(np.where(given, direction * (score - centre) / spread, 0))
    return np.column_stack(columns)


def _examples(run: Run, pairs: Pairs, log_odds: Floats) -> tuple[Mask, Mask]:
    """The clear winners, and the pairs that lost to them. A near tie may be a second partner, so it is neither.

    The user's decisions get no special place: those that the scores cannot explain would loosen every weight.
    """
    winners = log_odds > np.maximum(pairs.rivals(log_odds, _FLOOR)[0], 0)
    held = np.full(len(run.task.entities), -np.inf)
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
