"""What is ruled and not learned: names, clashes, cross-references, and the input alignment's hints and decisions."""

import numpy as np

from matcher.decision.rivalry import LOG_ODDS_OF_NO_RIVAL
from matcher.known.cross_references import SCHEME, XREF
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Mask, logit, places_of, sigmoid

# A kind of identifier is trusted as if this many more of the pairs that share one had proved wrong.
_PSEUDO_COUNT_OF_FALSE_XREFS = 3
_LEAST_AGREEMENT = 0.2
# At this difference, the relation model gives the labels about 1 chance in 20 to mean the same.
_LEAST_TELLING_DIFFERENCE = 1.73
# Just below the least threshold, so that the pair is among the first near misses that a curator sees.
_MOST_LOG_ODDS_IF_UNVOUCHED = -0.6
_MOST_CHILDREN_THAT_VOUCH = 10
# The relation model knows only English, so `foreign` excuses a difference too.
_VOUCHING_SCORES = ("children", "uses", "winning_edit", "shared_acronym", "foreign", "decided_edit", XREF)
_LEAST_LOG_ODDS_OF_AGREEING_PROPERTIES = 1.0


def by_names(pairs: Pairs, own: Floats) -> Floats:
    """The log-odds after two guarantees about names.

    A name that only the two entities have, as a name or an exact synonym, gives at least even odds. And a literal name
    beats one by normal form, as "purine" beats "purines", except as far as the inputs have duplicates.
    """
    own = np.where((pairs["name_as_synonym"] > 0) & (pairs["ambiguity"] == 0), np.maximum(own, 0), own)
    literal = pairs["literal_name"]
    outranked = (pairs["same_name"] - literal) * pairs.rivals(literal, 0)[0] * (1 - pairs["duplication"]) ** 2
    lowered: Floats = own - outranked * np.maximum(own - LOG_ODDS_OF_NO_RIVAL, 0)
    return lowered


def with_cross_references(run: Run, pairs: Pairs, own: Floats) -> tuple[Pairs, Floats]:
    """The pairs with the score `xref`, and their log-odds raised by it.

    That one entity cites the other is trusted. That both cite a third thing counts as far as other pairs that share
    such an identifier agree by themselves. Above a half, it makes up for negative log-odds if no rival is likely.
    """
    cited = run.cross_references
    if not len(cited):
        return pairs, own
    place, score = places_of(cited.keys, pairs.keys), np.full(len(pairs), np.nan)
    scheme, share, place = cited[SCHEME].astype(np.int64)[place >= 0], cited[CONFIDENCE][place >= 0], place[place >= 0]
    trust = np.bincount(scheme, share * (own[place] > 0)) / (np.bincount(scheme, share) + _PSEUDO_COUNT_OF_FALSE_XREFS)
    score[place] = share * np.where(scheme == 0, 1, trust[scheme])
    is_decisive = (score > 0.5) & (pairs.rivals(own, LOG_ODDS_OF_NO_RIVAL)[0] <= 0)
    raised = np.where(is_decisive, np.maximum(own, 0), own) + run.settings.scorer.xref * np.nan_to_num(score)
    return pairs.scored(**{XREF: score}), raised


def with_rulings(run: Run, pairs: Pairs, own: Floats) -> Floats:
    """Each pair's own log-odds, adjusted for clashes and for the input alignment."""
    settings, known = run.settings.scorer, run.task.known
    # Properties of one name are mapped, unless their domains or ranges speak against it.
    agrees = (pairs["same_name"] > 0) & (pairs.scores.get("signature", np.zeros(1)) > _LEAST_AGREEMENT)
    own = np.where(agrees, np.maximum(own, _LEAST_LOG_ODDS_OF_AGREEING_PROPERTIES), own)
    own = capped(run, pairs, own + hint_log_odds(run, pairs) + settings.decision * pairs.scores.get("decided_edit", 0))
    own = np.where(known.accepts(pairs), np.maximum(own, settings.decision), own)
    return np.where(known.rules_out(pairs), LOG_ODDS_OF_NO_RIVAL, own)


def hint_log_odds(run: Run, pairs: Pairs) -> Floats:
    """What the input alignment's hints add to each pair's log-odds. synomap's own earlier proposals add nothing."""
    hint = np.nan_to_num(pairs.look_up(run.task.known.hints)) * np.isnan(pairs.look_up(run.task.known.proposed))
    found: Floats = run.settings.scorer.hint * np.maximum(0, 2 * hint - 1)
    return found


def capped(run: Run, pairs: Pairs, log_odds: Floats) -> Floats:
    """The log-odds, kept well below 0 where the labels clash. However much else agrees, it cannot make up."""
    return np.where(pairs["clash"] > 0, np.minimum(log_odds, -run.settings.scorer.clash), log_odds)


def unless_unvouched(pairs: Pairs, log_odds: Floats, strays: Mask) -> Floats:
    """The log-odds, kept below 0 where a word very likely changes the meaning and nothing in particular vouches for it.

    That most other classes have a partner, or that both are among a parent's many children, is nothing in particular.
    A pair that `strays` into a branch of other things is kept there too, and so is a `homonym`.
    """

    def score(name: str) -> Floats:
        return np.nan_to_num(pairs.scores.get(name, np.zeros(len(pairs))))

    is_vouched = np.any([score(name) > 0 for name in _VOUCHING_SCORES], axis=0)
    is_vouched |= score("only_children") >= 1 / _MOST_CHILDREN_THAT_VOUCH
    differs = pairs["unimplied_difference"] > _LEAST_TELLING_DIFFERENCE
    strays = strays | ((score("homonym") > 0) & (score(XREF) == 0))
    return np.where((differs & ~is_vouched) | strays, np.minimum(log_odds, _MOST_LOG_ODDS_IF_UNVOUCHED), log_odds)


def as_confidence(run: Run, pairs: Pairs, log_odds: Floats, ties: Floats) -> Floats:
    """The confidence for these log-odds. Pairs that tie share it, and it is 1 or 0 where the user has decided."""
    # synomap's earlier proposal only slows a fall in confidence. As evidence, it would confirm itself at each run.
    earlier = logit(pairs.look_up(run.task.known.proposed))
    log_odds = log_odds + np.clip(np.nan_to_num(earlier - log_odds), 0, run.settings.scorer.hint) / 2
    return np.where(run.task.known.accepts(pairs), 1, sigmoid(log_odds) / ties * ~run.task.known.rules_out(pairs))
