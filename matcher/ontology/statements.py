"""The logical statements of an ontology, kept as they were read until repair needs them."""

import marshal
from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from matcher.ontology.index import Index
from matcher.ontology.vocabulary import OWL, RDF, RDFS
from matcher.runtime.arrays import Ints

NOTHING = f"{OWL}Nothing"

_NEGATIONS = (f"{OWL}disjointWith", f"{OWL}disjointUnionOf", f"{OWL}complementOf")
_PREDICATES = (
    *_NEGATIONS,
    *(RDF + name for name in ("first", "rest")),
    *(RDFS + name for name in ("subClassOf", "subPropertyOf", "domain", "range")),
    *(OWL + name for name in ("equivalentClass", "intersectionOf", "unionOf", "members", "equivalentProperty")),
    *(OWL + name for name in ("onProperty", "someValuesFrom", "hasValue")),
)
_TYPES = (f"{OWL}AllDisjointClasses", f"{OWL}TransitiveProperty")


@dataclass(frozen=True, eq=False)
class Statements:
    """One ontology's logical statements, with numbers for nodes. They are compact because most runs never read them."""

    classes: tuple[str, ...]
    """The IRIs of the first nodes. They are not packed, because the model holds the same strings."""
    others: bytes
    """The names of the other nodes, packed."""
    links: Mapping[str, Ints]
    """For each predicate, a row of subjects and a row of objects."""
    types: Mapping[str, tuple[str, ...]]

    @classmethod
    def of(cls, index: Index, classes: Mapping[str, int]) -> "Statements":
        """The logical statements in an index. `classes` must be numbered in order from 0."""
        number, links = defaultdict(count(len(classes)).__next__, classes), {}
        for predicate in _PREDICATES:
            table = index.link_table(predicate)
            ends = (np.fromiter(map(number.__getitem__, each), np.int32) for each in (table.subjects, table.values))
            links[predicate] = np.stack(list(ends))
        types = {kind: tuple(index.types.get(kind, ())) for kind in _TYPES}
        return cls(tuple(classes), marshal.dumps(list(number)[len(classes) :]), links, types)

    def between_classes(self, predicate: str) -> Ints:
        """Rows of (subject, object) for the predicate's statements that have a named class at both ends."""
        ends = self.links[predicate]
        found: Ints = ends.T[(ends < len(self.classes)).all(axis=0)]
        return found

    def without(self, gone: Set[str]) -> "Statements":
        """A copy without the statements about these nodes, and with a new blank node wherever one is an object."""
        names, unknown, links = self._names(), Index(()), {}
        is_gone = np.array([name in gone for name in names], bool)
        for predicate, given in self.links.items():
            links[predicate] = ends = given[:, ~is_gone[given[0]]]
            for place in np.flatnonzero(is_gone[ends[1]]):
                ends[1, place] = len(names)
                names.append(unknown.blank())
        types = {kind: tuple(node for node in nodes if node not in gone) for kind, nodes in self.types.items()}
        return replace(self, others=marshal.dumps(names[len(self.classes) :]), links=links, types=types)

    def add_to(self, index: Index) -> None:
        """Add the statements to an index, with names in place of the numbers."""
        names = np.array(self._names(), object)
        for kind, nodes in self.types.items():
            for node in nodes:
                index.add(node, f"{RDF}type", kind)
        for predicate, ends in self.links.items():
            index.link_table(predicate).extend(*names[ends].tolist())

    def _names(self) -> list[str]:
        return [*self.classes, *marshal.loads(self.others)]


def can_clash(index: Index) -> bool:
    """Whether the index uses disjointness, a complement or owl:Nothing, so that a class could be unsatisfiable."""
    return (
        any(index.link_table(predicate).subjects for predicate in _NEGATIONS)
        or bool(index.types.get(f"{OWL}AllDisjointClasses"))
        or any(NOTHING in index.link_table(predicate).values for predicate in _PREDICATES)
        or NOTHING in index.link_table(f"{OWL}equivalentClass").subjects
    )


@dataclass(frozen=True)
class Axioms:
    """The logical statements of one or more ontologies.

    They unpack to IRIs and blank nodes, so they need no renumbering, and an IRI in two ontologies is one node.
    """

    documents: tuple[Statements, ...] = ()
    can_clash: bool = False
    """Whether they use disjointness or owl:Nothing. If not, no mapping can make a class unsatisfiable."""

    @classmethod
    def union(cls, parts: Iterable["Axioms"]) -> "Axioms":
        """The axioms of all the parts."""
        parts = list(parts)
        return cls(tuple(each for part in parts for each in part.documents), any(part.can_clash for part in parts))

    def without(self, gone: Set[str]) -> "Axioms":
        """A copy in which each use of these IRIs is replaced by an unnamed class, of which nothing is known."""
        return Axioms(tuple(each.without(gone) for each in self.documents), self.can_clash)

    def unpacked(self) -> Index:
        """All the statements in one index."""
        merged = Index(())
        for document in self.documents:
            document.add_to(merged)
        return merged
