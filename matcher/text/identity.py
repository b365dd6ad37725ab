"""Whether two labels that have the same words are the same name. Their order and their case can still differ."""

import re
from collections import Counter
from enum import IntEnum
from itertools import accumulate, combinations, pairwise

from matcher.text.numbers import UNITS
from matcher.text.words import FILLERS, LINKS, series

_SYMBOL = re.compile(r"(?<![^\W\d_])[A-Za-z]{2}(?![^\W\d_])")
_LONG_WORD = re.compile(r"[^\W\d_]{4}")
_CHAIN = re.compile(r"\b[^\W_]+(?:[-/:,][^\W_]+)+")
_JOINT = re.compile(r"[-/:,]")
_CONJUNCTIONS = frozenset({"and", "or"})
_NO_SYMBOL = re.compile("i[a-ivx]|[vx]i|of|or|in|to|on|at|by")
_LONGEST_LABEL_REORDERED = 40


class Identity(IntEnum):
    """How far two labels are one name."""

    CLASH = -1
    """The same words, in an order or a case that gives them another meaning."""
    NONE = 0
    NORMAL = 1
    """The same after changes that cannot alter meaning."""
    LITERAL = 2
    """The same but for case and white space."""


def identity(written: tuple[str, str], spelled: tuple[list[str], list[str]]) -> Identity:
    """Compare two labels that have the same words, given as they are written and as lists of base forms."""
    one, other = (text.replace("_", " ") for text in written)
    if one != other and _differ_in_a_symbol(one, other):
        return Identity.CLASH
    if one.lower().split() == other.lower().split():
        return Identity.LITERAL
    left, right = map(_uninverted, spelled)
    if left == right or spelled[0] == spelled[1]:
        return Identity.NORMAL
    chains = _chains(one), _chains(other)
    if any(chains[1].get(parts, order) != order for parts, order in chains[0].items()):
        return Identity.CLASH
    if Counter(left) != Counter(right) or len(left) > _LONGEST_LABEL_REORDERED:
        repeated = (Counter(left) - Counter(right)) + (Counter(right) - Counter(left))
        is_counted = any(series(word) or any(word in parts for each in chains for parts in each) for word in repeated)
        return Identity.CLASH if is_counted else Identity.NONE
    ours, theirs = ([word for word in each if word not in FILLERS] for each in spelled)
    if ours == theirs:
        return Identity.NORMAL
    # A comma may invert only part of a label, so with one an exchange must also show in the order as written.
    is_exchanged = _has_an_exchange(left, right) and (
        "," not in spelled[0] + spelled[1] or _has_an_exchange(ours, theirs)
    )
    if is_exchanged or _moves_a_modifier(*spelled):
        return Identity.CLASH
    is_bare = FILLERS.isdisjoint(spelled[0] + spelled[1]) and "(" not in one + other
    if _roles(left) != _roles(right):  # Where a phrase ends is unclear in "carcinoma in situ of skin".
        return Identity.CLASH if is_bare and LINKS.isdisjoint((left[0], right[0])) else Identity.NONE
    # "Chocolate milk" is not "milk chocolate", though "pain chest" is "chest pain". Only other evidence can tell.
    has_another_head = left[-1] != right[-1] and _CONJUNCTIONS.isdisjoint(left) and not any(map(series, left))
    return Identity.NONE if is_bare and has_another_head else Identity.NORMAL


def _differ_in_a_symbol(one: str, other: str) -> bool:
    """Whether two letters have another case in each label: CO and Co, or mW and MW, but not "5 mg" and "5 MG"."""
    ours, theirs = set(_SYMBOL.findall(one)), set(_SYMBOL.findall(other))
    if ours == theirs or any((text.islower() or text.isupper()) and _LONG_WORD.search(text) for text in (one, other)):
        return False
    # A capital first letter is only style, as in "De Lange", unless the symbol is the whole label.
    changed = [
        a.lower()
        for a in ours - theirs
        for b in theirs - ours
        if a.lower() == b.lower() and (a[1] != b[1] or a[1].isupper() or a == one)
    ]
    is_measure = any(map(str.isdigit, one))
    return any(not _NO_SYMBOL.fullmatch(x) and not (is_measure and x in UNITS and x[1] != "m") for x in changed)


def _uninverted(words: list[str]) -> list[str]:
    """The words with each head last: "fracture of femur" and "fracture, femur" give "femur fracture".

    What follows a preposition stays after it.
    """
    done: list[str] = []
    for inverted in reversed(" ".join(words).split(" , ")):
        start = place = len(done)
        for word in inverted.split():
            if word in FILLERS:
                place = start
            elif word in LINKS:
                done.append(word)
                start = place = len(done)
            else:
                done.insert(place, word)
                place += 1
    return done


def _chains(label: str) -> dict[tuple[str, ...], list[str]]:
    """The parts of each chain such as "Ala-Leu" or "A/B" in their order, by the same parts sorted."""
    return {tuple(sorted(parts)): parts for parts in map(_JOINT.split, _CHAIN.findall(label.lower()))}


def _roles(words: list[str]) -> set[tuple[str, str]]:
    """Each word with the preposition that it stands after, and with "non" if it comes straight after one."""
    after = accumulate(words, lambda link, word: word if word in LINKS else link, initial="")
    return {*zip(list(after)[1:], words, strict=True), *(pair for pair in pairwise(words) if pair[0] == "non")}


def _has_an_exchange(left: list[str], right: list[str]) -> bool:
    """Whether two parts have changed places around a third, as in "DNA-dependent RNA polymerase"."""
    changed = [i for i, (one, other) in enumerate(zip(left, right, strict=True)) if one != other]
    one, other = (each[changed[0] : changed[-1] + 1] for each in (left, right))
    cuts = ((i, j) for i, j in combinations(range(1, len(one)), 2) if _CONJUNCTIONS.isdisjoint(one[i:j]))
    # With a repeated word, two whole phrases that changed places look the same: "CD4+ CD8-" and "CD8- CD4+".
    spans = ((left[i:j], right[i:j]) for i in range(changed[0] + 1) for j in range(changed[-1] + 1, len(left) + 1))
    is_move = (ours[k:] + ours[:k] == theirs for ours, theirs in spans for k in range(1, len(ours)))
    return any(one[j:] + one[i:j] + one[:i] == other for i, j in cuts) and not any(is_move)


def _moves_a_modifier(left: list[str], right: list[str]) -> bool:
    """Whether the same nouns around an "of" are described otherwise: left branch of duct, branch of left duct."""
    ours, theirs = ([part.split() for part in " ".join(each).replace(" ,", "").split(" of ")] for each in (left, right))
    heads = [[part[-1:] for part in each] for each in (ours, theirs)]
    return heads[0] == heads[1] and list(map(sorted, ours)) != list(map(sorted, theirs))
