"""OWL's Manchester syntax."""

import re
from collections.abc import Callable
from typing import TypeVar

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.axioms import Node, Term, add_header
from matcher.ontology.syntaxes.document import Document
from matcher.ontology.syntaxes.nesting import TooDeepError
from matcher.ontology.syntaxes.tokens import Tokens
from matcher.ontology.syntaxes.usage import add_owl_axiom
from matcher.ontology.vocabulary import OWL, RDF, RDFS, XSD

T = TypeVar("T")

# The parser recurses. Each level of nesting takes two of the thousand stack frames that Python allows.
MAX_MANCHESTER_DEPTH = 256

_FRAMES = {
    "Class:": "Class",
    "ObjectProperty:": "ObjectProperty",
    "DataProperty:": "DataProperty",
    "AnnotationProperty:": "AnnotationProperty",
    "Individual:": "NamedIndividual",
    "Datatype:": "Datatype",
}
_GROUPS = {
    "EquivalentClasses:": "EquivalentClasses",
    "DisjointClasses:": "DisjointClasses",
    "EquivalentProperties:": "EquivalentProperties",
    "DisjointProperties:": "DisjointProperties",
    "SameIndividual:": "SameIndividual",
    "DifferentIndividuals:": "DifferentIndividuals",
}
# The axiom that a section makes of the frame's subject and each of its items.
_SECTIONS = {
    "SubClassOf:": "SubClassOf",
    "SubPropertyOf:": "Sub{kind}Of",
    "EquivalentTo:": "Equivalent{plural}",
    "DisjointWith:": "Disjoint{plural}",
    "Domain:": "{kind}Domain",
    "Range:": "{kind}Range",
    "InverseOf:": "InverseObjectProperties",
    "SameAs:": "SameIndividual",
    "DifferentFrom:": "DifferentIndividuals",
}
# The sections whose axiom has the item first and the subject second.
_REVERSED_SECTIONS = {
    "Types:": "ClassAssertion",
    "SuperClassOf:": "SubClassOf",
    "SubPropertyChain:": "SubObjectPropertyOf",
}
_TOP_LEVEL_KEYWORDS = {*_FRAMES, *_GROUPS, "Rule:", "Prefix:", "Ontology:", "Import:", ""}
_OTHER_SECTIONS = {"Annotations:", "Facts:", "Characteristics:", "DisjointUnionOf:", "HasKey:"}
_KEYWORDS = {*_TOP_LEVEL_KEYWORDS, *_SECTIONS, *_REVERSED_SECTIONS, *_OTHER_SECTIONS}
_QUANTIFIERS = {"some": "SomeValuesFrom", "only": "AllValuesFrom"}
_CARDINALITIES = {"min": "MinCardinality", "max": "MaxCardinality", "exactly": "ExactCardinality"}
_DATA_RANGES = ("UnionOf", "IntersectionOf", "ComplementOf", "OneOf", "DatatypeRestriction")
_DATATYPES = (XSD, f"{RDFS}Literal", f"{RDF}PlainLiteral", f"{RDF}XMLLiteral", f"{OWL}real", f"{OWL}rational")
_EXPRESSION_ENDS = {*_KEYWORDS, ",", ")", "and", "or", "that"}
_BARE_LITERAL = re.compile(r"true|false|[+-]?\.?\d[\d.]*([eE][+-]?\d+)?[fF]?")


def read_manchester(document: Document, base: str, index: Index) -> None:
    """Add the statements of a document in Manchester syntax to the index."""
    tokens = _Parser(document, base, index)
    try:
        tokens.document()
    except SyntaxError as error:
        tokens.locate(error)
        raise


