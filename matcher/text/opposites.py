"""Words that English uses to tell two things apart, however alike the rest of their names."""

from bisect import bisect_left
from collections.abc import Iterable
from itertools import permutations

from matcher.text.words import stem

# Within a set, words of different alternatives exclude each other. A slash joins words that may mean the same.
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
_NEGATING = ("un", "in", "im", "ir", "a", "an", "ab", "anti")
# A shorter rest is too often chance, as in "anion" and "abode".
_SHORTEST_REST = 4
_ROOT, _MOST_KIN = 5, 16


def _exclusive(sets: str) -> list[tuple[str, str]]:
    return [
        (a, b)
        for each in sets.split(",")
        for one, other in permutations(each.split(), 2)
        for a in one.split("/")
        for b in other.split("/")
    ]


OPPOSITE_WORDS = _exclusive(_WORDS)
_OPPOSED = frozenset((stem(a), stem(b)) for a, b in OPPOSITE_WORDS + _exclusive(_SYMBOLS))
POLAR = frozenset(one for one, _ in _OPPOSED)
"""The stems that have an opposite by themselves, as "left" has."""


def opposites(stems: list[str], known: Iterable[tuple[str, str]]) -> list[tuple[int, int]]:
    """Among sorted stems, the places of those that exclude each other or are known to, in both orders."""
    place = {word: i for i, word in enumerate(stems)}

    def beginning(start: str) -> list[str]:
        return stems[bisect_left(stems, start) : bisect_left(stems, start + "\U0010ffff")]

    def rests(prefix: str) -> list[str]:
        return [word[len(prefix) :] for word in beginning(prefix) if len(word) >= len(prefix) + _SHORTEST_REST]

    found = [*known, *_OPPOSED, *((prefix + rest, rest) for prefix in _NEGATING for rest in rests(prefix))]
    for one, other in _exclusive(_PREFIXES):
        found.append((stem(one), stem(other)))
        for rest in rests(one):
            # "Hypertensive" is also against "hypotension", and against "hypo" where that stands as a word.
            kin = beginning(other + rest[:_ROOT])[:_MOST_KIN] if len(rest) >= _ROOT else []
            found += [(one + rest, word) for word in (other + rest, *kin, *[stem(other)] * (rest in place))]
    return [(place[x], place[y]) for a, b in found if a in place and b in place for x, y in ((a, b), (b, a))]
