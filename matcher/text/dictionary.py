"""The base form of each word: its singular, in American spelling."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

_PLURAL = re.compile(r"(?<=\w\w[^siu])s$|(?<=\w\wa)e$")
_LONG_PLURAL = re.compile(r"(?:(?<=ss)|(?<=sh)|(?<=x)|(?<=tch))es$")
_BRITISH = re.compile(r"[ao](?=e\w\w\w)|(?<=\w\wo)u(?=r)|(?<=rrh)o(?=e)|(?<=pn)o(?=e)")
_ISE = re.compile(r"(?<=\w\w\w[iy])s(?=e[dr]?$|ing$|ation)")
_WITH_AN_UMLAUT = re.compile(r"\b[^\W_]*?[äöü][^\W_]*")
_WITHOUT_DOTS = str.maketrans("äöü", "aou")
_WITH_E = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})


class Dictionary(NamedTuple):
    """What is known of single words. `synomap learn` makes it, and stores it with the relation model."""

    irregular: Mapping[str, str] = {}
    """The base form of each known word for which `regular_form` is wrong: "testes" is "testis", and "lens" itself."""
    categories: frozenset[str] = frozenset()
    """The names of very general concepts, such as "disorder"."""
    opposites: Sequence[tuple[str, str]] = ()
    opposite_prefixes: Sequence[tuple[str, str]] = ()
    """Such as "hyper" and "hypo". The second may be empty, as it is for "un"."""

    def base_form(self, word: str) -> str:
        return self.irregular.get(word) or regular_form(word)

    def base_forms(self, words: Iterable[str], labels: Iterable[str]) -> dict[str, str]:
        """The base form of each of the labels' words. "Loefgren" gets that of "Löfgren", if a label has that."""
        accented = _WITH_AN_UMLAUT.findall(" ".join(label for label in labels if not label.isascii()).lower())
        plain = {word.translate(_WITH_E): word.translate(_WITHOUT_DOTS) for word in accented}
        return {word: self.base_form(plain.get(word, word)) for word in words}


def regular_form(word: str) -> str:
    """The base form of a word that the dictionary lacks, which is taken to be regular."""
    if word.endswith(("s", "ae")):
        is_plural_of_y = word.endswith("ies") and len(word) > len("pies")
        word = word[:-3] + "y" if is_plural_of_y else _PLURAL.sub("", _LONG_PLURAL.sub("\0", word)).rstrip("\0")
    return _ISE.sub("z", _BRITISH.sub("", word)).replace("sulph", "sulf")
