"""From a label to its stems. The rules are those of written English and of numbering, not of any ontology."""

import re
import unicodedata
from functools import lru_cache

_DROPPED = re.compile("['\u2019]s\\b|(?<=\\w)\\(e?s?\\)|[\u0300-\u036f]|(?<=\\d)(?:st|nd|rd|th)\\b")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_GREEK = re.compile("(?<![\u03b1-\u03c9])[\u03b1-\u03c9](?![\u03b1-\u03c9])")
_FILLERS = frozenset({"of", "the"})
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
    """The stems, and the order of the first two numbers: "phalanx 1 of digit 2" is not "phalanx 2 of digit 1"."""
    found = list(map(stem, words(label)))
    numbers = [word for word in found if word.isdigit()]
    return " ".join([*found, f"{numbers[0]}-{numbers[1]}"] if len(numbers) > 1 else found)
