"""The statements of an ontology, as RDF has them, whichever syntax they came in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import count
from pathlib import Path
from typing import Any

from matcher.ontology.vocabulary import BLANK, BUILT_IN, OWL, RDF

Text = tuple[str, str]
"""A literal's text, and its language or ""."""

# One long prefix, used many times, would make a small file fill the memory. A few long IRIs are images and the like.
MAX_IRI_LENGTH, MAX_LONG_IRIS = 1024, 1000

_TYPE = f"{RDF}type"
_serial = count()


class Index:
    """Every `rdf:type`, and every statement whose predicate is built in or among `annotations`.

    A node is an IRI, or a name that starts with `BLANK` and is unique across documents.
    """

    def __init__(self, annotations: Iterable[str]) -> None:
        self.annotations = frozenset(annotations)
        self.prefixes: dict[str, str] = {}
        self.path: Path | None = None
        self._instances: dict[str, list[str]] = defaultdict(list)
        self._links: dict[str, dict[str, list[str]]] = {}
        self._texts: dict[str, dict[str, list[Text]]] = {}
        self._long_iris = 0
        self._blank = f"{BLANK}{next(_serial)}."

    def instances(self, *types: str) -> set[str]:
        return {node for each in types for node in self._instances.get(each, ())}

    @property
    def types(self) -> Mapping[str, Sequence[str]]:
        """The instances of each type."""
        return self._instances

    def links(self, predicate: str) -> Mapping[str, Sequence[str]]:
        """The nodes that each subject has for this predicate. Look subjects up with `get`."""
        return self._links.get(predicate, {})

    def texts(self, predicate: str) -> Mapping[str, Sequence[Text]]:
        """The literals that each subject has for this predicate. Look subjects up with `get`."""
        return self._texts.get(predicate, {})

    def members(self, heads: Iterable[str]) -> Iterator[str]:
        """The items of some RDF lists, even of ones that loop."""
        first, rest = self.links(f"{RDF}first"), self.links(f"{RDF}rest")
        pending, seen = list(heads), set()
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                yield from first.get(node, ())
                pending += rest.get(node, ())

    def names(self) -> list[str]:
        """The IRIs by which the ontology knows itself, the main one first."""
        own = self.instances(f"{OWL}Ontology")
        imported = {iri for iris in self.links(f"{OWL}imports").values() for iri in iris}
        main = sorted((iri for iri in own if not iri.startswith(BLANK)), key=lambda iri: (iri in imported, iri))[:1]
        return [*main, *(version for iri in main for version in self.links(f"{OWL}versionIRI").get(iri, ()))]

    def blank(self, name: str = "") -> str:
        """The blank node that the document calls `name`, or a new one."""
        return self._blank + name if name else f"{BLANK}{next(_serial)}"

    def add(self, subject: str, predicate: str, value: str | Text) -> None:
        if len(subject) + len(predicate) + len(value) > MAX_IRI_LENGTH:
            self.check_length(max(subject, predicate, value, key=len))
        if not isinstance(value, str):
            self._table(self._texts, predicate)[subject].append(value)
        elif predicate == _TYPE:
            self._instances[value].append(subject)
        else:
            self._table(self._links, predicate)[subject].append(value)

    def add_list(self, items: Sequence[str | Text]) -> str:
        """The head of a new RDF list."""
        rest = f"{RDF}nil"
        for item in reversed(items):
            self.add(cell := self.blank(), f"{RDF}first", item)
            self.add(cell, f"{RDF}rest", rest)
            rest = cell
        return rest

    def tables(self, predicate: str) -> tuple[dict[str, list[str]] | None, dict[str, list[Text]] | None]:
        """Where a predicate's links and texts go, for parsers that cannot afford to call `add` for each."""
        if predicate == _TYPE or not (predicate.startswith(BUILT_IN) or predicate in self.annotations):
            return None, None
        return self._table(self._links, predicate), self._table(self._texts, predicate)

    def add_reified(self) -> None:
        """An `owl:Axiom` states what it annotates, and some exports state it nowhere else."""
        predicates, targets = self.links(f"{OWL}annotatedProperty"), f"{OWL}annotatedTarget"
        sources, nodes, texts = self.links(f"{OWL}annotatedSource"), self.links(targets), self.texts(targets)
        stated = [(sources[axiom][0], predicates[axiom][0], axiom) for axiom in predicates if axiom in sources]
        for subject, predicate, axiom in stated:
            values: list[str | Text] = [*nodes.get(axiom, ())[:1], *texts.get(axiom, ())[:1]]
            for value in values:
                self.add(subject, predicate, value)

    def update(self, other: "Index") -> None:
        """Take in another document's statements."""
        for kind, nodes in other._instances.items():
            self._instances[kind] += nodes
        tables: list[tuple[Any, Any]] = [(self._links, other._links), (self._texts, other._texts)]
        for own, given in tables:
            for predicate, subjects in given.items():
                table = self._table(own, predicate)
                for subject, values in subjects.items():
                    table[subject] += values

    def check_length(self, iri: Sized) -> None:
        self._long_iris += len(iri) > MAX_IRI_LENGTH
        if self._long_iris > MAX_LONG_IRIS:
            raise SyntaxError(f"over {MAX_LONG_IRIS} statements have an IRI of over {MAX_IRI_LENGTH} characters")

    def _table(self, tables: dict[str, Any], predicate: str) -> dict[str, list[Any]]:
        """Where a predicate's statements go: for an unwanted one, a table that is thrown away."""
        if predicate not in tables and (predicate.startswith(BUILT_IN) or predicate in self.annotations):
            tables[predicate] = defaultdict(list)
        table: dict[str, list[Any]] = tables[predicate] if predicate in tables else defaultdict(list)
        return table
