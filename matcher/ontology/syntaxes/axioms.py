"""From OWL's axioms, shaped as in the functional syntax, to RDF statements, by OWL 2's mapping to RDF graphs."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from matcher.ontology.index import Index, Text
from matcher.ontology.vocabulary import OWL, RDF, RDFS

MAX_DEPTH = 128
TOO_DEEP = f"it is nested more than {MAX_DEPTH} levels deep"


@dataclass(slots=True)
class Term:
    """An axiom or an expression, such as `SubClassOf(A B)`."""

    name: str
    parts: Sequence["Node"]


Node: TypeAlias = str | Text | Term

ENTITY_TYPES = {
    "Class": f"{OWL}Class",
    "ObjectProperty": f"{OWL}ObjectProperty",
    "DataProperty": f"{OWL}DatatypeProperty",
    "AnnotationProperty": f"{OWL}AnnotationProperty",
    "NamedIndividual": f"{OWL}NamedIndividual",
    "Datatype": f"{RDFS}Datatype",
}
TRAITS = ("Functional", "InverseFunctional", "Reflexive", "Irreflexive", "Symmetric", "Asymmetric", "Transitive")

# The tables below name axioms and expressions without "Object", "Data" and "Annotation", which RDF does not tell apart.
_TYPES = {f"{trait}Property": f"{OWL}{trait}Property" for trait in TRAITS}
_LINKS = {
    "SubClassOf": f"{RDFS}subClassOf",
    "SubPropertyOf": f"{RDFS}subPropertyOf",
    "PropertyDomain": f"{RDFS}domain",
    "PropertyRange": f"{RDFS}range",
    "InverseProperties": f"{OWL}inverseOf",
    "DatatypeDefinition": f"{OWL}equivalentClass",
}
_SAME = {
    "EquivalentClasses": f"{OWL}equivalentClass",
    "EquivalentProperties": f"{OWL}equivalentProperty",
    "SameIndividual": f"{OWL}sameAs",
}
_DIFFERENT = {
    "DisjointClasses": (f"{OWL}disjointWith", f"{OWL}AllDisjointClasses"),
    "DisjointProperties": (f"{OWL}propertyDisjointWith", f"{OWL}AllDisjointProperties"),
    "DifferentIndividuals": (f"{OWL}differentFrom", f"{OWL}AllDifferent"),
}
_UNUSED = {"Annotation", "HasKey", "NegativePropertyAssertion", "DLSafeRule", "DescriptionGraphRule"}
_LISTS = {"IntersectionOf": "intersectionOf", "UnionOf": "unionOf", "OneOf": "oneOf"}
_UNARY = {"ComplementOf": "complementOf", "InverseOf": "inverseOf"}
_RESTRICTIONS = {"SomeValuesFrom": "someValuesFrom", "AllValuesFrom": "allValuesFrom", "HasValue": "hasValue"}
_CARDINALITIES = {
    "MinCardinality": ("minCardinality", "minQualifiedCardinality"),
    "MaxCardinality": ("maxCardinality", "maxQualifiedCardinality"),
    "ExactCardinality": ("cardinality", "qualifiedCardinality"),
}


def add_header(index: Index, iris: Sequence[str], imports: Sequence[str]) -> None:
    """The ontology's IRI and its version's, as far as it has them, and what it imports."""
    ontology = iris[0] if iris else index.blank()
    index.add(ontology, f"{RDF}type", f"{OWL}Ontology")
    for predicate, values in ((f"{OWL}versionIRI", iris[1:]), (f"{OWL}imports", imports)):
        for value in values:
            index.add(ontology, predicate, value)


def add_axiom(index: Index, axiom: Term) -> None:  # noqa: C901 (one flat case for each shape of axiom)
    """The axiom's own annotations must have been left out."""
    match _short(axiom.name), axiom.parts:
        case "Assertion" | "PropertyAssertion", [str(predicate), str(subject), str() | tuple() as value]:
            index.add(subject, predicate, value)
        case "Declaration", [Term(kind, [str(entity)])] if kind in ENTITY_TYPES:
            index.add(entity, f"{RDF}type", ENTITY_TYPES[kind])
        case "SubPropertyOf", [Term("ObjectPropertyChain", chain), whole]:
            index.add(_node(index, whole), f"{OWL}propertyChainAxiom", _list(index, chain))
        case name, [one, other] if name in _LINKS:
            index.add(_node(index, one), _LINKS[name], _node(index, other))
        case name, [_, *_] if name in _SAME:
            first, *rest = (_node(index, part) for part in sorted(axiom.parts, key=lambda p: isinstance(p, Term)))
            for node in rest:
                index.add(first, _SAME[name], node)
        case name, [one, other] if name in _DIFFERENT:
            index.add(_node(index, one), _DIFFERENT[name][0], _node(index, other))
        case name, members if name in _DIFFERENT:
            _described(index, _DIFFERENT[name][1], members=_list(index, members))
        case "DisjointUnion", [str(whole), *members]:
            index.add(whole, f"{OWL}disjointUnionOf", _list(index, members))
        case "ClassAssertion", [kind, str(individual)]:
            index.add(individual, f"{RDF}type", _node(index, kind))
        case name, [subject] if name in _TYPES:
            index.add(_node(index, subject), f"{RDF}type", _TYPES[name])
        case "PropertyAssertion", [Term("ObjectInverseOf"), _, _]:
            pass
        case name, _ if name not in _UNUSED:
            raise _malformed(axiom)


