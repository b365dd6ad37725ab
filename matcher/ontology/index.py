"""The statements of an ontology, as RDF has them, whichever syntax they came in."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence, Sized
from itertools import count
from pathlib import Path
from sys import intern
from typing import Generic, TypeVar

from matcher.ontology.vocabulary import BLANK, BUILT_IN, OWL, RDF, RDFS

Text = tuple[str, str]
"""A literal's text, and its language or ""."""

# Long IRIs are limited, because one long prefix that is used many times would make a small file fill the memory.
MAX_IRI_LENGTH = 1024
# This many may be longer, since real files have a few, such as embedded images.
MAX_LONG_IRIS = 1000

_TYPE, _CLASS = f"{RDF}type", f"{OWL}Class"
_serial = count()


V = TypeVar("V")


class Table(Generic[V]):
    """The statements of one predicate, in columns: a list for each subject would take several times the memory."""

    def __init__(self) -> None:
        self.subjects: list[str] = []
        self.values: list[V] = []
        self._grouped: tuple[int, dict[str, list[V]]] = 0, {}

    def by_subject(self) -> Mapping[str, Sequence[V]]:
        """Each subject's values. The grouping is kept, and brought up to date with the rows added since."""
        done, groups = self._grouped
        if done < len(self.subjects):
            for subject, value in zip(self.subjects[done:], self.values[done:], strict=True):
                groups.setdefault(subject, []).append(value)
            self._grouped = len(self.subjects), groups
        return groups

    def rows(self) -> Iterator[tuple[str, V]]:
        """Each (subject, value), in the order of adding."""
        return zip(self.subjects, self.values, strict=True)

    def extend(self, subjects: Iterable[str], values: Iterable[V]) -> None:
        """Add rows, given as two columns."""
        self.subjects += subjects
        self.values += values


