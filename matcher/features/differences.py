"""What counts against a pair whose labels differ, and what in the inputs vouches for the difference."""

import numpy as np

from matcher.encoder.model import Comparison
from matcher.pairs import Pairs
from matcher.run.state import Evidence, Run
from matcher.runtime.arrays import Floats, Ints, Mask, at, lengths, row_dots, sparse_dots, unit
from matcher.text.clashes import clashes
from matcher.text.differences import Differences
from matcher.text.identity import Identity
from matcher.text.roles import is_backwards

DIFFERENCE_EVIDENCE = {
    "difference": Evidence(-1),
    "unvouched_difference": Evidence(-1),
    "unimplied_difference": Evidence(-1),
    "replaced_word": Evidence(-1),
    "narrower": Evidence(0),
    "name_difference": Evidence(-1),
    "name_contrast": Evidence(-1),
    "unexplained_words": Evidence(-1),
    "shared_words": Evidence(1),
    "same_head": Evidence(1),
    "rarest_word": Evidence(-1),
    "known_edit": Evidence(1),
    "winning_edit": Evidence(1),
}
# Two words with this cosine explain each other in full.
_COSINE_OF_SYNONYMS = 0.7
# A pair that is this close to its best rival in similarity has not lost to it.
_WIDEST_TIE = 0.02
# A pair that the user decided counts as this many wins or losses.
_VOTES_OF_A_DECISION = 20
_PSEUDO_COUNT_OF_WINS = 0.3
_LEAST_LOG_ODDS_OF_A_STYLE = 2.0


def difference_scores(run: Run, pairs: Pairs, closest: Comparison) -> dict[str, Floats]:
    """The scores in `DIFFERENCE_EVIDENCE`, `clash`, and `decided_edit` if the user has refused any pair."""
    lexicon = run.text.lexicon
    labels = Differences.between(lexicon, closest.left, closest.right)
    found = run.relations.judge(labels, run.encoder.spelling.features(lexicon, labels))
    edit = np.subtract(*lexicon.bag_hash[lexicon.bag[labels.rows]])
    winning = _winning_edit(run, pairs, edit)
    style = _house_style(run, labels, winning)
    is_foreign, edits = _is_foreign(run, pairs, labels), _known_edits(run, labels, style)
    cost, identity = is_foreign * _cost(found.harmless + edits), lexicon.identities(closest.left, closest.right)
    # The same words in a doubtful order count as a swap at even odds.
    disorder = np.log(2) * ((labels.counts.sum(axis=0) == 0) & (identity < Identity.NORMAL))
    unvouched = labels.totals(cost) + disorder
    least_known = np.full(len(pairs), np.inf)
    np.minimum.at(least_known, labels.pair, edits)

    # The names count too, or a loose synonym that both have would join "X type 2" and "X type 3".
    other = (closest.left != closest.left_name) | (closest.right != closest.right_name)
    names = Differences.between(lexicon, closest.left_name[other], closest.right_name[other])
    in_names = run.relations.judge(names, run.encoder.spelling.features(lexicon, names)).harmless
    is_foreign_name, by_name = _is_foreign(run, pairs.where(other), names), unvouched.copy()
    by_name[:, other] = names.totals(is_foreign_name * _cost(in_names + _known_edits(run, names, style)))
    name_sizes = labels.counts.copy()
    name_sizes[:, other] = names.counts

    clash = clashes(lexicon, labels, found.harmless) | _is_inverse(run, pairs, closest)
    clash |= identity == Identity.CLASH
    # One thing is often numbered in two ways, so a name's word counts only if no label of the other entity has it.
    are_alike = sparse_dots(lexicon.bag_words, *lexicon.bag[names.rows]) > 0
    has_the_name = (identity > 0) & ((closest.left == closest.left_name) | (closest.right == closest.right_name))
    clash[other] |= clashes(lexicon, names, in_names, is_foreign_name, are_alike) & ~has_the_name[other]
    weight = lexicon.bag_words @ lexicon.idf
    shared = 1 - labels.totals(lexicon.idf[labels.word]).sum(axis=0) / weight[lexicon.bag[labels.rows]].sum(axis=0)
    rarest = np.zeros(len(pairs))
    np.maximum.at(rarest, labels.pair, lexicon.idf[labels.word] * is_foreign)
    return {
        "difference": np.sqrt((labels.totals(_cost(found.harmless)) + disorder).sum(axis=0)),
        "unvouched_difference": np.sqrt(unvouched.sum(axis=0)),
        "unimplied_difference": np.sqrt(labels.totals(cost * ~_is_implied(run, pairs, labels)).sum(axis=0)),
        "replaced_word": np.sqrt(unvouched.min(axis=0)),
        "narrower": found.directions[:2].max(axis=0) * (edit != 0),
        "name_difference": np.sqrt(by_name.sum(axis=0)),
        "name_contrast": np.sqrt(by_name.min(axis=0)) * (name_sizes.sum(axis=0) == 2),
        "unexplained_words": np.sqrt(labels.totals(is_foreign * _unexplained(run, labels)).sum(axis=0)),
        "shared_words": shared,
        "same_head": 1.0 * np.equal(*lexicon.head[labels.rows]),
        "rarest_word": rarest,
        "known_edit": np.where(np.isinf(least_known), 0, least_known),
        "winning_edit": winning,
        "clash": 1.0 * clash,
        **_decided_edit(run, pairs, edit),
    }


