"""OWL/XML, which is the functional syntax written as elements."""

from collections.abc import Iterable

from lxml import etree

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.axioms import ENTITY_TYPES, MAX_DEPTH, TOO_DEEP, Node, Term, add_axiom, add_header
from matcher.ontology.syntaxes.references import XML_BASE, XML_LANG, expand, resolve


class OwlXml:
    def __init__(self, root: etree._Element, base: str, index: Index) -> None:
        self.index = index
        names = [iri for key in ("ontologyIRI", "versionIRI") if (iri := root.get(key))]
        self.base = resolve(root.get(XML_BASE) or root.get("ontologyIRI") or base, base)
        self.names = [resolve(iri, self.base) for iri in names]
        add_header(index, self.names, ())

    def add(self, elements: Iterable[etree._Element]) -> None:
        """Some children of the root."""
        for element in elements:
            try:
                if (name := _name(element)) == "Prefix":
                    self.index.prefixes[element.get("name", "")] = self._iri(element.get("IRI", ""))
                elif name == "Import":
                    add_header(self.index, self.names, [self._iri((element.text or "").strip())])
                elif name == "Declaration":
                    parts = [Term(_name(each), [self._node(each, 1)]) for each in _arguments(element)]
                    add_axiom(self.index, Term(name, parts))
                else:
                    add_axiom(self.index, Term(name, [self._node(each, 1) for each in _arguments(element)]))
            except SyntaxError as error:
                raise SyntaxError(f"{error.msg}, at line {element.sourceline}") from error

    def _node(self, element: etree._Element, depth: int) -> Node:
        name = _name(element)
        if name in ENTITY_TYPES or name == "Variable":
            iri = element.get("IRI")
            return expand(element.get("abbreviatedIRI", "?:"), self.index) if iri is None else self._iri(iri)
        if name == "Literal":
            return element.text or "", element.get(XML_LANG, "").lower()
        if name in ("IRI", "AbbreviatedIRI"):
            text = (element.text or "").strip()
            return self._iri(text) if name == "IRI" else expand(text, self.index)
        if name == "AnonymousIndividual":
            return self.index.blank(element.get("nodeID", ""))
        if depth > MAX_DEPTH:
            raise SyntaxError(TOO_DEEP)
        parts = [self._node(each, depth + 1) for each in _arguments(element)]
        return Term(name, parts if (number := element.get("cardinality")) is None else [(number, ""), *parts])

    def _iri(self, iri: str) -> str:
        return resolve(iri, self.base)


def _name(element: etree._Element) -> str:
    return str(element.tag).rpartition("}")[2]


def _arguments(element: etree._Element) -> list[etree._Element]:
    return [each for each in element if not str(each.tag).endswith("}Annotation")]