class Index:
    """Every `rdf:type`, and every statement whose predicate is built in or among `annotations`.

    A node is an IRI, or a name that starts with `BLANK` and is unique across documents.
    """

    def __init__(self, annotations: Iterable[str], wants_facts: bool = False) -> None:
        self.wants_facts = wants_facts
        self.facts: list[tuple[str, str, str | Text]] = []
        """If they are wanted, the other statements about what may be individuals."""
        self._classes: set[str] = set()
        self.annotations = frozenset(annotations)
        self.prefixes: dict[str, str] = {}
        self.path: Path | None = None
        self._instances: dict[str, list[str]] = defaultdict(list)
        self._links: dict[str, Table[str]] = defaultdict(Table)
        self._texts: dict[str, Table[Text]] = defaultdict(Table)
        self.reified: list[tuple[str, str, str | Text]] = []
        """Statements from `owl:Axiom`s that a parser has resolved itself, which wait for `add_reified`."""
        self.used: dict[str, set[str]] = defaultdict(set)
        """The nodes that OWL's axioms use as instances of each type, whether or not they are declared."""
        self._long_iris = 0
        self._blank = f"{BLANK}{next(_serial)}."

    def instances(self, *types: str) -> set[str]:
        """The nodes that have any of these types."""
        return set().union(*(self._instances.get(each, ()) for each in types))

    @property
    def types(self) -> Mapping[str, Sequence[str]]:
        """The instances of each type."""
        return self._instances

    def links(self, predicate: str) -> Mapping[str, Sequence[str]]:
        """The nodes that each subject has for this predicate. Look subjects up with `get`."""
        return self._links[predicate].by_subject()

    def texts(self, predicate: str) -> Mapping[str, Sequence[Text]]:
        """The literals that each subject has for this predicate. Look subjects up with `get`."""
        return self._texts[predicate].by_subject()

    def link_table(self, predicate: str) -> Table[str]:
        """The predicate's statements whose object is a node.

        Going through the table is faster than `links`, and appending to it is faster than `add`.
        """
        return self._links[predicate]

    def text_table(self, predicate: str) -> Table[Text]:
        """The predicate's statements whose object is a literal."""
        return self._texts[predicate]

    def symmetric(self, predicate: str) -> Table[str]:
        """A new table with each of the predicate's links in both directions."""
        stated, both = self._links[predicate], Table[str]()
        both.extend(stated.subjects + stated.values, stated.values + stated.subjects)
        return both

    def flagged(self, predicate: str, values: tuple[str, ...]) -> set[str]:
        """The subjects that have one of these lower-case texts for this predicate, in any case."""
        return {node for node, (text, _) in self._texts[predicate].rows() if text.strip().lower() in values}

    def children(self, parent: str) -> set[str]:
        """The stated subclasses of a class."""
        return {child for child, each in self._links[f"{RDFS}subClassOf"].rows() if each == parent}

    def keeps(self, predicate: str) -> bool:
        """Whether statements with this predicate are stored."""
        return predicate in self.annotations or predicate.startswith(BUILT_IN)

    def keeps_facts_of(self, subject: str) -> bool:
        """Whether a node's other statements are stored. Those of classes are most of a file, and are of no use."""
        return self.wants_facts and subject not in self._classes and not subject.startswith(BLANK)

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
        imported = set(self.link_table(f"{OWL}imports").values)
        main = sorted((iri for iri in own if not iri.startswith(BLANK)), key=lambda iri: (iri in imported, iri))[:1]
        return [*main, *(version for iri in main for version in self.links(f"{OWL}versionIRI").get(iri, ()))]

    def blank(self, name: str = "") -> str:
        """The blank node that the document calls `name`, or a new one."""
        return self._blank + name if name else f"{BLANK}{next(_serial)}"

    def add(self, subject: str, predicate: str, value: str | Text) -> None:
        """Add a statement, unless its predicate is not one that is kept."""
        if len(subject) + len(predicate) + len(value) > MAX_IRI_LENGTH:
            self.check_length(max(subject, predicate, value, key=len))
        if predicate == _TYPE and isinstance(value, str):
            self._instances[value].append(subject)
            if value == _CLASS and self.wants_facts:
                self._classes.add(subject)
        elif not self.keeps(predicate):
            if self.keeps_facts_of(subject):
                self.facts.append((subject, intern(predicate), value))
        elif isinstance(value, str):
            (links := self._links[predicate]).subjects.append(subject)
            links.values.append(value)
        else:
            (texts := self._texts[predicate]).subjects.append(subject)
            texts.values.append(value)

    def add_list(self, items: Sequence[str | Text]) -> str:
        """Add an RDF list of these items, and return its head."""
        rest = f"{RDF}nil"
        for item in reversed(items):
            self.add(cell := self.blank(), f"{RDF}first", item)
            self.add(cell, f"{RDF}rest", rest)
            rest = cell
        return rest

    def add_reified(self) -> None:
        """Add the statement that each `owl:Axiom` annotates, because some exports state it nowhere else."""
        predicates, targets = self.links(f"{OWL}annotatedProperty"), f"{OWL}annotatedTarget"
        sources, nodes, texts = self.links(f"{OWL}annotatedSource"), self.links(targets), self.texts(targets)
        stated = [(sources[axiom][0], predicates[axiom][0], axiom) for axiom in predicates if axiom in sources]
        for subject, predicate, axiom in stated:
            values: list[str | Text] = [*nodes.get(axiom, ())[:1], *texts.get(axiom, ())[:1]]
            for value in values:
                self.add(subject, predicate, value)
        for statement in self.reified:
            self.add(*statement)
        self.reified.clear()

    def clear(self) -> None:
        """Remove all statements, so that another parser can start again."""
        for statements in (
            self._instances,
            self._links,
            self._texts,
            self.reified,
            self.used,
            self.facts,
            self._classes,
        ):
            statements.clear()
        self._long_iris = 0

    def update(self, other: "Index") -> None:
        """Take in another document's statements."""
        self.facts += other.facts
        for kind, nodes in other._instances.items():
            self._instances[kind] += nodes
        for kind, used in other.used.items():
            self.used[kind] |= used
        for predicate, links in other._links.items():
            self._links[predicate].extend(links.subjects, links.values)
        for predicate, texts in other._texts.items():
            self._texts[predicate].extend(texts.subjects, texts.values)

    def check_length(self, iri: Sized) -> None:
        """Count the IRI if it is too long, and raise `SyntaxError` once too many have been."""
        self._long_iris += len(iri) > MAX_IRI_LENGTH
        if self._long_iris > MAX_LONG_IRIS:
            raise SyntaxError(f"over {MAX_LONG_IRIS} statements have an IRI of over {MAX_IRI_LENGTH} characters")
