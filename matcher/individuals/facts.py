"""What is known of each individual, as keys that are equal wherever two individuals agree."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from matcher.ontology import Kind, LabelKind, Ontology
from matcher.ontology.names import local_name, spaced
from matcher.ontology.signatures import SAME_AS
from matcher.pairs import Pairs
from matcher.run.state import Run
from matcher.runtime.arrays import Floats, Ints, pair_keys
from matcher.runtime.progress import tracked
from matcher.text.roles import bare_name
from matcher.text.words import FILLERS, words

NAME, IDENTIFIER = 0, 1
"""The two properties that both inputs have. All others are numbered after them."""
_WORDS_FOR_A_NAME = ({"name"}, {"title"}, {"label"}, {"full", "name"})
_BRACKETS = re.compile(r"\s*\(([^()]*)\)$")
_CODE_IN_FRONT = re.compile(r"^[A-Z\d]{1,3} (?=\w{4})")
_NUMBER_OR_DATE = re.compile(r"([+-]?\d+(?:[.:/-]\d+)*?)(?:\.0+|T00:00:00Z?)?")
_LEAST_LENGTH_OF_A_LONG_CODE = 9
_CHANCE_OF_A_LONG_CODE = 1e-6


class Facts(NamedTuple):
    """A row for each distinct key of each individual, in order of both."""

    owner: Ints
    key: Ints
    role: Ints
    """The property that gives the key."""

    @classmethod
    def of(cls, owner: Ints, key: Ints, role: Ints) -> "Facts":
        """Of rows with one owner and key, the earliest stays, so that a name counts once however often it is given."""
        first = np.unique(pair_keys(owner, key), return_index=True)[1]
        return cls(owner[first], key[first], role[first])


class Descriptions:
    """The individuals' names and values, which never change, and their links, whose keys depend on the mappings."""

    def __init__(self, run: Run) -> None:
        self._entities, self._key = run.task.entities, cache(_key)
        self.roles = {(0, ""): NAME, (1, ""): IDENTIFIER}
        """The number of each property, by its side and its IRI. That of an inverse starts with "^"."""
        keys, rows, links, start = dict[str, int](), list[tuple[int, int, int]](), list[tuple[int, int, int]](), 0
        for side, ontology in enumerate(run.task.ontologies[:2]):
            for own in tracked(
                np.flatnonzero(ontology.kinds == Kind.INDIVIDUAL).tolist(), run.progress, "Reading facts"
            ):
                for role, text in self._keys(ontology, own, side, run.settings.inputs.cross_references):
                    rows.append((start + own, keys.setdefault(text, len(keys)), role))
                for predicate, iri in ontology.signatures[own].links:
                    if (other := ontology.numbers.get(iri)) is not None:
                        links.append((start + own, start + other, self._role(side, predicate)))
                        links += [(start + other, start + own, self._role(side, f"^{predicate}"))]
            start += len(ontology)
        self._rows, self._links = (np.array(each, np.int64).reshape(-1, 3).T for each in (rows, links))
        self._links = self._links[:, self._entities.kinds[self._links[0]] == Kind.INDIVIDUAL]
        self._texts = list(keys)

    def facts(self, mapped: Pairs) -> Facts:
        """The facts, given these mappings. A link to an entity that has no partner says nothing yet."""
        shared = np.full(len(self._entities), -1)
        shared[mapped.source] = mapped.source
        shared[mapped.target] = mapped.source
        owner, other, role = self._links[:, shared[self._links[1]] >= 0]
        return Facts.of(*np.concatenate([self._rows, [owner, len(self._texts) + shared[other], role]], axis=1))

    def chances(self, keys: Ints) -> tuple[Floats, Floats]:
        """The least and the most chance that an unrelated individual has each key, as far as its form shows."""
        distinct, place = np.unique(keys, return_inverse=True)
        found = [_chances(self._texts[key]) if key < len(self._texts) else (0, 1) for key in distinct.tolist()]
        least, most = np.array(found, float).reshape(-1, 2)[place].T
        return least, most

    def _role(self, side: int, predicate: str) -> int:
        return self.roles.setdefault((side, predicate), len(self.roles))

    def _keys(self, ontology: Ontology, own: int, side: int, cites: bool) -> Iterator[tuple[int, str]]:
        signature, iri = ontology.signatures[own], ontology.entities[own]
        types = {word for each in signature.domain for word in self._key(ontology.name(each)).split()}
        names = [each.text for each in ontology.labels[own] if each.kind <= LabelKind.RELATED]
        values, same = [], [other for predicate, other in signature.links if predicate == SAME_AS]
        for predicate, text in signature.values:
            is_a_name = _words_of_a_property(predicate) - types in _WORDS_FOR_A_NAME
            names += [text] * is_a_name
            values += [(self._role(side, predicate), self._key(text))] * (not is_a_name)
        yield from ((NAME, key) for text in _names(names, iri, types) if (key := self._key(text)))
        yield from ((IDENTIFIER, f"<{each}>") for each in (iri, *ontology.cross_references[own], *same) if cites)
        yield from (each for each in values if each[1])
        outside = (each for each in signature.links if each[1] not in ontology.numbers and each[0] != SAME_AS)
        yield from ((self._role(side, predicate), f"<{other}>") for predicate, other in outside)


def _names(labels: list[str], iri: str, types: set[str]) -> Iterator[str]:
    """The labels, and what is left of them and of the IRI without the type's name, as of `Country_GR_GREECE`."""
    in_the_iri = spaced(local_name(iri))
    first, _, rest = in_the_iri.partition(" ")
    is_serial = in_the_iri.lower().rstrip("0123456789 -") in types and in_the_iri[-1:].isdigit()
    for label in labels:
        if not (is_serial and label == in_the_iri):
            yield label
        if (found := _BRACKETS.search(label)) and not types.isdisjoint(words(found[1])):
            yield label[: found.start()]
    if first.lower() in types and not is_serial and any(map(str.isalpha, rest)):
        yield from (rest, _CODE_IN_FRONT.sub("", rest))


@cache
def _words_of_a_property(iri: str) -> frozenset[str]:
    return frozenset(words(bare_name(spaced(local_name(iri)))))


def _key(text: str) -> str:
    """The text without case and accents. Words are sorted, as "Lee, Ann" is "Ann Lee", unless there are numbers."""
    if found := _NUMBER_OR_DATE.fullmatch(text):
        return found[1]
    own = [word for word in words(text) if word not in FILLERS]
    return " ".join(sorted(own) if all(map(str.isalpha, own)) else own)


def _chances(key: str) -> tuple[float, float]:
    """Short numbers are used up, as serial numbers are. Long codes, such as ISBNs, are not shared by accident."""
    digits = sum(map(str.isdigit, key))
    if key.isdigit() and digits < _LEAST_LENGTH_OF_A_LONG_CODE:
        return 10.0**-digits, 1
    return 0, _CHANCE_OF_A_LONG_CODE if digits >= _LEAST_LENGTH_OF_A_LONG_CODE and "." not in key else 1
