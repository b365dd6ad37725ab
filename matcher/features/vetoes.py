"""Vetoes: signs that two entities differ however alike their labels are. They need no rival and no training."""

import numpy as np

from matcher.encoder.model import Comparison
from matcher.features.differences import Differences
from matcher.features.spelling import spelling_clash
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Ints, Mask, at, entries, sparse_dots
from matcher.text.lexicon import Lexicon
from matcher.text.words import NEGATIONS

VETOES = ("negation", "opposite", "acronym_only", "tag_clash", "spelling_clash")
COSINE_OF_THE_SAME_STEMS = 0.9999
"""Above this cosine, two labels have the same stems."""
# A tag is one input's habit if it is on this many of its names, and on none of the other's.
_LEAST_USES_OF_A_HABIT = 3


def vetoes(run: Run, pairs: Pairs, closest: Comparison, differences: Differences, shares: Mask) -> dict[str, Floats]:
    """The score of each of the `VETOES`, as 0 or 1.

    `differences` are those of each pair's closest labels, and `shares` says whether it has any label in common.
    """
    lexicon = run.text.lexicon
    negation = _negation(lexicon, differences, lexicon.bag[closest.left], lexicon.bag[closest.right])
    opposite = _opposite(lexicon, differences)

    # The preferred labels are checked too, or a loose synonym that both have would join "X type 2" and "X type 3".
    # One thing is often numbered in two ways, though, so a word counts only if no label of the other entity has it.
    by_synonym = np.flatnonzero((closest.left != closest.left_name) | (closest.right != closest.right_name))
    left, right = lexicon.bag[closest.left_name[by_synonym]], lexicon.bag[closest.right_name[by_synonym]]
    names = Differences.of(
        lexicon.bag_words[left] > lexicon.entity_words[pairs.target[by_synonym]],
        lexicon.bag_words[right] > lexicon.entity_words[pairs.source[by_synonym]],
    )
    opposite[by_synonym] |= _opposite(lexicon, names, sparse_dots(lexicon.bag_words, left, right) > 0)
    negation[by_synonym] |= _negates_a_word(lexicon, names, left, right)

    clashes = _tag_clash(run, pairs, closest), spelling_clash(run, pairs, shares)
    found = (negation, opposite, _acronym_only(lexicon, closest), *clashes)
    return {name: mask.astype(np.float64) for name, mask in zip(VETOES, found, strict=True)}


def is_vetoed(pairs: Pairs) -> Mask:
    """Whether any veto applies to each pair: one of the `VETOES` or, for properties, `inverse`."""
    found: Mask = np.any([pairs[name] for name in VETOES], axis=0) | (pairs.scores.get("inverse", 0) == 1)
    return found


def _negation(lexicon: Lexicon, differences: Differences, left: Ints, right: Ints) -> Mask:
    """Whether only one of the two labels has a negation, or one negates a word of the other."""
    is_negation = np.array([word in NEGATIONS for word in lexicon.words], bool)
    one_sided: Mask = (differences.left @ is_negation > 0) != (differences.right @ is_negation > 0)
    return one_sided | _negates_a_word(lexicon, differences, left, right)


def _negates_a_word(lexicon: Lexicon, differences: Differences, left: Ints, right: Ints) -> Mask:
    """Whether one label has "non-X" where the other has "X", even if both have a "non" somewhere."""
    found = np.zeros(len(left), bool)
    for side, other in ((differences.left, right), (differences.right, left)):
        pair, word = entries(side)
        pair, word = pair[lexicon.negated[word] >= 0], word[lexicon.negated[word] >= 0]
        found[pair[at(lexicon.bag_words, other[pair], lexicon.negated[word]) > 0]] = True
    return found


def _opposite(lexicon: Lexicon, differences: Differences, alike: Mask | bool = True) -> Mask:
    """Whether one label has a word where the other has its opposite.

    In the pairs that are `alike`, two members of one series, such as "2" and "3", count as opposites too.
    """
    one, other = differences.swapped_words
    pair, count = entries(differences.left)[0][differences.swaps[0]], differences.left.shape[0]
    in_series = (lexicon.series[one] > 0) & (lexicon.series[one] == lexicon.series[other])
    opposed = np.bincount(pair, at(lexicon.opposites, one, other), count) > 0
    found: Mask = opposed | ((np.bincount(pair, in_series, count) > 0) & alike)
    return found


def _acronym_only(lexicon: Lexicon, closest: Comparison) -> Mask:
    """Whether the closest labels are acronyms that stand for different things in the two entities."""
    left, right = lexicon.acronyms.is_acronym[closest.left], lexicon.acronyms.is_acronym[closest.right]
    found: Mask = (left & right) | ((left | right) & (lexicon.bag[closest.left] == lexicon.bag[closest.right]))
    rows = zip(closest.left[found].tolist(), closest.right[found].tolist(), strict=True)
    found[found] = [lexicon.acronyms.stand_for_different_things(*both) for both in rows]
    return found


def _tag_clash(run: Run, pairs: Pairs, closest: Comparison) -> Mask:
    """Whether the names agree only without their tags, and either the tags differ or a rival's name is exact.

    A tag is a qualifier such as the "(animal)" of "mole (animal)".
    """
    lexicon = run.text.lexicon
    left, right = lexicon.dropped_tag[closest.left_name], lexicon.dropped_tag[closest.right_name]
    same = closest.name_cosine > COSINE_OF_THE_SAME_STEMS
    exact, has_exact = same & (left == right), np.zeros(len(run.task.entities), bool)
    has_exact[pairs.source[exact]] = has_exact[pairs.target[exact]] = True
    # Where one ontology often writes "(disorder)" and the other "(disease)", and never the reverse, that is style.
    owner = lexicon.labels.owner
    ours, theirs = (lexicon.dropped_tag[(owner >= side.start) & (owner < side.stop)] for side in run.task.sides)
    is_style = _is_habit(left, ours, theirs) & _is_habit(right, theirs, ours)
    differ = (left * right > 0) & ~is_style
    found: Mask = same & ~exact & (differ | has_exact[pairs.source] | has_exact[pairs.target])
    return found


def _is_habit(tags: Ints, own: Ints, other: Ints) -> Mask:
    used, count = np.unique(own[own != 0], return_counts=True)
    return np.isin(tags, np.setdiff1d(used[count >= _LEAST_USES_OF_A_HABIT], other[other != 0]))
