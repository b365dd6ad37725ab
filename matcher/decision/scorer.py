"""From many named scores to one confidence, for inputs of every size and kind.

Shipped weights give each pair's own log-odds. The inputs correct those weights as far as they have examples: pairs that
win clearly, and the pairs that lose to them. Then rival pairs compete, and last the judge has its say.
"""

from collections.abc import Mapping

import numpy as np

from matcher.decision.branches import are_other_leftovers, strays
from matcher.decision.network import Network, shipped
from matcher.decision.rivalry import LOG_ODDS_OF_NO_RIVAL, duplication, rivalry, ties
from matcher.decision.rulings import (
    as_confidence,
    by_names,
    capped,
    unless_unvouched,
    with_cross_references,
    with_rulings,
)
from matcher.ontology import Kind
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Evidence, Run
from matcher.runtime.arrays import Floats, Mask, sigmoid

REVISING_SCORES = ("meaning", "signature")
"""The scores that only some pairs have. Each has a network that revises those pairs' log-odds, in this order."""
# A pair that is this close to a winner in similarity is no negative example.
_WIDEST_TIE = 0.02
# How strongly the shipped weights hold however few the examples are.
_LEAST_PENALTY = 20
_MOST_EXAMPLES = 100_000
_MOST_NEWTON_STEPS = 6
_PSEUDO_COUNT_OF_JUDGED_PAIRS = 5
# At this difference, the labels have about one chance in three to mean the same.
_MOST_DIFFERENCE_TO_RAISE = 1.0
_LEAST_COSINE_TO_RAISE = 0.3


@stage("scorer", Role.WEIGH, needs=["similarity", "same_name", "clash"], gives=["evidence", CONFIDENCE])
def scorer(run: Run, pairs: Pairs) -> Pairs:
    """Give `evidence`, a pair's probability before its rivals are considered, and the confidence.

    It adds `xref` if the inputs have cross-references.
    """
    networks, names, scored = shipped(), run.text.lexicon.name, with_circumstances(run, pairs)
    own = own_log_odds(scored, networks["prior"], run.evidence, run.settings.scorer.shrinkage)
    pairs, own = with_cross_references(run, pairs, revised(scored, by_names(scored, own), networks))
    own = with_rulings(run, pairs, own)
    # Across languages the words always differ, so rivals must be weighed without regard to that.
    network = networks["foreign_rivalry" if "meaning" in pairs.scores else "rivalry"]
    log_odds = network(rivalry(scored, own, names))
    log_odds += _change_by_the_judge(pairs, log_odds, networks)
    # A hint in the input alignment vouches too, unless it is synomap's own.
    is_hinted = pairs.among(run.task.known.hints) & ~pairs.among(run.task.known.proposed)
    doubted = unless_unvouched(
        pairs, log_odds, strays(run.task.entities, pairs, log_odds > 0) | are_other_leftovers(run, pairs)
    )
    log_odds = np.where(is_hinted, log_odds, doubted)
    confidence = as_confidence(run, pairs, capped(run, pairs, log_odds), ties(pairs, own, names))
    return pairs.scored(evidence=sigmoid(own), confidence=confidence)


def with_circumstances(run: Run, pairs: Pairs) -> Pairs:
    """The pairs with some more scores, which say nothing for or against a pair but change what the others are worth."""
    lexicon, entities = run.text.lexicon, run.task.entities
    labels = np.maximum(np.diff(lexicon.entity_bags.indptr), 1).astype(np.float32)
    of_the_inputs = {
        "synonyms": sum(np.log(labels[side].mean()) for side in run.task.sides),
        "properties": entities.is_property.sum() / max(1, np.count_nonzero(entities.kinds != Kind.INDIVIDUAL)),
        "duplication": duplication(lexicon, run.task.sides),
    }
    return pairs.scored(
        label_count=np.log(labels[pairs.source] * labels[pairs.target]),
        **{name: np.broadcast_to(np.float32(value), len(pairs)) for name, value in of_the_inputs.items()},
    )


