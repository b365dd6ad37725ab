"""Irregular plurals, British spellings and hyphenated forms, which share a stem if the inputs have both forms."""

import re
from collections import defaultdict
from collections.abc import Set
from functools import reduce
from itertools import permutations

from matcher.text.words import stem


def _rules(table: str) -> list[tuple[re.Pattern[str], str]]:
    """Parse rules of the form "pattern>replacement", with spaces between them."""
    return [(re.compile(old), new) for old, _, new in (rule.partition(">") for rule in table.split())]


_SINGULARS = _rules(
    r"ices$>ex ices$>ix aces$>ax yces$>yx nges$>nx mina$>men mata$>ma ides$>is era$>us pora$>pus mora$>mur"
    r" ia$>ion zoa$>zoon mena$>menon ^axes$>axis ^ova$>ovum xes$>x uses$>us ases$>as nses$>ns shes$>sh lves$>lf"
    r" ives$>ife eaves$>eaf teeth$>tooth feet$>foot ^mice$>mouse ^lice$>louse ^men$>man women$>woman children$>child"
    r" ^(...)i$>\1us ^(...)a$>\1um ^(..a)e$>\1"  # Too short for `stem` to take their endings.
)
_RESPELLINGS = _rules(
    r"(?<=\w\w[iy])s(?=e[drs]?$|ers$|ing|ation|abl)>z sulph>sulf (?<=\w[bt])re(?=s?$)>er leuc>leuk ogue(?=s?$)>og"
    r" (?<=\w\w[ae])ll(?=ing|ed$|[eo]rs?$)>l fence>fense cence>cense moul(?=[dt])>mol ^grey>gray ^disk>disc"
    r" o?euvre>euver ^aluminium>aluminum ^ageing>aging gramme(?=s?$)>gram"
)
_PLURAL_ENDS = ("a", "es", "i", "ae", "teeth", "feet", "ice", "en")
_BRITISH = re.compile("|".join(old.pattern for old, _ in _RESPELLINGS))
_HYPHENATED = re.compile(r"\b([a-z]+)[-\u2010\u2011](?=([a-z]{3,}))")
_HYPHEN = re.compile("[-\u2010\u2011]")
_BEFORE_A_NOUN = re.compile("s(?=['\u2019]?[ _](?!with|from)[a-z]{4})")
_WORD_BEFORE_A_NOUN = re.compile(rf"\b[^\W_]+{_BEFORE_A_NOUN.pattern}")
_SYMBOL = re.compile(r"[A-Z](?<!\w.)[A-Z]{3}[AEIY]\b")


class Variants:
    """The stem of each word, corrected by what other words the inputs have."""

    def __init__(self, vocabulary: Set[str], text: str) -> None:
        """`vocabulary` has all the words of the inputs, and `text` all their labels, one to a line."""
        self.stems = {word: stem(word) for word in vocabulary}
        """The stem of each word, or its two stems if it is also written with a hyphen."""
        self.namesakes = self._keep_apart(text)
        """Pairs of different names that are spelled so nearly alike that `stem` alone would merge them."""
        self._join_irregular_forms()
        self._open_hyphenated(text)

    def _keep_apart(self, text: str) -> list[tuple[str, str]]:
        """Give different stems to names that differ in a last letter, and return those pairs.

        "Meige" is not "Meigs", and "FANCA" is not "FANCE".
        """
        stems, groups = self.stems, defaultdict(list)
        for word in stems.keys() & map(str.lower, _SYMBOL.findall(text)):
            groups[stems[word]].append(word)
        in_s = {f"{w[:-1]}s" for w in stems if w[-1] == "e" and stems[w] == stems.get(f"{w[:-1]}s") == w[:-1]}
        for word in _names_among(in_s, text):
            groups[word] = [word[:-1], f"{word[:-1]}e"]
        apart = [pair for group in groups.values() for pair in permutations(group, 2)]
        for word, _ in apart:
            stems.update({form: word for form in (word, f"{word}s") if form in stems})
        return apart

    def _join_irregular_forms(self) -> None:
        """Give British spellings and irregular plurals the stem of the American or singular form, if that occurs."""
        stems, regular = self.stems, dict(self.stems)
        known = {own: own for own in regular.values()} | regular
        for word, own in regular.items():
            if _BRITISH.search(word):
                american = stem(reduce(lambda form, rule: rule[0].sub(rule[1], form), _RESPELLINGS, word))
                stems[word] = american if known.get(american) == american else own
            # "Spaces" is the plural of "space", whether or not there is a "spax".
            if word.endswith("es") and word[:-1] in regular:
                stems[word] = regular[word[:-1]] if word.endswith("ies") else stems[word]
            elif word.endswith(_PLURAL_ENDS):
                forms = (old.sub(new, form) for old, new in _SINGULARS for form in (word, own) if old.search(form))
                stems[word] = next(filter(None, map(known.get, forms)), stems[word])

    def _open_hyphenated(self, text: str) -> None:
        """Give a word the stems of its two parts, if it is also written with a hyphen between them."""
        stems = self.stems
        found = set(_HYPHENATED.findall("\n".join(filter(_HYPHEN.search, text.split("\n"))).lower().replace("_", " ")))
        opened = {
            stems[closed]: f"{stems[a]} {stems[b]}"
            for a, b in sorted(found)
            if a in stems and b in stems
            for closed in (a + b, a + b.replace("oe", "e"))
            if closed in stems
        }
        self.stems = {word: opened.get(own, own) for word, own in stems.items()}


def _names_among(words_in_s: set[str], text: str) -> set[str]:
    """The given words that stand straight before a noun. There, a word in -s is a name rather than a plural."""
    if not words_in_s:
        return set()
    lines = filter(_BEFORE_A_NOUN.search, text.lower().split("\n"))
    return words_in_s & set(_WORD_BEFORE_A_NOUN.findall("\n".join(lines)))
