"""From a label to its words. The rules are those of written English and of numbering, not of any ontology."""

import re
import unicodedata

from matcher.text.numbers import NUMBER, NUMERAL_BEFORE_A_LETTER, with_numbers_read

FILLERS = frozenset({"of", ","})
"""These show how a label is built, and say nothing themselves."""
SIGNS = frozenset({"non", "not", "no", "without", "negative", "#", "<", ">", "≤", "≥"})
"""A label that has one of these never means the same as one that differs from it only by having none."""
SERIES_OF_SIGNS = 3
LINKS = frozenset(
    "to with without in on at by from for than via after before during into versus vs per excluding except".split()  # noqa: SIM905
)
"""The prepositions, but for "of". What stands after one has another role than what stands before."""

_IGNORED_MARKS = re.compile("['\u2019\u02bc`]s\\b|(?<=\\w)\\(e?s?\\)|[\u0300-\u036f\u00ad]|(?<=\\d)(?:st|nd|rd|th)\\b")
# A prime belongs to what it follows, as in "5'-end". That of "d' Acosta" is none.
_PRIME = r"(?:(?:(?<=\d)'+(?![^\W\d_])|(?<=\b\w)(?<!^[dl])'+(?!\w)))?"
_WORD = re.compile(
    r"non(?=[a-z]{4})|w/o?(?!\w)"
    rf"|[^\W\d_]+(?:[\u0900-\u0eff\u1000-\u109f\u3099\u309a]+[^\W\d_]*)*{_PRIME}"  # Some scripts write vowels as marks.
    rf"|(?:{NUMBER}){_PRIME}|[<>]=?|[+%\u2264\u2265]|(?<=[a-z])#|,(?= )|/(?=[mdu]?l\b)"
    # A minus sign, as in "CD4-", "(-)", "group A-" and "ER- tumour", but not a hyphen, even in "pre- and postnatal".
    r"|-(?![\w(\[])(?:(?<=[\d(]-)|(?<=\b\w-)"
    r"|(?:(?<=\b\w\w-)|(?<=\b\w{3}-)|(?<=\b\w{4}-))(?![,-]| (?:and|or|to|und|oder|et|ou)\b))"
)
_SPELLED_OUT = {"w/": "with", "w/o": "without", "+": "positive", "-": "negative", "<=": "≤", ">=": "≥", "%": "percent"}
_QUOTED = re.compile(r"(?<![^\s(\[])'([^']+)'(?!\w)")
_CAMEL_CASE = re.compile("(?<=[a-z]{2})(?=[A-Z][a-z]{2})")
_MICRO = re.compile("\u03bc(?=(?:[glm]|mol)\\b)")
_GREEK = re.compile("-?(?<![\u03b1-\u03c9])([\u03b1-\u03c9]{1,2})(?![\u03b1-\u03c9])")
# Letters and signs that Unicode does not decompose.
_PLAIN_LETTERS = str.maketrans({"æ": "ae", "œ": "oe"}) | str.maketrans("øłđ\u0131\u2212\u2032\u2018\u2019", "oldi-'''")


def words(label: str) -> list[str]:
    """The label's words, numbers, signs and `FILLERS`, without case, accents, articles or possessives."""
    if not label.isascii():
        label = unicodedata.normalize("NFKD", label.replace("\u00b4", "'"))
    if " " not in label:
        label = _CAMEL_CASE.sub(" ", label)
    if "I" in label:
        label = NUMERAL_BEFORE_A_LETTER.sub(r"\1 ", label)
    if not label.isascii():
        label = _GREEK.sub(_letter_names, _MICRO.sub("u", label.casefold()).translate(_PLAIN_LETTERS))
    label = label.lower().replace("_", " ").replace("with or without", "optionally with")  # That negates nothing.
    if "'" in label:
        label = _QUOTED.sub(r"\1", label)
    # Most labels are only words, and splitting is several times quicker than the patterns.
    if label.replace(" ", "").isalpha() and label.isascii() and "non" not in label:
        found = label.split()
    else:
        found = [_SPELLED_OUT.get(word, word) for word in _WORD.findall(_IGNORED_MARKS.sub("", label))]
    found = with_numbers_read(found)
    return [word for word in found if word != "the"] or found if "the" in found else found


def _letter_names(letters: re.Match[str]) -> str:
    """Spell out Greek letters, as "alpha"."""
    return "".join(f" {unicodedata.name(each).split()[-1].replace('LAMDA', 'LAMBDA')} " for each in letters[1])


def series(word: str) -> int:
    """The kind of numbering that a word is: 1 for numbers and quantities, 2 for letters, 3 for `SIGNS`, or 0.

    Two different words of one kind never mean the same.
    """
    if word in SIGNS:
        return SERIES_OF_SIGNS
    if word.lstrip("-")[:1].isdigit():
        return 1
    return 2 * (len(word.rstrip("'")) == 1 and word.isascii())  # In some scripts one character is a whole word.
