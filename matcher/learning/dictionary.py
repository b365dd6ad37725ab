"""Making the dictionary. Patterns only suggest a word's base form; WordNet or a terminology must confirm it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import permutations

from matcher.ontology import Ontology
from matcher.text.dictionary import Dictionary, regular_form
from matcher.text.opposites import SHORTEST_BASE
from matcher.text.words import words
from matcher.ubert.wordnet import Link, WordNet

# Each is "pattern>replacement".
_PLURALS = (
    r"(?<![su])s$> ies$>y es$> ae$>a es$>is i$>us a$>um a$>on ices$>ex ices$>ix aces$>ax yces$>yx nges$>nx mina$>men"
    r" mata$>ma ides$>is era$>us pora$>pus mora$>mur ves$>f ves$>fe eeth$>ooth feet$>foot men$>man"
)
_SPELLINGS = (
    r"ae>e oe>e our>or (?<=[iy])s(?=e|ing|ation|abl)>z sulph>sulf (?<=[bt])re>er leuc>leuk ogue$>og"
    r" ll(?=ing|e[dr]|or)>l ence$>ense moul>mol ^grey>gray ^disk$>disc o?euvre>euver"
    r" ^aluminium>aluminum eing$>ing mme$>m (?<=ur)one$>on"
)
_RULES = [(re.compile(old), new) for old, new in (rule.split(">") for rule in f"{_PLURALS} {_SPELLINGS}".split())]
# A concept of WordNet with this many below it is a category, such as "disorder". Not so "adult", which as an
# adjective narrows a name down.
_LEAST_DESCENDANTS_OF_A_CATEGORY = 200
_LEAST_USES_OF_A_PREFIX = 4
_MOST_CHANGES = 3


def make_dictionary(terminologies: Sequence[Ontology], wordnet: WordNet | None) -> Dictionary:
    """The dictionary of all the words of these sources."""
    headwords = {word for word in wordnet.words if word.isalpha()} if wordnet else set()
    attested, vocabulary = set[tuple[str, str]](), set(headwords)
    for labels in (own for each in terminologies for own in each.labels):
        bags = {frozenset(words(label.text)) for label in labels}
        vocabulary.update(*bags)
        attested.update((*(a - b), *(b - a)) for a, b in permutations(bags, 2) if len(a - b) == len(b - a) == 1)  # type: ignore[misc]
    base = {}
    if wordnet:
        synonyms = {(a.lower(), b.lower()) for a, b, link in wordnet.links if link in (Link.SYNONYM, Link.MAIN_SYNONYM)}
        attested |= synonyms | {(b, a) for a, b in synonyms}
        base = {a: b for a, b in wordnet.plurals.items() if a.isalpha() and b.isalpha() and a not in headwords}
        # The plurals that `regular_form` would get wrong, as those of "virus" and "calorie".
        base = {f"{word}es": word for word in sorted(headwords) if word.endswith(("s", "o", "ch", "z"))} | base
        base |= {f"{word}s": word for word in headwords if not word.endswith("s") and len(word) > 2}
        base = {word: own for word, own in base.items() if word not in headwords}
    for word in sorted(filter(str.isalpha, vocabulary)):
        if confirmed := next((form for form in _suggestions(word) if (word, form) in attested), None):
            base[word] = confirmed
    irregular = {}
    for word in sorted(headwords | base.keys()):
        form = word
        for _ in range(_MOST_CHANGES):
            form = base.get(form, form)
        # A base form is itself respelled by rule, so that it meets its unknown plurals, unless that gives another word.
        respelled = regular_form(form)
        form = form if form.endswith(("s", "ae")) or respelled in headwords else respelled
        if form != regular_form(word):
            irregular[word] = form
    if not wordnet:
        return Dictionary(irregular)
    base_form = Dictionary(irregular).base_form
    opposed = (ends for *ends, link in wordnet.links if link == Link.OPPOSITE and headwords.issuperset(ends))
    opposites = sorted({(min(a, b), max(a, b)) for a, b in (map(base_form, ends) for ends in opposed)})
    return Dictionary(irregular, _categories(wordnet.nouns) - wordnet.adjectives, opposites, _prefixes(opposites))


def _prefixes(opposites: Sequence[tuple[str, str]]) -> list[tuple[str, str]]:
    """The pairs of beginnings in which several opposites differ, with the longer first."""
    uses = Counter[tuple[str, str]]()
    for one, other in opposites:
        base = max(size for size in range(len(one) + 1) if other.endswith(one[len(one) - size :]))
        if base >= SHORTEST_BASE:
            shorter, longer = sorted((one[:-base], other[:-base]), key=lambda prefix: (len(prefix), prefix))
            uses[longer, shorter] += 1
    return sorted(both for both, count in uses.items() if count >= _LEAST_USES_OF_A_PREFIX)


def _suggestions(word: str) -> Iterator[str]:
    return (old.sub(new, word) for old, new in _RULES if len(word) > 2 and old.search(word))


def _categories(nouns: Ontology) -> frozenset[str]:
    is_general = nouns.ancestors.sum(axis=0) >= _LEAST_DESCENDANTS_OF_A_CATEGORY
    return frozenset(
        x.text.lower() for own, general in zip(nouns.labels, is_general, strict=True) if general for x in own
    )
