"""Confidences for pairs that the inputs have too few examples of: properties, individuals, and all of a small match.

The weights are those of a logistic regression, which benchmarks/fit_weights.py repeats. Six were then
changed, as docs/method.md says.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from matcher.decision.combiner import with_cross_references
from matcher.decision.competition import LOG_ODDS_OF_NO_RIVAL, as_confidence, with_rulings
from matcher.features.signatures import signature_agreement
from matcher.features.vetoes import VETOES
from matcher.ontology import Kind
from matcher.ontology.languages import ENGLISH, language_of
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.stage import Role, stage
from matcher.run.state import Model, Run
from matcher.runtime.arrays import Floats, Mask, logit, sigmoid
from matcher.text.roles import is_backwards


class Weight(NamedTuple):
    """A feature's weight in log-odds, without and with a pretrained model's embeddings."""

    alone: float
    with_model: float
    """Where `bert-labels` has run."""


# A pair is "exact" if it shares a label, "foreign" if its labels are in two languages, and otherwise "inexact".
WEIGHTS = {
    "exact": Weight(1.6, 1.9),
    "inexact": Weight(0.6, 2.4),
    "foreign": Weight(1.8, 3.5),
    "same_name": Weight(0.8, 0.7),
    "inexact_similarity": Weight(2.6, 0.5),
    "foreign_similarity": Weight(2.4, 1.8),
    "inexact_meaning": Weight(0.0, 2.7),
    "foreign_meaning": Weight(0.0, -0.1),
    "inexact_placed_meaning": Weight(0.0, 2.1),
    "foreign_placed_meaning": Weight(0.0, 6.9),
    "inexact_replaced_word": Weight(-1.0, -0.7),
    "inexact_size": Weight(-0.7, -1.2),
    "inexact_core": Weight(-0.1, 0.5),
    "inexact_winning_edit": Weight(0.2, 0.3),
    "evidence": Weight(0.3, 0.2),
    "context": Weight(0.8, 0.7),
    "leaf_clash": Weight(-0.5, -0.6),
    "exact_property": Weight(-4.0, -4.2),
    "other_property": Weight(-1.4, -0.9),
    "signature": Weight(1.8, 2.6),
}
RIVALRY = {"behind": Weight(0.9, 1.5), "both_taken": Weight(1.5, 0.0)}

# These two are not fitted. Different people and places often have similar names, or one name and different types.
_INEXACT_INDIVIDUAL_WEIGHT = -4.0
_OTHER_TYPE_WEIGHT = -5.0
_LEAST_AGREEMENT_OF_TYPES = 0.2
_NEUTRAL_SIMILARITY = 0.8
# The size of the larger input counts only within this range.
_RANGE_OF_SIZES = (150, 1000)
# A label that four or more classes have is above this.
_MOST_AMBIGUITY = 0.6
_NEEDED_SCORES = ("similarity", "shared_labels", "same_name", "ambiguity", *VETOES, "evidence", CONFIDENCE)


@stage("fixed-weights", Role.WEIGH, needs=_NEEDED_SCORES, gives=["evidence", CONFIDENCE], models=[Model.ENCODER])
def fixed_weights(run: Run, pairs: Pairs) -> Pairs:
    """Replace `evidence` and the confidence of the pairs for which the combiner could not learn weights.

    It adds `domain`, `range`, `type` and the veto `inverse` where there are properties or individuals to have them.
    """
    chosen = run.needs_fixed_weights[pairs.source]
    if not chosen.any():
        return pairs
    # Many classes with one label differ only by their place in the hierarchy, which the combiner has already weighed.
    is_ambiguous = (pairs["shared_labels"] > 0) & (pairs["ambiguity"] > _MOST_AMBIGUITY)
    chosen = chosen & ~(is_ambiguous & (run.task.entities.kinds[pairs.source] == Kind.CLASS))
    first = pairs = pairs.scored(**_inverse(run, pairs))
    # Domains, ranges and types agree as far as their classes are mapped, so the classes are weighed first.
    if run.has_few_examples:
        pairs = _weighed(run, first, chosen)
    if run.task.entities.kinds[pairs.source].any():
        pairs = _weighed(run, first.scored(**signature_agreement(run, pairs)), chosen)
    return pairs


def _weighed(run: Run, pairs: Pairs, chosen: Mask) -> Pairs:
    """The pairs with `evidence` and a confidence from the fixed weights where `chosen`, and otherwise unchanged."""
    own: Floats = _weighted_sum(features(run, pairs), WEIGHTS, pairs) + _for_individuals(run, pairs)
    for name, (direction, neutral, weight) in run.evidence.items():
        if weight and name in pairs.scores:
            own = own + weight * direction * np.nan_to_num(pairs[name] - neutral)
    pairs, own = with_cross_references(run, pairs, own)
    own = with_rulings(run, pairs, own)
    confidence = as_confidence(run, pairs, own + _weighted_sum(rivalry(pairs, own), RIVALRY, pairs))
    scores = {"evidence": sigmoid(own), CONFIDENCE: confidence}
    return pairs.scored(**{name: np.where(chosen, score, pairs[name]) for name, score in scores.items()})


def features(run: Run, pairs: Pairs) -> dict[str, Floats]:
    """The value of each feature that `WEIGHTS` names, for each pair. A score that a pair lacks counts as 0."""

    def score(name: str, neutral: float) -> Floats:
        return np.nan_to_num(pairs.scores.get(name, np.full(len(pairs), neutral)) - neutral)

    exact = 1.0 * (pairs["shared_labels"] > 0)
    foreign = (1 - exact) * _in_two_languages(run, pairs)
    groups = {"inexact": 1 - exact - foreign, "foreign": foreign}
    alike = {name: score(name, _NEUTRAL_SIMILARITY) for name in ("similarity", "meaning", "placed_meaning")}
    # The more there is to choose from, the more often something is close by chance.
    size = np.log(np.clip(max(len(run.task.source), len(run.task.target)), *_RANGE_OF_SIZES) / _RANGE_OF_SIZES[0])
    entities, is_property = run.task.entities, run.task.entities.is_property[pairs.source]
    # The classes that properties are about are an ontology's core, which others of its field have too.
    about = (own.domain + own.range for e, own in entities.signatures.items() if entities.kinds[e] != Kind.INDIVIDUAL)
    uses = np.bincount(np.array([each for classes in about for each in classes], np.int64), minlength=len(entities))
    # A missing domain or range counts as agreeing if the pair shares a label, and otherwise as neutral.
    declared = (pairs.scores.get(name, np.nan) for name in ("domain", "range"))
    ends = (np.where(np.isnan(end), 0.5 + exact / 2, end) for end in declared)
    return {
        "exact": exact,
        **groups,
        "same_name": pairs["same_name"],
        **{f"{group}_{name}": member * alike[name] for group, member in groups.items() for name in alike},
        "inexact_replaced_word": groups["inexact"] * score("replaced_word", 0),
        "inexact_size": groups["inexact"] * size,
        "inexact_core": groups["inexact"] * np.log1p(np.minimum(uses[pairs.source], uses[pairs.target])),
        "inexact_winning_edit": groups["inexact"] * score("winning_edit", -1),
        "evidence": logit(pairs["evidence"], 0.96),
        "context": score("context", 0.5),
        "leaf_clash": score("leaf_clash", 0),
        "exact_property": is_property * exact,
        "other_property": is_property * (1 - exact),
        "signature": is_property * (np.add(*ends) - 1),
    }


def rivalry(pairs: Pairs, own: Floats) -> dict[str, Floats]:
    """The value of each feature that `RIVALRY` names, given each pair's own log-odds."""
    stronger, weaker = pairs.rivals(own, LOG_ODDS_OF_NO_RIVAL)
    return {"behind": -np.logaddexp(0, stronger - own), "both_taken": -np.logaddexp(0, weaker)}


