"""A class seldom has two partners, so pairs that share one compete. A near tie costs little: both can stay."""

import numpy as np

from matcher.arrays import Floats, best_rival, sigmoid
from matcher.pairs import Pairs
from matcher.refinement.anchors import is_accepted, is_refused, rivals
from matcher.scoring.vetoes import VETOES
from matcher.task import Task

_NO_RIVAL, _WIDEST_MARGIN = -6.0, 0.2
_LEAST_OVERLAP, _MOST_OVERLAP = 0.15, 0.75


def compete(task: Task, pairs: Pairs, evidence: Floats, winners: int) -> Pairs:
    """Turn the weight of each pair's own evidence into a probability, given its rivals'."""
    settings, accepted = task.settings.competition, is_accepted(task, pairs)
    refused = is_refused(task, pairs)
    # Where most classes have a partner, a doubtful first choice is more often right.
    overlap = np.clip(winners / min(len(task.source), len(task.target)), _LEAST_OVERLAP, _MOST_OVERLAP)
    hint = np.nan_to_num(pairs.look_up(task.known.hints))
    own = (
        settings.scale * evidence
        + settings.overlap * np.log(overlap / (1 - overlap))
        + settings.bias
        + settings.hint * hint
        + settings.decision * pairs.scores.get("decided_edit", 0.0)
    )
    own += task.settings.judge.weight * _second_opinion(pairs)
    # However much else agrees, as it does in long labels, it cannot make up for a veto.
    own = np.where(np.any([pairs[name] for name in VETOES], axis=0), np.minimum(own, 0) - settings.veto, own)
    own = np.where(accepted, np.maximum(own, settings.decision), own)
    own = np.where(refused, _NO_RIVAL, own)
    stronger, weaker = rivals(pairs, own, _NO_RIVAL)
    similarity = pairs["similarity"]
    margins = sum(
        np.clip(similarity - rival, -_WIDEST_MARGIN, _WIDEST_MARGIN) for rival in rivals(pairs, similarity, 0)
    )
    log_odds = (
        own
        + settings.same_name * pairs["same_name"]
        + settings.margin * margins
        - settings.behind * np.logaddexp(0, stronger - own)
        - settings.one_taken * np.logaddexp(0, stronger)
        - settings.both_taken * np.logaddexp(0, weaker)
    )
    confidence = sigmoid(log_odds) * np.minimum(1, settings.partners / _crowd(pairs, log_odds)) ** 2
    return pairs.scored(evidence=sigmoid(own), confidence=np.where(accepted, 1, confidence * ~refused))


def _crowd(pairs: Pairs, log_odds: Floats) -> Floats:
    """How many pairs are about level at the top, for the more crowded of a pair's two classes."""
    sizes = []
    # Namesakes that lost on both sides are a crowd too, though not at the top.
    beaten = (pairs["same_name"] > 0) & (rivals(pairs, log_odds, -np.inf)[1] > log_odds)
    for classes in (pairs.source, pairs.target):
        best = np.maximum(log_odds, best_rival(classes, log_odds, -np.inf))
        level = np.bincount(classes, np.exp(2 * (log_odds - best)))[classes]
        sizes.append(np.maximum(level, beaten * np.bincount(classes, beaten)[classes]))
    larger: Floats = np.maximum(*sizes)
    return larger


def _second_opinion(pairs: Pairs) -> Floats:
    """How much more BERT thinks of a pair than of others as similar. A BERT that cannot tell pairs apart says 0."""
    opinion = np.zeros(len(pairs))
    judged = ~np.isnan(pairs.scores.get("bert", opinion * np.nan))
    if judged.any():
        log_odds = 2 * np.arctanh(np.clip(2 * pairs["bert"][judged] - 1, -0.9999, 0.9999))
        expected = np.column_stack([np.ones(len(log_odds)), pairs["similarity"][judged]])
        surprise = log_odds - expected @ np.linalg.lstsq(expected, log_odds)[0]
        opinion[judged] = np.clip(surprise / np.sqrt(surprise.var() + 0.25), -2, 2)
    return opinion
