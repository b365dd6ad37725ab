"""From many named scores to one confidence, with weights that are learned from the two inputs.

All scores start with the same weight. The pairs that then come out as clear winners serve as positives, and the
other candidates of their entities as negatives, for a logistic regression that corrects the weights.
"""

from collections.abc import Mapping

import numpy as np

from matcher.decision.competition import compete
from matcher.features.vetoes import VETOES
from matcher.known.cross_references import XREF
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Evidence, Run
from matcher.runtime.arrays import Floats, Mask, sigmoid

_NEEDED_SCORES = ("similarity", "shared_labels", "sole_name", "same_name", *VETOES)
_LEAST_PLAUSIBLE_SIMILARITY = 0.75
# A pair that is this close to a winner in similarity is no negative example.
_WIDEST_TIE = 0.02
_LOG_ODDS_OF_NO_RIVAL = -9.0
# A score's mean and spread are estimated as if there were this many more pairs, with a typical spread.
_PSEUDO_COUNT_OF_PAIRS = 10
_TYPICAL_DEVIATIONS = 0.3 * np.resize([1, -1], _PSEUDO_COUNT_OF_PAIRS)
_LEAST_SPREAD = 0.05
_MOST_NEWTON_STEPS = 20


@stage("combiner", Role.WEIGH, needs=_NEEDED_SCORES, gives=["evidence", CONFIDENCE])
def combiner(run: Run, pairs: Pairs) -> Pairs:
    """Learn a weight for each score, weigh the scores, and let rival pairs compete.

    Gives `evidence`, a pair's probability before its rivals are considered, and the confidence. It adds `xref` if the
    inputs have cross-references to each other.
    """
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
    """The pairs with the score `xref`, and their log-odds raised by it.

    A cross-reference adds its weight. It also makes up for negative log-odds, unless a rival has positive ones.
    """
    if not len(run.cross_references):
        return pairs, log_odds
    pairs = pairs.scored(**{XREF: pairs.look_up(run.cross_references)})
    shortfall = np.where(pairs.rivals(log_odds, _LOG_ODDS_OF_NO_RIVAL)[0] > 0, 0, np.maximum(-log_odds, 0))
    return pairs, log_odds + np.nan_to_num(pairs[XREF]) * (shortfall + run.settings.combiner.xref_weight)


def _standardised(pairs: Pairs, evidence: Mapping[str, Evidence]) -> Floats:
    """A column of z-scores for each score, signed so that more speaks for a mapping, and 0 where it is missing.

    The mean is that of the borderline pairs: first choices that share no label. The spread is that of all plausible
    pairs.
    """
    similarity = pairs["similarity"]
    plausible = similarity > _LEAST_PLAUSIBLE_SIMILARITY
    borderline = plausible & (similarity >= pairs.rivals(similarity, 0)[0]) & (pairs["shared_labels"] == 0)
    columns = []
    for name, (direction, neutral, _) in evidence.items():
        if name in pairs.scores:
            score, given = pairs[name], ~np.isnan(pairs[name])
            centre = np.append(score[borderline & given], np.full(_PSEUDO_COUNT_OF_PAIRS, neutral)).mean()
            spread = np.append(score[plausible & given], centre + _TYPICAL_DEVIATIONS).std() + _LEAST_SPREAD
            columns.append(np.where(given, direction * (score - centre) / spread, 0))
    return np.column_stack(columns)


def _examples(run: Run, pairs: Pairs, log_odds: Floats) -> tuple[Mask, Mask]:
    """The positive and the negative examples: the clear winners, and the pairs that lost to them.

    A near tie may be a second partner, so it is neither. The user's decisions are not made examples, because those that
    the scores cannot explain would weaken every weight.
    """
    winners = log_odds > np.maximum(pairs.rivals(log_odds, _LOG_ODDS_OF_NO_RIVAL)[0], 0)
    held = np.full(len(run.task.entities), -np.inf)
    held[pairs.source[winners]] = held[pairs.target[winners]] = pairs["similarity"][winners]
    left, right = held[pairs.source], held[pairs.target]
    both_taken = np.isfinite(left) & np.isfinite(right)
    return winners, ~winners & (both_taken | (pairs["similarity"] <= np.maximum(left, right) - _WIDEST_TIE))


def _regression(design: Floats, positive: Mask, offset: Floats, penalty: Floats) -> Floats:
    """The weights of a ridge logistic regression. It uses Newton's method, with steps cut short not to overshoot."""
    weights = np.zeros(design.shape[1])
    for _ in range(_MOST_NEWTON_STEPS):
        p = sigmoid(offset + design @ weights)
        curvature = (design.T * (p * (1 - p))) @ design + np.diag(penalty)
        step = np.linalg.solve(curvature, design.T @ (p - positive) + penalty * weights)
        weights -= step / max(1, np.abs(step).max())
        if np.abs(step).max() < 1e-3:
            break
    return weights
