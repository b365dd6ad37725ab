"""Words that English uses to tell two things apart, however alike the base of their names."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import permutations

from matcher.text.words import stem

# Commas separate sets. The words of a set exclude each other, except that a slash joins words that may mean the same.
_WORDS = (
    "left right bilateral, upper/superior lower/inferior, anterior/front posterior/back, dorsal ventral,"
    " medial lateral, proximal distal, inner/internal outer/external, superficial deep, ascending descending,"
    " afferent efferent, major/greater minor/lesser, large small, long short, high low, early late, acute chronic,"
    " benign malignant, primary secondary tertiary, dominant recessive, positive negative, male female,"
    " maternal paternal, congenital acquired, increased decreased, open closed, partial complete"
)
_SYMBOLS = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu, +/positive -/negative"
_PREFIXES = (
    "hyper hypo, pre/ante post, intra extra inter, endo exo/ecto, supra infra/sub, micro macro, brady tachy, ab ad,"
    " homo hetero, uni/mono bi/di tri poly/multi, over under, up down, antero postero, dextro levo"
)
_NEGATING_PREFIXES = ("un", "in", "im", "ir", "a", "an", "ab", "anti")
# The base is what follows a prefix. With a shorter one, the prefix is too often chance: "anion", "abode".
_SHORTEST_BASE = 4
_ROOT_LENGTH = 5
_MOST_DERIVED_FORMS = 16


def _opposite_pairs(sets: str) -> list[tuple[str, str]]:
    """Every pair of words that one of the tables above opposes, in both orders."""
    alternatives = (pair for each in sets.split(",") for pair in permutations(each.split(), 2))
    return [(a, b) for one, other in alternatives for a in one.split("/") for b in other.split("/")]


OPPOSITE_WORDS = _opposite_pairs(_WORDS)
_OPPOSED = frozenset((stem(a), stem(b)) for a, b in OPPOSITE_WORDS + _opposite_pairs(_SYMBOLS))
POLAR = frozenset(one for one, _ in _OPPOSED)
"""The stems that have an opposite by themselves, as "left" has."""


def opposites(stems: list[str], known: Iterable[tuple[str, str]]) -> list[tuple[int, int]]:
    """The pairs of indices of stems that exclude each other, in both orders. `stems` must be sorted.

    They come from the tables above and from the `known` pairs.
    """
    place = {word: i for i, word in enumerate(stems)}

    def starting_with(start: str) -> list[str]:
        return stems[bisect_left(stems, start) : bisect_left(stems, start + "\U0010ffff")]

    def bases(prefix: str) -> list[str]:
        return [word[len(prefix) :] for word in starting_with(prefix) if len(word) >= len(prefix) + _SHORTEST_BASE]

    found = [*known, *_OPPOSED, *((prefix + base, base) for prefix in _NEGATING_PREFIXES for base in bases(prefix))]
    for one, other in _opposite_pairs(_PREFIXES):
        found.append((stem(one), stem(other)))
        for base in bases(one):
            # "Hypertensive" is also against "hypotension", and against "hypo" where that stands as a word.
            kin = starting_with(other + base[:_ROOT_LENGTH])[:_MOST_DERIVED_FORMS] if len(base) >= _ROOT_LENGTH else []
            found += [(one + base, word) for word in (other + base, *kin, *[stem(other)] * (base in place))]
    return [(place[x], place[y]) for a, b in found if a in place and b in place for x, y in ((a, b), (b, a))]
