"""Competition between rivals, which are pairs that share an entity.

An entity seldom has two partners, so a strong rival lowers a pair's confidence. A near tie costs little, and both pairs
can stay.
"""

import numpy as np

from matcher.decision.overlap import overlap_around
from matcher.features.vetoes import is_vetoed
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Mask, best_rival, logit, sigmoid

LOG_ODDS_OF_NO_RIVAL = -6.0
# A lead over a rival in similarity, or a lag behind one, counts up to this much.
_WIDEST_MARGIN = 0.2
# The overlap is the share of classes that have a partner. It serves as the prior probability.
_LEAST_OVERLAP = 0.15
_MOST_OVERLAP = 0.75
# A low overlap brings many more near misses, but hardly more labels that are the same by chance.
_LEAST_OVERLAP_WITH_A_SHARED_LABEL = 0.35


def compete(run: Run, pairs: Pairs, evidence: Floats, winners: Mask) -> Pairs:
    """The pairs with `evidence` and a confidence, given the log-odds of their own scores and the clear winners."""
    settings = run.settings.competition
    # Where most classes have a partner, a doubtful first choice is more often right.
    least = np.where(pairs["shared_labels"] > 0, _LEAST_OVERLAP_WITH_A_SHARED_LABEL, _LEAST_OVERLAP)
    overlap = np.clip(overlap_around(run, pairs, winners), least, _MOST_OVERLAP)
    own: Floats = settings.scale * evidence + settings.overlap * np.log(overlap / (1 - overlap)) + settings.bias
    # A name that only these two entities have gives at least even odds, however unlike their other labels and places.
    own = np.where(pairs["sole_name"] > 0, np.maximum(own, 0), own)
    own = with_rulings(run, pairs, own + run.settings.judge.weight * _second_opinion(pairs))
    stronger, weaker = pairs.rivals(own, LOG_ODDS_OF_NO_RIVAL)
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
    """Each pair's own log-odds, adjusted for the input alignment's hints and decisions and for the vetoes."""
    settings, known = run.settings.competition, run.task.known
    hint = np.nan_to_num(pairs.look_up(known.hints)) * np.isnan(pairs.look_up(known.proposed))
    own = own + settings.hint * np.maximum(0, 2 * hint - 1)
    own += settings.decision * pairs.scores.get("decided_edit", 0.0)
    # However much else agrees, as it does in long labels, it cannot make up for a veto.
    own = np.where(is_vetoed(pairs), np.minimum(own, 0) - settings.veto, own)
    own = np.where(known.accepts(pairs), np.maximum(own, settings.decision), own)
    return np.where(known.rules_out(pairs), LOG_ODDS_OF_NO_RIVAL, own)


def as_confidence(run: Run, pairs: Pairs, log_odds: Floats) -> Floats:
    """The confidence for these log-odds. It is lower where many pairs tie, and 1 or 0 where the user has decided."""
    # synomap's earlier proposal only slows a fall in confidence. As evidence, it would confirm itself at each run.
    earlier = logit(pairs.look_up(run.task.known.proposed))
    log_odds = log_odds + np.clip(np.nan_to_num(earlier - log_odds), 0, run.settings.competition.hint) / 2
    confidence = sigmoid(log_odds) * np.minimum(1, run.settings.competition.partners / _ties(pairs, log_odds)) ** 2
    return np.where(run.task.known.accepts(pairs), 1, confidence * ~run.task.known.rules_out(pairs))


def _ties(pairs: Pairs, log_odds: Floats) -> Floats:
    """About how many pairs tie for first place, at whichever of a pair's two entities has more."""
    sizes = []
    # Pairs with the same name that lost on both sides count as tied with each other, though not for first place.
    beaten = (pairs["same_name"] > 0) & (pairs.rivals(log_odds, -np.inf)[1] > log_odds)
    for entities in (pairs.source, pairs.target):
        best = np.maximum(log_odds, best_rival(entities, log_odds, -np.inf))
        level = np.bincount(entities, np.exp(2 * (log_odds - best)))[entities]
        sizes.append(np.maximum(level, beaten * np.bincount(entities, beaten)[entities]))
    larger: Floats = np.maximum(*sizes)
    return larger


def _second_opinion(pairs: Pairs) -> Floats:
    """How much higher BERT scores each pair than others of the same similarity, in standard deviations.

    It is 0 for a pair that was not judged, and for all if BERT cannot tell pairs apart.
    """
    opinion = np.zeros(len(pairs))
    judged = ~np.isnan(pairs.scores.get("bert", opinion * np.nan))
    if judged.any():
        log_odds = logit(pairs["bert"][judged])
        expected = np.column_stack([np.ones(len(log_odds)), pairs["similarity"][judged]])
        residual = log_odds - expected @ np.linalg.lstsq(expected, log_odds)[0]
        opinion[judged] = np.clip(residual / np.sqrt(residual.var() + 0.25), -2, 2)
    return opinion
