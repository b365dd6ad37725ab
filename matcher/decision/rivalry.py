"""Competition between rivals, which are pairs that share an entity.

An entity has one partner, unless the other input really has duplicates. So rivals count for less the more an input
repeats its own names, and two entities of one name are rivals only as far as one of them fits better.
"""

from collections.abc import Sequence

import numpy as np

from matcher.pairs import Pairs
from matcher.runtime.arrays import Floats, Ints, best_rival, incidence, pair_keys, sigmoid, split_keys
from matcher.text.lexicon import Lexicon

LOG_ODDS_OF_NO_RIVAL = -6.0
RIVALRY = {
    "own": 1,
    "behind": -1,
    "taken": -1,
    "both_taken": -1,
    "behind_a_namesake": -1,
    "free_rival": -1,
    "least_lead": 1,
    "most_lead": 1,
    "behind_if_unique": -1,
    "taken_if_unique": -1,
    "behind_a_namesake_if_unique": -1,
    "both_taken_if_unique": -1,
    "same_name_if_duplicated": 1,
    "unvouched_difference": -1,
    "difference_if_taken": -1,
    "same_name": 1,
    "shared_labels": 1,
    "sure_overlap": 1,
    "duplication": 0,
    "synonyms": 0,
}
"""The inputs of the network `rivalry`, each with its direction."""
# `duplication` is a half where this share of an input's entities have a namesake in it.
_SHARE_OF_SOME_DUPLICATES = 0.03
_PSEUDO_COUNT_OF_ENTITIES = 300
_SHARPNESS_OF_TIES = 3


def duplication(lexicon: Lexicon, sides: Sequence[slice]) -> float:
    """From 0 to 1, how far either input has several entities for one thing, as their having the same name shows."""
    rows = (lexicon.labels.kind == 0) & ~lexicon.is_acronym
    names = incidence(lexicon.labels.owner[rows], lexicon.bag[rows], lexicon.entity_bags.shape)
    named = (names[side][lexicon.labels.count[side] > 0] for side in sides)
    repeated = (each @ (each.sum(axis=0) > 1) for each in named)
    share = max(np.count_nonzero(each) / (len(each) + _PSEUDO_COUNT_OF_ENTITIES) for each in repeated)
    return float(share / (share + _SHARE_OF_SOME_DUPLICATES))


def rivalry(pairs: Pairs, own: Floats, names: Ints) -> dict[str, Floats]:
    """The scores in `RIVALRY`, given each pair's own log-odds and `Lexicon.name`."""
    (left, right), lags = _rivals(pairs, own, names, LOG_ODDS_OF_NO_RIVAL)
    stronger, lead = np.maximum(left, right), pairs["similarity"] - _rivals(pairs, pairs["similarity"], names, 0)[0]
    # A rival whose other entity has a better pair elsewhere takes nothing away.
    at_source, at_target = (_softplus(best_rival(e, own, LOG_ODDS_OF_NO_RIVAL)) for e in (pairs.source, pairs.target))
    free = (
        best_rival(e, own - x, LOG_ODDS_OF_NO_RIVAL) for e, x in ((pairs.source, at_target), (pairs.target, at_source))
    )
    against = {
        "behind": np.minimum(_softplus(stronger - own), 8),
        "taken": _softplus(stronger),
        "both_taken": _softplus(np.minimum(left, right)),
        "behind_a_namesake": np.minimum(lags.sum(axis=0), 3),
    }
    return {
        "own": own,
        **pairs.scores,
        **against,
        **{f"{name}_if_unique": values * (1 - pairs["duplication"]) for name, values in against.items()},
        "free_rival": _softplus(np.maximum(*free)),
        "least_lead": lead.min(axis=0).clip(-0.2, 0.2),
        "most_lead": lead.max(axis=0).clip(-0.2, 0.2),
        "difference_if_taken": np.minimum(pairs["unvouched_difference"], 1.5) * sigmoid(stronger),
        "same_name_if_duplicated": pairs["same_name"] * pairs["duplication"],
    }


def ties(pairs: Pairs, own: Floats, names: Ints) -> Floats:
    """Among how many namesakes each pair shares its confidence, on the side where they are fewer or fit worse.

    So four of one name all go to the one partner of that name, and four against four go by their fit or not at all.
    """
    sizes = []
    for group, best, _ in _groups(pairs, own, names):
        fit = np.exp(_SHARPNESS_OF_TIES * np.maximum(own - best[group], -10))
        sizes.append(np.bincount(group, fit)[group] / fit)
    fewer: Floats = np.minimum(*sizes)
    return fewer


def _rivals(pairs: Pairs, score: Floats, names: Ints, floor: float) -> tuple[Floats, Floats]:
    """At the source and at the target: the best score of a rival of another name, and the lag behind a namesake."""
    groups = _groups(pairs, score, names)
    others = np.stack([best_rival(entity, best, floor)[group] for group, best, entity in groups])
    return others, np.stack([best[group] - score for group, best, _ in groups])


def _groups(pairs: Pairs, score: Floats, names: Ints) -> list[tuple[Ints, Floats, Ints]]:
    """For each end: each pair's group of namesakes at that entity, and each group's best score and entity."""
    found: list[tuple[Ints, Floats, Ints]] = []
    for entities, partners in ((pairs.source, pairs.target), (pairs.target, pairs.source)):
        keys, group = np.unique(pair_keys(entities, names[partners]), return_inverse=True)
        best = np.full(len(keys), -np.inf)
        np.maximum.at(best, group, score.astype(np.float64))
        found.append((group, best, split_keys(keys)[0]))
    return found


def _softplus(log_odds: Floats) -> Floats:
    found: Floats = np.logaddexp(0, log_odds)
    return found
