"""The logical statements of an ontology, kept as they were read until repair needs them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass

from matcher.ontology.index import Index
from matcher.ontology.vocabulary import OWL, RDFS

_LINKS = (f"{RDFS}subClassOf", f"{OWL}disjointWith")


@dataclass(frozen=True)
class Axioms:
    """Nodes are IRIs and blank nodes, so axioms need no renumbering, and what two ontologies share is one node."""

    documents: tuple[Mapping[str, Mapping[str, Sequence[str]]], ...] = ()

    @classmethod
    def of(cls, index: Index) -> "Axioms":
        return cls(({predicate: index.links(predicate) for predicate in _LINKS},))

    @classmethod
    def union(cls, parts: Iterable["Axioms"]) -> "Axioms":
        return cls(tuple(document for part in parts for document in part.documents))

    def without(self, gone: Set[str]) -> "Axioms":
        """Less every statement that names one of these."""
        return Axioms(
            tuple(
                {
                    predicate: {
                        s: [o for o in objects if o not in gone] for s, objects in table.items() if s not in gone
                    }
                    for predicate, table in document.items()
                }
                for document in self.documents
            )
        )

    def links(self, predicate: str) -> Iterator[tuple[str, str]]:
        for document in self.documents:
            yield from ((subject, each) for subject, objects in document[predicate].items() for each in objects)
