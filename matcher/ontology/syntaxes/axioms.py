"""From OWL's axioms, shaped as in the functional syntax, to RDF statements, by OWL 2's mapping to RDF graphs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from matcher.ontology.index import Index, Text
from matcher.ontology.vocabulary import OWL, RDF, RDFS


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

# The tables below use short names, since RDF does not tell object, data and annotation axioms apart.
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
    """Add the ontology's header. `iris` are its own IRI and then its version's, as far as it has them."""
    ontology = iris[0] if iris else index.blank()
    index.add(ontology, f"{RDF}type", f"{OWL}Ontology")
    for predicate, values in ((f"{OWL}versionIRI", iris[1:]), (f"{OWL}imports", imports)):
        for value in values:
            index.add(ontology, predicate, value)


def add_axiom(index: Index, axiom: Term) -> None:
    """Add an axiom's statements. Its own annotations must have been left out."""
    name, parts = short_name(axiom.name), axiom.parts
    # Most axioms are assertions, and a `match` would take several times as long over them.
    if name in ("Assertion", "PropertyAssertion") and len(parts) == 3:
        predicate, subject, value = parts
        if isinstance(predicate, str) and isinstance(subject, str) and not isinstance(value, Term):
            index.add(subject, predicate, value)
            return
    expressions = _Expressions(index)
    _add_statement(index, axiom, expressions)
    while expressions.pending:
        expressions.describe(*expressions.pending.pop())


def _add_statement(index: Index, axiom: Term, nodes: "_Expressions") -> None:  # noqa: C901 (one flat case for each shape of axiom)
    match short_name(axiom.name), axiom.parts:
        case "Declaration", [Term(kind, [str(entity)])] if kind in ENTITY_TYPES:
            index.add(entity, f"{RDF}type", ENTITY_TYPES[kind])
        case "SubPropertyOf", [Term("ObjectPropertyChain", chain), whole]:
            index.add(nodes.node(whole), f"{OWL}propertyChainAxiom", nodes.list_of(chain))
        case name, [one, other] if name in _LINKS:
            index.add(nodes.node(one), _LINKS[name], nodes.node(other))
        case name, [_, *_] if name in _SAME:
            first, *rest = (nodes.node(part) for part in sorted(axiom.parts, key=lambda p: isinstance(p, Term)))
            for node in rest:
                index.add(first, _SAME[name], node)
        case name, [one, other] if name in _DIFFERENT:
            index.add(nodes.node(one), _DIFFERENT[name][0], nodes.node(other))
        case name, members if name in _DIFFERENT:
            nodes.add(index.blank(), _DIFFERENT[name][1], members=nodes.list_of(members))
        case "DisjointUnion", [str(whole), *members]:
            index.add(whole, f"{OWL}disjointUnionOf", nodes.list_of(members))
        case "ClassAssertion", [kind, str(individual)]:
            index.add(individual, f"{RDF}type", nodes.node(kind))
        case name, [subject] if name in _TYPES:
            index.add(nodes.node(subject), f"{RDF}type", _TYPES[name])
        case "PropertyAssertion", [Term("ObjectInverseOf"), _, _]:
            pass
        case name, _ if name not in _UNUSED:
            raise _malformed(axiom)


class _Expressions:
    """Turns expressions into RDF. Each gets its blank node at once and its statements later, to avoid recursion."""

    __slots__ = ("index", "pending")

    def __init__(self, index: Index) -> None:
        self.index = index
        self.pending: list[tuple[str, Term]] = []

    def node(self, part: Node) -> str:
        """The node for an IRI or an expression. An expression is queued in `pending`."""
        if isinstance(part, str):
            return part
        if not isinstance(part, Term):
            raise SyntaxError(f"the text {part[0]!r:.60} stands where an entity belongs")
        self.pending.append((node := self.index.blank(), part))
        return node

    def value(self, part: Node) -> str | Text:
        return part if isinstance(part, tuple) else self.node(part)

    def list_of(self, parts: Sequence[Node]) -> str:
        return self.index.add_list([self.value(part) for part in parts])

    def describe(self, node: str, term: Term) -> None:
        """Add the statements that define an expression's node."""
        is_data = term.name.startswith("Data")
        kind = f"{RDFS}Datatype" if is_data else f"{OWL}Class"
        match short_name(term.name), term.parts:
            case name, members if name in _LISTS:
                self.add(node, kind, **{_LISTS[name]: self.list_of(members)})
            case name, [operand] if name in _UNARY:
                self.add(node, "" if name == "InverseOf" else kind, **{_UNARY[name]: self.node(operand)})
            case name, [role, *_, filler] if name in _RESTRICTIONS:
                self._restrict(node, role, {_RESTRICTIONS[name]: self.value(filler)})
            case "HasSelf", [role]:
                self._restrict(node, role, {"hasSelf": ("true", "")})
            case name, [tuple() as number, role, *rest] if name in _CARDINALITIES and rest in ([], [f"{OWL}Thing"]):
                self._restrict(node, role, {_CARDINALITIES[name][0]: number})
            case name, [tuple() as number, role, filler] if name in _CARDINALITIES:
                on = "onDataRange" if is_data else "onClass"
                self._restrict(node, role, {_CARDINALITIES[name][1]: number, on: self.node(filler)})
            case "DatatypeRestriction", [str(datatype), *_]:
                self.add(node, kind, onDatatype=datatype)
            case _:
                raise _malformed(term)

    def add(self, node: str, kind: str, /, **values: str | Text) -> None:
        """Add a node's type, if one is given, and a statement for each keyword, which names an OWL predicate."""
        if kind:
            self.index.add(node, f"{RDF}type", kind)
        for name, value in values.items():
            self.index.add(node, OWL + name, value)

    def _restrict(self, node: str, role: Node, values: dict[str, str | Text]) -> None:
        self.add(node, f"{OWL}Restriction", onProperty=self.node(role), **values)


@lru_cache(maxsize=256)
def short_name(name: str) -> str:
    """The name of an axiom or expression without "Object", "Data" and "Annotation"."""
    if name.startswith("Datatype") or name == "Annotation":
        return name
    return name.replace("Object", "").replace("Data", "").replace("Annotation", "")


def _malformed(term: Term) -> SyntaxError:
    return SyntaxError(f"{term.name:.60} with {len(term.parts)} such arguments is not OWL")