def own_log_odds(pairs: Pairs, prior: Network, evidence: Mapping[str, Evidence], shrinkage: float) -> Floats:
    """Each pair's log-odds by its own scores: those of the prior, corrected by a ridge regression on the inputs."""
    # A score of the user's own is not in the prior, and brings its own weight.
    own = {name: each for name, each in evidence.items() if name not in prior.inputs and name in pairs.scores}
    extra = {name: each.direction * np.nan_to_num(pairs[name] - each.neutral) for name, each in own.items()}
    log_odds: Floats = prior(pairs.scores) + sum(own[name].weight * values for name, values in extra.items())
    winners, losers = _examples(pairs, log_odds)
    rows = np.flatnonzero(winners | losers)
    if not len(rows):
        return log_odds
    rows, is_learned = rows[:: 1 + len(rows) // _MOST_EXAMPLES], [name in evidence for name in prior.inputs]
    design = np.column_stack(
        [prior.standardised(pairs.scores, rows)[:, is_learned], *(x[rows] for x in extra.values())]
    )
    centre = design.mean(axis=0)
    weights = _regression(design - centre, winners[rows], log_odds[rows], _LEAST_PENALTY + shrinkage * len(rows))
    learned = iter(weights.tolist())
    change = prior.linear([next(learned) if each else 0.0 for each in is_learned])
    log_odds += (
        change(pairs.scores) + sum(x * w for x, w in zip(extra.values(), learned, strict=True)) - centre @ weights
    )
    return log_odds


def revised(pairs: Pairs, own: Floats, networks: Mapping[str, Network]) -> Floats:
    """The log-odds after the `REVISING_SCORES`."""
    for name in REVISING_SCORES:
        if name in pairs.scores and name in networks:
            own = np.where(np.isnan(pairs[name]), own, networks[name]({"own": own, **pairs.scores}))
    return own


def judged_scores(pairs: Pairs, log_odds: Floats) -> dict[str, Floats]:
    """The inputs of the network `bert`.

    The judge counts by how much more it thinks of a pair than of the others. So a model that is too easily convinced in
    some field, or has learned nothing, leaves the number of mappings as it was.
    """
    usual = np.nansum(pairs["bert"]) / (np.isfinite(pairs["bert"]).sum() + _PSEUDO_COUNT_OF_JUDGED_PAIRS)
    return {
        **pairs.scores,
        "own": log_odds,
        "bert": np.nan_to_num(pairs["bert"] - usual),
        "best_rival": sigmoid(pairs.rivals(log_odds, LOG_ODDS_OF_NO_RIVAL)[0]),
        "embedded": np.full(len(pairs), np.log1p(np.isfinite(pairs["embedding"]).sum())),
    }


def _change_by_the_judge(pairs: Pairs, log_odds: Floats, networks: Mapping[str, Network]) -> Floats | float:
    """What the pretrained models add to each pair's log-odds."""
    if "bert" not in pairs.scores:
        return 0.0
    network, scores = networks["bert"], judged_scores(pairs, log_odds)
    revised = network(scores)
    by_the_judge_alone = revised - network(scores | {"bert": 0 * log_odds})
    change = np.where(np.isnan(pairs["embedding"]), by_the_judge_alone, revised - log_odds)
    # They are easily taken in, so they cannot speak for labels that the relation model speaks against.
    differs = pairs["unvouched_difference"] > _MOST_DIFFERENCE_TO_RAISE
    change = np.where(differs & (pairs["name_contrast"] + pairs["narrower"] > 0.5), np.minimum(change, 0), change)
    # Nor can they speak for labels that the embedder itself finds unrelated.
    change = np.where(pairs["embedding"] < _LEAST_COSINE_TO_RAISE, np.minimum(change, 0), change)
    # Nor do they see the hierarchy, so they cannot undo what parents' names or properties say of such a difference.
    is_vouched = (pairs["unimplied_difference"] < pairs["unvouched_difference"]) | (pairs.scores.get("uses", 0) > 0)
    return np.where(differs & is_vouched, 0, change)


def _examples(pairs: Pairs, log_odds: Floats) -> tuple[Mask, Mask]:
    """The positive and the negative examples: the clear winners, and the pairs that lost to them.

    A near tie may be a second partner, so it is neither. The user's decisions are not made examples, because those that
    the scores cannot explain would weaken every weight.
    """
    is_open, similarity = pairs["clash"] == 0, pairs["similarity"]
    log_odds = np.where(is_open, log_odds, LOG_ODDS_OF_NO_RIVAL)
    winners = log_odds > pairs.rivals(log_odds, 0)[0]
    held = np.full(pairs.target.max(initial=0) + 1, -np.inf)
    held[pairs.source[winners]] = held[pairs.target[winners]] = similarity[winners]
    left, right = held[pairs.source], held[pairs.target]
    lost = (np.isfinite(left) & np.isfinite(right)) | (similarity <= np.maximum(left, right) - _WIDEST_TIE)
    return winners, lost & is_open & ~winners


def _regression(design: Floats, positive: Mask, offset: Floats, penalty: float) -> Floats:
    """The weights of a ridge logistic regression, by Newton's method with steps cut short not to overshoot.

    Its intercept is left out: the examples are the clear cases, and do not show how common true pairs are.
    """
    design = np.column_stack([design, np.ones(len(design))])
    weights, penalties = np.zeros(design.shape[1]), np.append(np.full(design.shape[1] - 1, penalty), 1)
    for _ in range(_MOST_NEWTON_STEPS):
        p = sigmoid(offset + design @ weights)
        curvature = (design.T * (p * (1 - p))) @ design + np.diag(penalties)
        step = np.linalg.solve(curvature, design.T @ (p - positive) + penalties * weights)
        weights -= step / max(1, np.abs(step).max())
    return weights[:-1]
