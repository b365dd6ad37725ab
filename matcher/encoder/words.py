"""From a label to its stems. The rules are those of written English and of numbering, not of any ontology."""

import re
import unicodedata
from functools import lru_cache

_DROPPED = re.compile("['\u2019]s\\b|(?<=\\w)\\(e?s?\\)|[\u0300-\u036f]|(?<=\\d)(?:st|nd|rd|th)\\b")
_WORD = re.compile(
    r"[^\W\d_]+(?:[\u0900-\u0eff\u1000-\u109f\u3099\u309a]+[^\W\d_]*)*"  # Some scripts write vowels as marks.
    r"|\d+|[+<>\u2264\u2265]"
    r"|-(?![\w(\[])(?:(?<=\d-)|(?<=\b\w-))"  # A minus sign, as in "CD4-" and "group A-", but not a hyphen.
)
_GREEK = re.compile("(?<![\u03b1-\u03c9])[\u03b1-\u03c9](?![\u03b1-\u03c9])")
_FILLERS = frozenset({"of", "the"})
NEGATIONS = frozenset({"non", "not", "no", "without"})
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
# A lone "x" is more often a letter than ten.
_ROMAN = "i ii iii iv v vi vii viii ix - xi xii xiii xiv xv xvi xvii xviii xix xx"
_NUMBERS = {word: str(n) for series in (_ORDINALS, _ROMAN) for n, word in enumerate(series.split(), 1)}
_BRITISH = re.compile(r"[ao](?=e\w\w)|(?<=\w\wo)u(?=r)")
_ENDING = re.compile(r"(?<=\w{4})(?:ae|as|us|um|es|is|[aeiy])$|(?<=\w\w[^su])s$")


def words(label: str) -> list[str]:
    """The label's words and numbers, without case, accents, punctuation or possessives."""
    if not label.isascii():
        label = _GREEK.sub(_letter_name, unicodedata.normalize("NFKD", label).casefold())
    found = _WORD.findall(_DROPPED.sub("", label.lower().replace("_", " ")))
    return [word for word in found if word not in _FILLERS] or found


def _letter_name(letter: re.Match[str]) -> str:
    return f" {unicodedata.name(letter[0]).split()[-1].replace('LAMDA', 'LAMBDA')} "


@lru_cache(maxsize=1 << 18)
def stem(word: str) -> str:
    """One form for singular and plural, for British and American spelling, and for each way to write a number."""
    if word.isdigit():
        return word.lstrip("0") or "0"
    return _NUMBERS.get(word) or _ENDING.sub("", _BRITISH.sub("", word[:-3] + "y" if word.endswith("ies") else word))


def stems(label: str) -> str:
    """The stems, with a marker wherever their order carries the meaning.

    "Phalanx 1 of digit 2" is not "phalanx 2 of digit 1", and "left to right" is not "right to left".
    """
    found = list(map(stem, words(label)))
    numbers = [word for word in found if word.isdigit()]
    if len(numbers) > 1:
        found.append(f"{numbers[0]}:{numbers[1]}")
    elif " to " in label or "-to-" in label:
        found += [
            f"{a}:{b}" for a, word, b in zip(found, found[1:], found[2:], strict=False) if word == "to" and a != "due"
        ]
    return " ".join(found)


def is_ordinal(stem: str) -> bool:
    """Numbers, single letters, signs and markers of order, which tell the members of a series apart."""
    return len(stem) == 1 or stem.isdigit() or ":" in stem
