"""The logical statements of an ontology, kept as they were read until repair needs them."""

import marshal
from collections.abc import Iterable, Sequence, Set
from dataclasses import dataclass
from typing import TypeAlias

from matcher.ontology.index import Index
from matcher.ontology.vocabulary import OWL, RDF, RDFS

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

_Tables: TypeAlias = dict[str, dict[str, list[str]]]


@dataclass(frozen=True)
class Axioms:
    """Nodes are IRIs and blank nodes, so axioms need no renumbering, and what two ontologies share is one node."""

    documents: tuple[bytes, ...] = ()
    """Packed, since most runs never look at them: millions of small objects would burden memory and the collector."""
    can_clash: bool = False
    """Without disjointness or owl:Nothing, no mapping can make a class unsatisfiable."""

    @classmethod
    def of(cls, index: Index) -> "Axioms":
        tables: dict[str, dict[str, Sequence[str]]] = {
            predicate: dict(index.links(predicate)) for predicate in _PREDICATES
        }
        tables[f"{RDF}type"] = {kind: list(index.types.get(kind, ())) for kind in _TYPES}
        can_clash = (
            any(tables[predicate] for predicate in _NEGATIONS)
            or bool(index.types.get(f"{OWL}AllDisjointClasses"))
            or any(NOTHING in objects for table in tables.values() for objects in table.values())
            or NOTHING in tables[f"{OWL}equivalentClass"]
        )
        return cls((marshal.dumps(tables),), can_clash)

    @classmethod
    def union(cls, parts: Iterable["Axioms"]) -> "Axioms":
        parts = list(parts)
        return cls(tuple(each for part in parts for each in part.documents), any(part.can_clash for part in parts))

    def without(self, gone: Set[str]) -> "Axioms":
        """With an unnamed class, of which nothing is known, wherever one of these was named."""
        unknown = Index(())

        def left(table: dict[str, list[str]]) -> dict[str, list[str]]:
            return {s: [unknown.blank() if o in gone else o for o in table[s]] for s in table if s not in gone}

        documents: Iterable[_Tables] = map(marshal.loads, self.documents)
        packed = (marshal.dumps({predicate: left(table) for predicate, table in each.items()}) for each in documents)
        return Axioms(tuple(packed), self.can_clash)

    def unpacked(self) -> Index:
        merged = Index(())
        for document in self.documents:
            tables: _Tables = marshal.loads(document)
            for kind, nodes in tables.pop(f"{RDF}type").items():
                for node in nodes:
                    merged.add(node, f"{RDF}type", kind)
            for predicate, table in tables.items():
                if (own := merged.tables(predicate)[0]) is not None:
                    shared = {subject: own[subject] + table[subject] for subject in own if subject in table}
                    own.update(table)
                    own.update(shared)
        return merged
