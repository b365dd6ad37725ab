"""From a label to its stems. The rules are those of written English and of numbering, not of any ontology."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import pairwise

_IGNORED_MARKS = re.compile("['\u2019\u02bc`]s\\b|(?<=\\w)\\(e?s?\\)|[\u0300-\u036f\u00ad]|(?<=\\d)(?:st|nd|rd|th)\\b")
_WORD = re.compile(
    r"non(?=[a-z]{4})"
    r"|[^\W\d_]+(?:[\u0900-\u0eff\u1000-\u109f\u3099\u309a]+[^\W\d_]*)*"  # Some scripts write vowels as marks.
    r"|\d+|[+<>\u2264\u2265]"
    r"|'(?:(?<=[\d']')(?![^\W\d_])|(?<=\b\w')(?<!^[dl]')(?!\w))"  # A prime, as in "5'-end", but not in "d' Acosta".
    # A minus sign, as in "CD4-", "(-)", "group A-" and "ER- tumour", but not a hyphen, even in "pre- and postnatal".
    r"|-(?![\w(\[])(?:(?<=[\d(]-)|(?<=\b\w-)"
    r"|(?:(?<=\b\w\w-)|(?<=\b\w{3}-)|(?<=\b\w{4}-))(?![,-]| (?:and|or|to|und|oder|et|ou)\b))"
)
_QUOTED = re.compile(r"(?<![^\s(\[])'([^']+)'(?!\w)")
_GREEK = re.compile("-?(?<![\u03b1-\u03c9])([\u03b1-\u03c9]{1,2})(?![\u03b1-\u03c9])")
# Letters and signs that Unicode does not decompose.
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe"}) | str.maketrans("øłđ\u0131\u2212\u2032\u2018\u2019", "oldi-'''")
_STOP_WORDS = frozenset({"of", "the"})
NEGATIONS = frozenset({"non", "not", "no", "without"})
NEGATED = "non:"
"""Starts the marker that says which word a "non" belongs to."""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve"
# A lone "x" is more often a letter than ten.
_ROMAN = "i ii iii iv v vi vii viii ix - xi xii xiii xiv xv xvi xvii xviii xix xx xxi xxii xxiii xxiv xxv"
_NUMBERS = {
    word: str(n)
    for series in (_ORDINALS, _CARDINALS, _ROMAN)
    for n, word in enumerate(series.split(), 1)
    if word != "-"
}
# "IIa" is "2a". "Via" and "IVC" are numbers only after a word such as "type", and so is "X".
_NUMERAL_BEFORE_A_LETTER = re.compile(
    r"(?<![^\W_])(V?III?(?=[A-H])|IV(?=[AB])|(?:V?I{1,3}|I[VX])(?=[a-e]))(?=.(?![^\W\d_]))"
)
_LETTERED_NUMERAL = re.compile(r"(x?v?iii?|x?i[vx]|x?v?i|x?v)([a-hj-u])")
_WORDS_BEFORE_A_NUMBER = frozenset({"type", "subtype", "stage", "grade", "class", "phase", "factor"})
_BRITISH = re.compile(r"[ao](?=e\w\w)|(?<=\w\wo)u(?=r)|(?<=rrh)o(?=e)|(?<=pn)o(?=e)")
_ENDING = re.compile(r"(?<=\w{4})(?:ae|as|us|um|es|is|ys|[aeiy])$|(?<=\w\w[^su])s$")


def words(label: str) -> list[str]:
    """The label's words and numbers, without case, accents, punctuation or possessives."""
    if not label.isascii():
        label = unicodedata.normalize("NFKD", label.replace("\u00b4", "'"))
    if "I" in label:
        label = _NUMERAL_BEFORE_A_LETTER.sub(r"\1 ", label)
    if not label.isascii():
        label = _GREEK.sub(_letter_names, label.casefold().translate(_PLAIN_LETTERS))
    label = label.lower().replace("_", " ")
    if "'" in label:
        label = _QUOTED.sub(r"\1", label)
    # Most labels are only words, and splitting is several times quicker than the patterns.
    is_plain = label.replace(" ", "").isalpha() and label.isascii() and "non" not in label
    found = label.split() if is_plain else _WORD.findall(_IGNORED_MARKS.sub("", label))
    if not _WORDS_BEFORE_A_NUMBER.isdisjoint(found):
        found = [part for before, word in pairwise(["", *found]) for part in _numeral(before, word)]
    return found if _STOP_WORDS.isdisjoint(found) else [word for word in found if word not in _STOP_WORDS] or found


def _letter_names(letters: re.Match[str]) -> str:
    """Spell out Greek letters, as "alpha"."""
    return "".join(f" {unicodedata.name(each).split()[-1].replace('LAMDA', 'LAMBDA')} " for each in letters[1])


def _numeral(before: str, word: str) -> tuple[str, ...]:
    """Read a word that follows one such as "type" as a Roman numeral: "via" gives "vi" and "a", and "x" gives "10"."""
    if before not in _WORDS_BEFORE_A_NUMBER or word in ("in", "is"):
        return (word,)
    parts = _LETTERED_NUMERAL.fullmatch(word)
    return parts.groups() if parts else ("10" if word == "x" else word,)


@lru_cache(maxsize=1 << 18)
def stem(word: str) -> str:
    """The word without its ending, so that a regular singular and plural agree.

    It also makes "ae", "oe" and "our" American, and writes every number in digits.
    """
    if word.isdigit():
        return word.lstrip("0") or "0"
    return _NUMBERS.get(word) or _ENDING.sub("", _BRITISH.sub("", word[:-3] + "y" if word.endswith("ies") else word))


def stems(label: Iterable[str], stem_of: Callable[[str], str]) -> str:
    """The stems of a label's words, with a marker wherever their order carries the meaning.

    "Phalanx 1 of digit 2" is not "phalanx 2 of digit 1", and "left to right" is not "right to left". Nor is
    "Gly-Gly" "Gly".
    """
    found = list(map(stem_of, label))
    text = " ".join(found)
    if len(set(found)) < len(found):
        text += "".join(f" {word}:{word}" for before, word in pairwise(found) if before == word and word.isalpha())
    if text.replace(" ", "").isalpha() and "non " not in text and " to " not in text:
        return text
    found = text.split()
    if "non" in found:
        text += "".join(f" {NEGATED}{word}" for before, word in pairwise(found) if before == "non")
    numbers = [word for word in found if word.isdigit() or word == "'"]
    if len(numbers) - numbers.count("'") > 1:
        return f"{text} {':'.join(numbers)}"
    if "to" in found:
        triples = zip(found, found[1:], found[2:], strict=False)
        return " ".join([text, *(f"{a}:{b}" for a, word, b in triples if word == "to" and a != "due")])
    return text


def is_ordinal(stem: str) -> bool:
    """Whether a stem is a number, a single letter, a sign or a marker of order.

    These tell the members of a series apart.
    """
    return len(stem) == 1 or stem.isdigit() or ":" in stem


def series(stem: str) -> int:
    """The kind of numbering that a stem is: 1 for numbers, 2 for letters and signs, 3 for markers of order, or 0.

    Two different stems of one kind never mean the same.
    """
    if stem.isdigit():
        return 1
    if len(stem) == 1:
        return 2 if stem.isascii() or not stem.isalpha() else 0  # In some scripts one character is a whole word.
    return 3 if ":" in stem and not stem.startswith(NEGATED) else 0