def _weighted_sum(values: Mapping[str, Floats], weights: Mapping[str, Weight], pairs: Pairs) -> Floats:
    total: Floats = np.sum([weights[name]["meaning" in pairs.scores] * value for name, value in values.items()], axis=0)
    return total


def _for_individuals(run: Run, pairs: Pairs) -> Floats:
    """The log-odds against pairs of individuals that share no label, or whose types do not agree."""
    other_type = pairs.scores.get("type", np.ones(len(pairs))) < _LEAST_AGREEMENT_OF_TYPES
    penalty = _INEXACT_INDIVIDUAL_WEIGHT * (pairs["shared_labels"] == 0) + _OTHER_TYPE_WEIGHT * other_type
    return np.where(run.task.entities.kinds[pairs.source] == Kind.INDIVIDUAL, penalty, 0)


def _in_two_languages(run: Run, pairs: Pairs) -> Mask:
    """Whether each pair's closest labels are in different languages. An untagged label counts as English."""
    if not run.text.languages.are_mixed:
        return np.zeros(len(pairs), bool)
    language = np.array([language_of(label.language) or ENGLISH for label in run.text.lexicon.labels.written])
    closest = run.encoder.compare(pairs.source, pairs.target)
    differ: Mask = language[closest.left] != language[closest.right]
    return differ


def _inverse(run: Run, pairs: Pairs) -> dict[str, Floats]:
    """The veto for properties with the same words that run opposite ways: "has part" and "part of"."""
    properties = np.flatnonzero(run.task.entities.is_property[pairs.source])
    labels, closest = run.text.lexicon.labels, run.encoder.compare(pairs.source[properties], pairs.target[properties])
    veto = np.full(len(pairs), np.nan)
    for place, *rows in zip(properties, closest.left, closest.right, strict=True):
        one, other = ({*labels.texts[labels.text[row]].split(), "by"} for row in rows)
        veto[place] = one == other and len({is_backwards(labels.written[row].text) for row in rows}) > 1
    return {"inverse": veto} if len(properties) else {}
