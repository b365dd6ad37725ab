"""The stage that matches individuals, once the classes and properties have their confidence."""

import numpy as np

from matcher.decision.rulings import as_confidence, hint_log_odds
from matcher.features.signatures import anchor_matrix, type_agreement, types_of
from matcher.individuals.candidates import candidates
from matcher.individuals.evidence import Comparison
from matcher.individuals.facts import IDENTIFIER, Descriptions
from matcher.ontology import Kind
from matcher.ontology.names import local_name
from matcher.pairs import CONFIDENCE, Pairs
from matcher.run.anchors import anchors
from matcher.run.stage import stage
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Mask, Sparse, binary, incidence, logit, sigmoid, sparse_dots

# Each round's mappings give the next its links.
_ROUNDS = 3
_WEIGHT_OF_A_MAPPED_TYPE = 0.5
# Types that are not mapped still fit if so many of the rarer one's individuals have a namesake in the other.
_LEAST_NAMESAKES_OF_FITTING_TYPES, _LEAST_SHARE_OF_FITTING_TYPES = 3, 0.3
_MOST_LOG_ODDS = 100
# Below the least threshold, and so among the near misses that a curator sees first.
_MOST_CONFIDENCE_IN_A_TIE = 0.35


@stage("individuals", needs=[CONFIDENCE])
def individuals(run: Run, pairs: Pairs) -> Pairs:
    """Add the pairs of individuals that have something in common, each with its confidence."""
    task, known = run.task, run.task.known
    is_individual, middle = task.entities.kinds == Kind.INDIVIDUAL, len(task.source)
    descriptions, terms = Descriptions(run), anchors(known, pairs).including(task.same.source, task.same.target)
    roles, types, mapped, found = _mapped_roles(run, descriptions, terms), types_of(run), terms, Pairs()
    for given in (known.accepted, known.refused, known.hints):
        given = given.where(is_individual[given.source] & is_individual[given.target])
        found = found.including(given.source, given.target)
    for _ in run.progress(range(_ROUNDS), "Matching individuals"):
        facts, is_open = descriptions.facts(mapped), is_individual & task.matchable
        is_open[mapped.source] = is_open[mapped.target] = False
        new = candidates(facts, middle, is_open)
        found = Pairs(found.source, found.target).including(new.source, new.target)
        comparison = Comparison(facts, descriptions, found, middle, len(is_individual))
        namesakes = comparison.namesakes()
        fit = _fit_of_types(run, found, terms, types, namesakes == 1)
        scores = comparison.log_odds(((namesakes == 1) & (fit != 0)) | known.accepts(found), roles)
        found = found.scored(
            **scores, type=fit, same_name=1.0 * np.isfinite(namesakes), **_weighed(run, found, scores, fit)
        )
        before, sure = len(mapped), found.where(found[CONFIDENCE] > 0.5)
        if len(mapped := terms.including(sure.source, sure.target)) == before:
            break
    return pairs.including(found.source, found.target, similarity=found["evidence"], **found.scores)


def _weighed(run: Run, pairs: Pairs, scores: dict[str, Floats], fit: Floats) -> dict[str, Floats]:
    """An individual has one partner, so its pairs share the probability. Of two that fit alike, neither is proposed."""
    known = run.task.known
    own = sum(scores.values()) + _WEIGHT_OF_A_MAPPED_TYPE * np.nan_to_num(fit) + hint_log_odds(run, pairs)
    own = np.where(fit == 0, np.minimum(own, -run.settings.scorer.clash), np.minimum(own, _MOST_LOG_ODDS))
    odds = np.exp(np.where(known.accepts(pairs), 2 * _MOST_LOG_ODDS, own)) * ~known.rules_out(pairs)
    total = np.maximum(*(np.bincount(each, odds)[each] for each in (pairs.source, pairs.target)))
    share = odds / (1 + total)
    share = np.where(share > 0.5, share, np.minimum(share, _MOST_CONFIDENCE_IN_A_TIE))
    return {"evidence": sigmoid(own), CONFIDENCE: as_confidence(run, pairs, logit(share), np.ones(1))}


def _fit_of_types(run: Run, pairs: Pairs, terms: Pairs, types: Sparse, is_namesake: Mask) -> Floats:
    """1 if the types are mapped, less if they only fit, 0 if they are of different things, and NaN if one has none."""
    agreement, lexicon = type_agreement(run, pairs, types, anchor_matrix(run, terms)), run.text.lexicon
    named = np.flatnonzero((lexicon.labels.count > 0) & (types.sum(axis=0) > 0))
    head = lexicon.head[lexicon.labels.start[named]]
    heads = types @ incidence(named[head >= 0], head[head >= 0], (types.shape[0], len(lexicon.words)))
    together, size = (types[pairs.source[is_namesake]].T @ types[pairs.target[is_namesake]]).tocoo(), types.sum(axis=0)
    least = _LEAST_SHARE_OF_FITTING_TYPES * np.minimum(size[together.row], size[together.col])
    is_fitting = together.data >= np.maximum(least, _LEAST_NAMESAKES_OF_FITTING_TYPES)
    fitting = binary(types @ incidence(together.row[is_fitting], together.col[is_fitting], together.shape))
    fits = sparse_dots(heads, pairs.source, pairs.target) + sparse_dots(fitting, pairs.source, pairs.target, types)
    return np.where((agreement == 0) & (fits > 0), 0.25, agreement)


def _mapped_roles(run: Run, descriptions: Descriptions, terms: Pairs) -> Sparse:
    """A matrix of the source's properties by the target's, with 1 where they are mapped or are spelled alike."""
    iris, roles = run.task.iris, descriptions.roles
    theirs = {("^" * (x[:1] == "^"), local_name(x).lower()): role for (side, x), role in roles.items() if side and x}
    ours = (("^" * (x[:1] == "^"), local_name(x).lower(), role) for (side, x), role in roles.items() if x and not side)
    found = [(IDENTIFIER, IDENTIFIER), *((role, theirs.get((mark, name), -1)) for mark, name, role in ours)]
    properties = terms.where(run.task.entities.is_property[terms.source])
    for one, other in zip(properties.source.tolist(), properties.target.tolist(), strict=True):
        found += [(roles.get((0, mark + iris[one]), -1), roles.get((1, mark + iris[other]), -1)) for mark in ("", "^")]
    ends = np.array([each for each in found if min(each) >= 0]).T
    return incidence(ends[0], ends[1], (len(roles), len(roles)))