def _node(index: Index, node: Node) -> str:
    if isinstance(node, str):
        return node
    if not isinstance(node, Term):
        raise SyntaxError(f"the text {node[0]!r:.60} stands where an entity belongs")
    kind = f"{RDFS}Datatype" if node.name.startswith("Data") else f"{OWL}Class"
    match _short(node.name), node.parts:
        case name, members if name in _LISTS:
            return _described(index, kind, **{_LISTS[name]: _list(index, members)})
        case name, [operand] if name in _UNARY:
            return _described(index, "" if name == "InverseOf" else kind, **{_UNARY[name]: _node(index, operand)})
        case name, [role, *_, filler] if name in _RESTRICTIONS:
            return _restriction(index, role, **{_RESTRICTIONS[name]: _value(index, filler)})
        case "HasSelf", [role]:
            return _restriction(index, role, hasSelf=("true", ""))
        case name, [tuple() as number, role, *rest] if name in _CARDINALITIES and rest in ([], [f"{OWL}Thing"]):
            return _restriction(index, role, **{_CARDINALITIES[name][0]: number})
        case name, [tuple() as number, role, filler] if name in _CARDINALITIES:
            on = "onDataRange" if node.name.startswith("Data") else "onClass"
            values: dict[str, str | Text] = {_CARDINALITIES[name][1]: number, on: _node(index, filler)}
            return _restriction(index, role, **values)
        case "DatatypeRestriction", [str(datatype), *_]:
            return _described(index, kind, onDatatype=datatype)
    raise _malformed(node)


def _value(index: Index, node: Node) -> str | Text:
    return node if isinstance(node, tuple) else _node(index, node)


def _restriction(index: Index, role: Node, **values: str | Text) -> str:
    return _described(index, f"{OWL}Restriction", onProperty=_node(index, role), **values)


def _described(index: Index, kind: str, /, **values: str | Text) -> str:
    node = index.blank()
    if kind:
        index.add(node, f"{RDF}type", kind)
    for name, value in values.items():
        index.add(node, OWL + name, value)
    return node


def _list(index: Index, items: Sequence[Node]) -> str:
    return index.add_list([_value(index, item) for item in items])


def _short(name: str) -> str:
    if name.startswith("Datatype") or name == "Annotation":
        return name
    return name.replace("Object", "").replace("Data", "").replace("Annotation", "")


def _malformed(term: Term) -> SyntaxError:
    return SyntaxError(f"{term.name:.60} with {len(term.parts)} such arguments is not OWL")