def _cost(log_odds: Floats) -> Floats:
    """The negative logarithm of the probability."""
    cost: Floats = np.logaddexp(0, -log_odds)
    return cost


def _is_foreign(run: Run, pairs: Pairs, differences: Differences) -> Mask:
    """Whether each differing word is in no label of the other entity."""
    opposite = np.stack([pairs.target, pairs.source])[differences.side, differences.pair]
    found: Mask = at(run.text.lexicon.entity_words, opposite, differences.word) == 0
    return found


def _is_implied(run: Run, pairs: Pairs, differences: Differences) -> Mask:
    """Whether each differing word is in a name above the other entity, as "heart" is above "left ventricle"."""
    entities, lexicon = run.task.entities, run.text.lexicon
    parents, named = entities.graph(entities.is_a, entities.part_of), lexicon.labels.count > 0
    above = (parents + parents @ parents)[:, named] @ lexicon.bag_words[lexicon.name[named]]
    opposite = np.stack([pairs.target, pairs.source])[differences.side, differences.pair]
    return at(above, opposite, differences.word) > 0


def _house_style(run: Run, differences: Differences, winning: Floats) -> Floats:
    """For each side and word: the `winning_edit` of pairs that differ by it alone, if that shows it to be style."""
    style = np.full((2, len(run.text.lexicon.words)), -np.inf)
    alone = ((differences.counts.sum(axis=0) == 1) & (winning > _LEAST_LOG_ODDS_OF_A_STYLE))[differences.pair]
    np.maximum.at(style, (differences.side[alone], differences.word[alone]), winning[differences.pair[alone]])
    return style


def _known_edits(run: Run, differences: Differences, style: Floats) -> Floats:
    """For each differing word: the inputs' own log-odds that it can be swapped as it is here, or else dropped."""
    odds, word, (one, other) = run.encoder.edits, differences.word, differences.swaps
    by_drop = at(odds, word, np.full(len(word), odds.shape[1] - 1))
    return differences.best(np.maximum(by_drop, style[differences.side, word]), at(odds, word[one], word[other]))


def _unexplained(run: Run, differences: Differences) -> Floats:
    """The encoder's weight of each differing word, as far as the other label has no similar one."""
    words, (one, other) = run.encoder.words, (differences.word[each] for each in differences.swaps)
    cosine = np.maximum(row_dots(unit(words.values), one, other), row_dots(words.start, one, other))
    explained = differences.best(np.zeros(len(differences.word)), np.minimum(cosine / _COSINE_OF_SYNONYMS, 1))
    weight = lengths(words.values)
    unexplained: Floats = (1 - explained) * weight[differences.word] * len(weight) / max(weight.sum(), 1e-9)
    return unexplained


def _is_inverse(run: Run, pairs: Pairs, closest: Comparison) -> Mask:
    """Whether each pair is of properties with the same words that run opposite ways: "has part" and "part of"."""
    labels, found = run.text.lexicon.labels, run.task.entities.is_property[pairs.source]
    for place in np.flatnonzero(found):
        rows = closest.left[place], closest.right[place]
        one, other = ({*labels.texts[labels.text[row]].split(), "by", "of"} for row in rows)
        found[place] = one == other and len({is_backwards(labels.written[row].text) for row in rows}) > 1
    return found


def _winning_edit(run: Run, pairs: Pairs, edit: Ints) -> Floats:
    """The log-odds that other pairs with the same difference in words are their entities' first choice.

    Where one ontology writes "X structure" for the other's "X", such pairs seldom meet a better one.
    Pairs that differ by "left" nearly always do.
    """
    similarity, accepted, refused = pairs["similarity"], run.task.known.accepts(pairs), run.task.known.rules_out(pairs)
    rival = pairs.rivals(similarity, 0)[0]
    wins = np.where(accepted, _VOTES_OF_A_DECISION, (similarity >= rival) & ~refused)
    loses = np.where(refused, _VOTES_OF_A_DECISION, (similarity < rival - _WIDEST_TIE) & ~accepted)
    kind = np.unique(edit, return_inverse=True)[1]
    odds = (np.bincount(kind, wins)[kind] - wins + _PSEUDO_COUNT_OF_WINS) / (np.bincount(kind, loses)[kind] - loses + 1)
    return np.where(edit == 0, 0, np.log(odds))


def _decided_edit(run: Run, pairs: Pairs, edit: Ints) -> dict[str, Floats]:
    """The score `decided_edit`: how much more than usual the user accepted other pairs with the same difference."""
    if not len(run.task.known.refused):
        return {}
    verdict = 1.0 * run.task.known.accepts(pairs) - run.task.known.rules_out(pairs)
    decided, kind = np.abs(verdict), np.unique(edit, return_inverse=True)[1]
    balance, votes = (np.bincount(kind, x)[kind] - x for x in (verdict - run.task.known.approval * decided, decided))
    return {"decided_edit": np.where(edit == 0, 0, balance / (votes + 1))}
