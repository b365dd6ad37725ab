"""A class seldom has two partners, so pairs that share one compete. A near tie costs little: both can stay."""

import numpy as np

from matcher.decision.overlap import overlap_around
from matcher.features.vetoes import is_vetoed
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Mask, best_rival, logit, sigmoid

NO_RIVAL, _WIDEST_MARGIN = -6.0, 0.2
_LEAST_OVERLAP, _MOST_OVERLAP = 0.15, 0.75
# Near misses multiply with the classes that have no partner, but labels that agree by chance hardly do.
_LEAST_IF_SHARED = 0.35


def compete(run: Run, pairs: Pairs, evidence: Floats, winners: Mask) -> Pairs:
    """Turn the weight of each pair's own evidence into a probability, given its rivals'."""
    settings = run.settings.competition
    # Where most classes have a partner, a doubtful first choice is more often right.
    least = np.where(pairs["shared_labels"] > 0, _LEAST_IF_SHARED, _LEAST_OVERLAP)
    overlap = np.clip(overlap_around(run, pairs, winners), least, _MOST_OVERLAP)
    own: Floats = settings.scale * evidence + settings.overlap * np.log(overlap / (1 - overlap)) + settings.bias
    # "Aspirin" is "acetylsalicylic acid", however unlike their other labels and their places are.
    own = np.where(pairs["sole_name"] > 0, np.maximum(own, 0), own)
    own = with_rulings(run, pairs, own + run.settings.judge.weight * _second_opinion(pairs))
    stronger, weaker = pairs.rivals(own, NO_RIVAL)
    similarity = pairs["similarity"]
    margins = sum(np.clip(similarity - rival, -_WIDEST_MARGIN, _WIDEST_MARGIN) for rival in pairs.rivals(similarity, 0))
    log_odds = (
        own
        + settings.same_name * pairs["same_name"]
        + settings.margin * margins
        - settings.behind * np.logaddexp(0, stronger - own)
        - settings.one_taken * np.logaddexp(0, stronger)
        - settings.both_taken * np.logaddexp(0, weaker)
    )
    return pairs.scored(evidence=sigmoid(own), confidence=as_confidence(run, pairs, log_odds))


def with_rulings(run: Run, pairs: Pairs, own: Floats) -> Floats:
    """A pair's own log-odds, once the input alignment and the vetoes have had their say."""
    settings = run.settings.competition
    hint = np.nan_to_num(pairs.look_up(run.task.known.hints)) * np.isnan(pairs.look_up(run.task.known.proposed))
    own = own + settings.hint * np.maximum(0, 2 * hint - 1)
    own += settings.decision * pairs.scores.get("decided_edit", 0.0)
    # However much else agrees, as it does in long labels, it cannot make up for a veto.
    own = np.where(is_vetoed(pairs), np.minimum(own, 0) - settings.veto, own)
    own = np.where(run.task.known.accepts(pairs), np.maximum(own, settings.decision), own)
    return np.where(run.task.known.rules_out(pairs), NO_RIVAL, own)


def as_confidence(run: Run, pairs: Pairs, log_odds: Floats) -> Floats:
    """A crowd of ties shares its confidence out, and what the user decided is certain."""
    # Our own proposal only slows a fall in confidence. As further evidence, it would confirm itself at each run.
    earlier = logit(pairs.look_up(run.task.known.proposed))
    log_odds = log_odds + np.clip(np.nan_to_num(earlier - log_odds), 0, run.settings.competition.hint) / 2
    confidence = sigmoid(log_odds) * np.minimum(1, run.settings.competition.partners / _crowd(pairs, log_odds)) ** 2
    return np.where(run.task.known.accepts(pairs), 1, confidence * ~run.task.known.rules_out(pairs))


def _crowd(pairs: Pairs, log_odds: Floats) -> Floats:
    """How many pairs are about level at the top, for the more crowded of a pair's two classes."""
    sizes = []
    # Namesakes that lost on both sides are a crowd too, though not at the top.
    beaten = (pairs["same_name"] > 0) & (pairs.rivals(log_odds, -np.inf)[1] > log_odds)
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
        log_odds = logit(pairs["bert"][judged])
        expected = np.column_stack([np.ones(len(log_odds)), pairs["similarity"][judged]])
        surprise = log_odds - expected @ np.linalg.lstsq(expected, log_odds)[0]
        opinion[judged] = np.clip(surprise / np.sqrt(surprise.var() + 0.25), -2, 2)
    return opinion
