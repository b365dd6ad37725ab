"""Reading numbers, so that one value is one word however it is written: "II" is "2", and "500 mg" is "0.5 g"."""

import re
from decimal import Decimal

NUMBER = (
    r"(?:(?<![^\s(\[=<>\u2264\u2265])-)?"  # A minus sign stands apart from the word before it.
    r"(?:(?<![\d,])[1-9]\d{0,2}(?:,\d{3})+(?![\d,-])|(?<![\d,])\d+,\d+(?= ?(?:%|[mcku]{0,2}[gl]\b))"
    r"|\d+(?:\.\d+)*|(?<![\w.)])\.\d+)"
)
"""The pattern of a number in a label of lower case. It may have commas for thousands, or one for decimals."""
NUMERAL_BEFORE_A_LETTER = re.compile(
    r"(?<![^\W_])(V?III?(?=[A-H])|IV(?=[AB])|(?:V?I{1,3}|I[VX])(?=[a-e]))(?=.(?![^\W\d_]))"
)
"""Finds the "II" of "IIa". "Via" and "IVC" are numbers only after a word such as "type", and so is "X"."""
_ORDINALS = "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth"
_CARDINALS = "one two three four five six seven eight nine ten eleven twelve"
_ROMAN = "i ii iii iv v vi vii viii ix 10 xi xii xiii xiv xv xvi xvii xviii xix xx xxi xxii xxiii xxiv xxv"
_NUMERALS = {word: str(n) for series in (_ORDINALS, _CARDINALS, _ROMAN) for n, word in enumerate(series.split(), 1)}
_LETTERED_NUMERAL = re.compile(r"(x?v?iii?|x?i[vx]|x?v?i|x?v)([a-hj-u])")
_WORDS_BEFORE_A_NUMBER = frozenset({"type", "subtype", "stage", "grade", "class", "phase", "factor"})
_THOUSANDS = re.compile(r"(?<=[1-9\d])(?<!^0),(?=\d{3}(?!\d))")
_DECIMAL = re.compile(r"-?\d{0,20}\.?\d{1,20}")
_PREFIXES = {
    "k kilo": 3,
    " ": 0,
    "d deci": -1,
    "c centi": -2,
    "m milli": -3,
    "u micro": -6,
    "n nano": -9,
    "p pico": -12,
}
_NAMES_OF_UNITS = {"g": ("gram", "gramme"), "l": ("liter", "litre"), "m": ("meter", "metre"), "mol": ("mole",)}
UNITS = {"mcg": ("g", -6)} | {
    written: (unit, power)
    for prefix, power in _PREFIXES.items()
    for unit, names in _NAMES_OF_UNITS.items()
    for short, long in [prefix.split(" ")]
    for written in (short + unit, *(long + name + end for name in names for end in ("", "s")))
}
"""Each way to write a metric unit, with its base unit and its power of ten."""
_NOTABLE = frozenset(_NUMERALS) | _WORDS_BEFORE_A_NUMBER


def with_numbers_read(words: list[str]) -> list[str]:
    """The words with each number in digits, and joined to its unit if it has one."""
    if _NOTABLE.isdisjoint(words) and "".join(words).isalpha():
        return words
    read = [""]
    for word in words:
        if read[-1] in _WORDS_BEFORE_A_NUMBER and word not in ("in", "is"):
            if parts := _LETTERED_NUMERAL.fullmatch(word):
                read.append(_NUMERALS[parts[1]])
            word = parts[2] if parts else "10" if word == "x" else word
        if word in UNITS and (read[-1] == "/" or _DECIMAL.fullmatch(read[-1])):
            unit, power = UNITS[word]
            read[-1] = f"{Decimal(read[-1].replace('/', '1')).scaleb(power).normalize():f}{unit}"
        else:
            read.append(_NUMERALS.get(word, word) if word.isalpha() else _plain(word))
    return read[1:]


def _plain(number: str) -> str:
    """The number without commas or needless zeros. Those of "1.10" stay, as it may be the tenth part of a first."""
    if number.isdigit():
        return number.lstrip("0") or "0"
    if "," in number[1:]:
        number = _THOUSANDS.sub("", number).replace(",", ".")
    is_measure = _DECIMAL.fullmatch(number) and (number.lstrip("-0").startswith(".") or number.rstrip("0")[-1] == ".")
    return f"{Decimal(number).normalize():f}" if is_measure else number
