"""From RDF statements to the model."""

import logging
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

import numpy as np
import pyoxigraph as ox

from alignment_format.files import InputError
from matcher.arrays import Ints
from matcher.ontology.model import Label, LabelKind, Ontology
from matcher.ontology.syntax import RDF, OntologySource, name_of, statements
from matcher.settings import Labels

RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
_BUILT_IN = (RDF, RDFS, OWL, "http://www.w3.org/2001/XMLSchema#", "http://www.geneontology.org/formats/oboInOwl#")
_BFO_PART_OF = "http://purl.obolibrary.org/obo/BFO_0000050"
_PART_OF = re.compile(r"\bpart of$", re.IGNORECASE)
_OPAQUE = re.compile(r"[^\W\d]{0,12}[_:.-]?[A-Za-z]?\d{3,}[\d_.-]*|\W*\d*|[A-Za-z][_-]?\d+|[\da-fA-F-]{32,}")
_WORD_BREAK = re.compile(r"_|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_BLANK = "_:"

log = logging.getLogger(__name__)


def read_ontology(source: OntologySource, properties: Labels | None = None) -> Ontology:
    """Read a path, a `file:` URL or an rdflib graph, taking labels from the given properties."""
    prefixes: dict[str, str] = {}
    try:
        graph = _Graph(statements(source, prefixes), properties or Labels())
    except SyntaxError as error:  # Both lxml and pyoxigraph raise it.
        raise InputError(
            f"Cannot parse {name_of(source)}: {error.msg.strip()}. "
            "Check that it is whole, and is RDF/XML, Turtle or N-Triples."
        ) from error
    entities = graph.classes()
    if not entities:
        raise InputError(f"{name_of(source)} declares no classes. Give an OWL or RDFS ontology.")
    number = {iri: i for i, iri in enumerate(entities)}
    is_a, part_of = graph.hierarchy(entities)
    groups = {tuple(sorted({number[c] for c in group if c in number})) for group in graph.disjoint_groups()}
    labels = tuple(map(graph.labels_of, entities))
    if (nameless := labels.count(())) > len(labels) / 2:
        log.warning(
            "%s: %d of %d classes have no label, and cannot be matched. "
            "List its label properties under [labels] in --config.",
            name_of(source),
            nameless,
            len(labels),
        )
    return Ontology(
        iri=min((iri for iri in graph.instances[f"{OWL}Ontology"] if not iri.startswith(_BLANK)), default=""),
        entities=tuple(entities),
        labels=labels,
        is_a=_numbered(is_a, number),
        part_of=_numbered(part_of, number),
        disjoint=tuple(sorted(group for group in groups if len(group) > 1)),
        definitions=tuple(min(graph.definitions.get(iri, ()), default=(0, ""))[1] for iri in entities),
        prefixes=dict(sorted(prefixes.items())),
    )


def _numbered(edges: Iterable[tuple[str, str]], number: dict[str, int]) -> Ints:
    rows = sorted({(number[a], number[b]) for a, b in edges if b in number and a != b})
    return np.array(rows, np.int64).reshape(-1, 2)


class _Graph:
    """The statements that matter, indexed by predicate and subject."""

    def __init__(self, quads: Iterable[ox.Quad], properties: Labels) -> None:
        self.instances: dict[str, list[str]] = defaultdict(list)
        self.literals: dict[str, list[Label]] = defaultdict(list)
        self.label_nodes: dict[str, list[tuple[LabelKind, str]]] = defaultdict(list)
        self.definitions: dict[str, list[tuple[int, str]]] = defaultdict(list)
        self.deprecated: set[str] = set()
        self.links: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
        kinds = {iri: kind for kind in reversed(LabelKind) for iri in getattr(properties, kind.name.lower(), ())}
        rdf_type, deprecated = f"{RDF}type", f"{OWL}deprecated"
        for quad in quads:
            s, predicate, o = quad.subject, quad.predicate.value, quad.object
            if isinstance(s, ox.Triple) or isinstance(o, ox.Triple):
                continue
            subject = s.value if isinstance(s, ox.NamedNode) else _BLANK + s.value
            if isinstance(o, ox.Literal):
                if predicate in kinds and (text := o.value.strip()):
                    self.literals[subject].append(Label(kinds[predicate], text, (o.language or "").lower()))
                elif predicate in properties.definition:
                    self.definitions[subject].append((properties.definition.index(predicate), o.value.strip()))
                elif predicate == deprecated and o.value.strip().lower() in ("true", "1"):
                    self.deprecated.add(subject)
                continue
            node = o.value if isinstance(o, ox.NamedNode) else _BLANK + o.value
            if predicate == rdf_type:
                self.instances[node].append(subject)
            elif predicate in kinds:
                self.label_nodes[subject].append((kinds[predicate], node))
            elif predicate.startswith(_BUILT_IN):
                self.links[predicate][subject].append(node)

    def classes(self) -> list[str]:
        found = {*self.instances[f"{OWL}Class"], *self.instances[f"{RDFS}Class"]}
        for child, parents in self.links[f"{RDFS}subClassOf"].items():
            found.update((child, *parents))
        return sorted(iri for iri in found - self.deprecated if not iri.startswith((_BLANK, *_BUILT_IN)))

    def labels_of(self, iri: str) -> tuple[Label, ...]:
        labels = set(self.literals.get(iri, ()))
        # Older OBO exports link to a node that carries the synonym as its own label.
        for kind, node in self.label_nodes.get(iri, ()):
            labels.update(Label(kind, label.text, label.language) for label in self.literals.get(node, ()))
        ordered = sorted(labels)
        if (not ordered or ordered[0].kind != LabelKind.PREFERRED) and (name := _name_in(iri)):
            ordered.insert(0, Label(LabelKind.PREFERRED, name))
        return tuple(ordered)

    def hierarchy(self, classes: list[str]) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
        """The is-a and part-of edges, including those inside intersections."""
        subclass, equivalent = self.links[f"{RDFS}subClassOf"], self.links[f"{OWL}equivalentClass"]
        intersections, fillers = self.links[f"{OWL}intersectionOf"], self.links[f"{OWL}someValuesFrom"]
        on_property = self.links[f"{OWL}onProperty"]
        partitive = set(filter(self._is_part_of, {p for properties in on_property.values() for p in properties}))
        is_a, part_of = [], []
        for child in classes:
            pending, seen = [child, *subclass.get(child, ())], set()
            pending += (node for node in equivalent.get(child, ()) if node.startswith(_BLANK))
            while pending:
                if (node := pending.pop()) in seen:
                    continue
                seen.add(node)
                if node != child and not node.startswith(_BLANK):
                    is_a.append((child, node))
                elif node in intersections:
                    pending += self._members(intersections[node])
                elif not partitive.isdisjoint(on_property.get(node, ())):
                    part_of += [(child, whole) for whole in fillers.get(node, ())]
        return is_a, part_of

    def disjoint_groups(self) -> Iterator[Iterable[str]]:
        for one, others in self.links[f"{OWL}disjointWith"].items():
            yield from ((one, other) for other in others)
        for axiom in self.instances[f"{OWL}AllDisjointClasses"]:
            yield self._members(self.links[f"{OWL}members"].get(axiom, []))
        for parts in self.links[f"{OWL}disjointUnionOf"].values():
            yield from (self._members([head]) for head in parts)

    def _is_part_of(self, iri: str) -> bool:
        return iri == _BFO_PART_OF or any(_PART_OF.search(name.text.replace("_", " ")) for name in self.labels_of(iri))

    def _members(self, heads: list[str]) -> Iterator[str]:
        """The items of some RDF lists, even of ones that loop."""
        pending, seen = list(heads), set()
        while pending:
            if (node := pending.pop()) not in seen:
                seen.add(node)
                yield from self.links[f"{RDF}first"].get(node, ())
                pending += self.links[f"{RDF}rest"].get(node, ())


def _name_in(iri: str) -> str:
    """The words in an IRI's last part, or nothing where it is only a code."""
    local = unquote(re.split(r"[#/:]", iri.rstrip("#/"))[-1])
    return "" if _OPAQUE.fullmatch(local) else " ".join(_WORD_BREAK.sub(" ", local).split())