class _Parser(Tokens):
    """A recursive-descent parser. Most methods read the part of the grammar that they are named for."""

    def document(self) -> None:
        names, imports = [], []
        while self.next:
            keyword = self.take()
            if keyword == "Prefix:":
                self.declare_prefix()
            elif keyword == "Ontology:":
                while self.next not in _KEYWORDS:
                    names.append(self.entity())
            elif keyword == "Import:":
                imports.append(self.entity())
            elif keyword == "Annotations:":
                self.items(self.fact)
            elif keyword == "Rule:":
                self.skip_to(_TOP_LEVEL_KEYWORDS)
            elif keyword in _GROUPS:
                self.add(_GROUPS[keyword], *self.items(self.expression))
            else:
                self.frame(keyword)
        add_header(self.index, names, imports)

    def frame(self, keyword: str) -> None:
        if keyword not in _FRAMES:
            raise SyntaxError(f"{keyword!r:.60} stands where a frame such as 'Class:' belongs")
        self.annotations(1)
        subject, kind = self.expression(), _FRAMES[keyword]
        if isinstance(subject, str):
            self.add("Declaration", Term(kind, [subject]))
        while self.next not in _TOP_LEVEL_KEYWORDS:
            self.section(self.take(), subject, kind)

    def section(self, keyword: str, subject: Node, kind: str) -> None:
        axioms: list[Term] = []
        if keyword in ("Annotations:", "Facts:"):
            name = "AnnotationAssertion" if keyword == "Annotations:" else "PropertyAssertion"
            axioms = [Term(name, [fact[0], subject, fact[1]]) for fact in self.items(self.fact) if fact]
        elif keyword in _SECTIONS:
            plural = kind.replace("Property", "Properties") if kind.endswith("Property") else "Classes"
            name = "DatatypeDefinition" if kind == "Datatype" else _SECTIONS[keyword].format(kind=kind, plural=plural)
            axioms = [Term(name, [subject, item]) for item in self.items(self.expression)]
        elif keyword in _REVERSED_SECTIONS:
            items = self.items(self.chain if keyword == "SubPropertyChain:" else self.expression)
            axioms = [Term(_REVERSED_SECTIONS[keyword], [item, subject]) for item in items]
        elif keyword == "Characteristics:":
            axioms = [Term(f"{trait}Property", [subject]) for trait in self.items(self.take)]
        elif keyword == "DisjointUnionOf:":
            axioms = [Term("DisjointUnion", [subject, *self.items(self.expression)])]
        elif keyword == "HasKey:":
            self.annotations(1)
            self.skip_to(_KEYWORDS)
        else:
            raise SyntaxError(f"{keyword!r:.60} stands where a comma or a keyword such as 'SubClassOf:' belongs")
        for axiom in axioms:
            add_owl_axiom(self.index, axiom)

    def add(self, name: str, *parts: Node) -> None:
        add_owl_axiom(self.index, Term(name, parts))

    def skip_to(self, ends: set[str]) -> None:
        while self.next not in ends:
            self.take()

    def items(self, item: Callable[[], T], depth: int = 1) -> list[T]:
        """Read a comma-separated list, skipping its items' annotations."""
        found: list[T] = []
        while not found or self.skip(","):
            self.annotations(depth)
            found.append(item())
        return found

    def annotations(self, depth: int) -> None:
        if depth > MAX_MANCHESTER_DEPTH:
            raise TooDeepError(MAX_MANCHESTER_DEPTH)
        while self.skip("Annotations:"):
            self.items(self.fact, depth + 1)

    def fact(self) -> tuple[str, Node] | None:
        """Read a property and its value. A negated fact gives None."""
        denied = self.skip("not")
        fact = self.entity(), self.literal_or_entity()
        return None if denied else fact

    def entity(self) -> str:
        if (token := self.take()) in _KEYWORDS:
            raise SyntaxError(f"{token!r} stands where a name belongs")
        return self.iri(token)

    def literal_or_entity(self) -> Node:
        if self.next.startswith('"'):
            return self.value(self.take())
        return (self.take(), "") if _BARE_LITERAL.fullmatch(self.next) else self.entity()

    def chain(self) -> Node:
        roles = [self.primary(1)]
        while self.skip("o"):
            roles.append(self.primary(1))
        return Term("ObjectPropertyChain", roles)

    def expression(self, depth: int = 1) -> Node:
        options: list[Node] = []
        while not options or self.skip("or"):
            parts = [self.primary(depth)]
            while self.skip("and") or self.skip("that"):
                parts.append(self.primary(depth))
            options.append(Term("IntersectionOf", parts) if len(parts) > 1 else parts[0])
        return Term("UnionOf", options) if len(options) > 1 else options[0]

    def primary(self, depth: int) -> Node:
        if depth > MAX_MANCHESTER_DEPTH:
            raise TooDeepError(MAX_MANCHESTER_DEPTH)
        if self.skip("not"):
            return Term("ComplementOf", [self.primary(depth + 1)])
        if self.skip("("):
            inner = self.expression(depth + 1)
            self.expect(")")
            return inner
        if self.skip("{"):
            members = self.items(self.literal_or_entity, depth)
            self.expect("}")
            return Term("OneOf", members)
        if self.skip("inverse"):
            bracketed, role = self.skip("("), self.entity()
            if bracketed:
                self.expect(")")
            return self.restriction(Term("ObjectInverseOf", [role]), depth)
        return self.restriction(self.entity(), depth)

    def restriction(self, role: Node, depth: int) -> Node:
        """Read the restriction that starts with this name, or return the name if none follows."""
        if self.next in _QUANTIFIERS:
            return _restriction(_QUANTIFIERS[self.take()], role, self.primary(depth + 1))
        if self.next in _CARDINALITIES:
            name, number = _CARDINALITIES[self.take()], (self.take(), "")
            filler = () if self.next in _EXPRESSION_ENDS else (self.primary(depth + 1),)
            return _restriction(name, number, role, *filler)
        if self.skip("value"):
            return _restriction("HasValue", role, self.literal_or_entity())
        if self.skip("Self"):
            return Term("ObjectHasSelf", [role])
        if self.skip("["):
            self.skip_to({"]"})
            self.take()
            return Term("DatatypeRestriction", [role])
        return role


def _restriction(name: str, *parts: Node) -> Term:
    """The term for a restriction: on data if its filler is a literal or a datatype, and otherwise on objects.

    The syntax itself does not say which it is.
    """
    filler = parts[-1]
    while isinstance(filler, Term) and filler.name in _DATA_RANGES:
        filler = filler.parts[0]
    is_data = isinstance(filler, tuple) or (isinstance(filler, str) and filler.startswith(_DATATYPES))
    return Term(("Data" if is_data else "Object") + name, parts)
