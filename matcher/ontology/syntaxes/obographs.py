"""OBO Graphs JSON."""

import re

import msgspec

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.axioms import Node, Term, add_axiom, add_header
from matcher.ontology.syntaxes.document import Document
from matcher.ontology.syntaxes.nesting import MAX_JSON_DEPTH, checked
from matcher.ontology.syntaxes.references import obo_iri
from matcher.ontology.vocabulary import OBO, OBO_IN_OWL, OWL, RDFS

_KINDS = {
    "CLASS": "Class",
    "INDIVIDUAL": "NamedIndividual",
    "OBJECT": "ObjectProperty",
    "DATA": "DataProperty",
    "ANNOTATION": "AnnotationProperty",
}
_EDGES = {"is_a": "SubClassOf", "subPropertyOf": "SubPropertyOf", "inverseOf": "InverseProperties"}


class _Record(msgspec.Struct, rename="camel", frozen=True):
    """A JSON object whose keys are in camel case."""


class _Value(_Record, frozen=True):
    val: str | bool | float | None = None
    pred: str = "hasRelatedSynonym"


class _Meta(_Record, frozen=True):
    definition: _Value | None = None
    comments: tuple[str, ...] = ()
    synonyms: tuple[_Value, ...] = ()
    xrefs: tuple[_Value, ...] = ()
    basic_property_values: tuple[_Value, ...] = ()
    deprecated: bool | None = None
    version: str | None = None


class _Node(_Record, frozen=True):
    id: str
    lbl: str | None = None
    type: str | None = None
    property_type: str | None = None
    meta: _Meta | None = None


class _Edge(_Record, frozen=True):
    sub: str
    pred: str
    obj: str


class _Restriction(_Record, frozen=True):
    property_id: str
    filler_id: str


class _Definition(_Record, frozen=True):
    defined_class_id: str
    genus_ids: tuple[str, ...] = ()
    restrictions: tuple[_Restriction | None, ...] = ()


class _Equivalents(_Record, frozen=True):
    node_ids: tuple[str, ...] = ()


class _DomainAndRange(_Record, frozen=True):
    predicate_id: str
    domain_class_ids: tuple[str, ...] = ()
    range_class_ids: tuple[str, ...] = ()


class _Graph(_Record, frozen=True):
    id: str | None = None
    meta: _Meta | None = None
    nodes: tuple[_Node, ...] = ()
    edges: tuple[_Edge, ...] = ()
    logical_definition_axioms: tuple[_Definition, ...] = ()
    equivalent_nodes_sets: tuple[_Equivalents, ...] = ()
    domain_range_axioms: tuple[_DomainAndRange, ...] = ()


class _Document(_Record, frozen=True):
    graphs: tuple[_Graph, ...]


def read_obographs(document: Document, base: str, index: Index) -> None:
    """Add the statements of an OBO Graphs document to the index."""
    text = "".join(checked(document.pieces(), MAX_JSON_DEPTH))
    try:
        graphs = msgspec.json.decode(text, type=_Document).graphs
    except msgspec.ValidationError as error:
        raise SyntaxError(str(error)) from error
    except msgspec.DecodeError as error:
        place = re.search(r"byte (\d+)", str(error))
        line = text.encode()[: int(place[1]) if place else None].count(b"\n") + 1
        raise SyntaxError(f"{error}, at line {line}") from error
    names = [graph.id for graph in graphs[:1] if graph.id]
    version = (names and graphs[0].meta and graphs[0].meta.version) or ""
    add_header(index, [*names, *[version] * ("://" in version)], ())
    for graph in graphs:
        for node in document.watched(graph.nodes):
            _add_node(index, node)
        for axiom in _axioms(graph):
            add_axiom(index, axiom)


def _add_node(index: Index, node: _Node) -> None:
    subject, meta = obo_iri(node.id), node.meta or _Meta()
    if (kind := (node.property_type or node.type or "").strip().upper()) in _KINDS:
        add_axiom(index, Term("Declaration", [Term(_KINDS[kind], [subject])]))
    elif kind not in ("", "PROPERTY"):
        raise SyntaxError(f"the node {node.id!r:.100} has the unknown type {kind!r:.40}")
    values = [
        (f"{RDFS}label", node.lbl),
        (f"{OWL}deprecated", meta.deprecated),
        (f"{OBO}IAO_0000115", meta.definition.val if meta.definition else None),
        *((f"{RDFS}comment", comment) for comment in meta.comments),
        *((f"{OBO_IN_OWL}hasDbXref", xref.val) for xref in meta.xrefs),
        *((obo_iri(each.pred, unprefixed=OBO_IN_OWL), each.val) for each in meta.synonyms),
        *((obo_iri(each.pred), each.val) for each in meta.basic_property_values),
    ]
    for predicate, value in values:
        if value is not None:
            index.add(subject, predicate, (str(value), ""))


def _axioms(graph: _Graph) -> list[Term]:
    classes = {node.id for node in graph.nodes if (node.type or "").strip().upper() == "CLASS"}
    axioms = []
    for edge in graph.edges:
        one, other = obo_iri(edge.sub), obo_iri(edge.obj)
        if edge.pred in _EDGES:
            axioms.append(Term(_EDGES[edge.pred], [one, other]))
        elif edge.pred == "type":
            axioms.append(Term("ClassAssertion", [other, one]))
        elif edge.sub in classes:
            axioms.append(Term("SubClassOf", [one, Term("SomeValuesFrom", [obo_iri(edge.pred), other])]))
    for definition in graph.logical_definition_axioms:
        parts: list[Node] = [obo_iri(genus) for genus in definition.genus_ids]
        known = [each for each in definition.restrictions if each]
        parts += [Term("SomeValuesFrom", [obo_iri(each.property_id), obo_iri(each.filler_id)]) for each in known]
        # A null stands for a part that the format cannot express, without which the rest is only necessary.
        name = "EquivalentClasses" if len(known) == len(definition.restrictions) else "SubClassOf"
        axioms.append(Term(name, [obo_iri(definition.defined_class_id), Term("IntersectionOf", parts)]))
    groups = (group.node_ids for group in graph.equivalent_nodes_sets if group.node_ids)
    axioms += [Term("EquivalentClasses", [obo_iri(each) for each in group]) for group in groups]
    for role in graph.domain_range_axioms:
        for name, ends in (("PropertyDomain", role.domain_class_ids), ("PropertyRange", role.range_class_ids)):
            axioms += [Term(name, [obo_iri(role.predicate_id), obo_iri(end)]) for end in ends]
    return axioms
