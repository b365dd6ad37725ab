"""OWL/XML, which is the functional syntax written as elements."""

from collections.abc import Iterable

from lxml import etree

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.axioms import ENTITY_TYPES, Node, Term, add_axiom, add_header
from matcher.ontology.syntaxes.references import XML_BASE, XML_LANG, expand, is_absolute, resolve, tag_name
from matcher.ontology.syntaxes.usage import add_owl_axiom


class OwlXml:
    """Adds the statements of an OWL/XML document to an index, as its elements are parsed."""

    def __init__(self, root: etree._Element, base: str, index: Index) -> None:
        self.index = index
        names = [iri for key in ("ontologyIRI", "versionIRI") if (iri := root.get(key))]
        self.base = resolve(root.get(XML_BASE) or root.get("ontologyIRI") or base, base)
        self.names = [resolve(iri, self.base) for iri in names]
        add_header(index, self.names, ())

    def add(self, elements: Iterable[etree._Element]) -> None:
        """Add the statements of some children of the root."""
        for element in elements:
            try:
                if (name := tag_name(element)) == "Prefix":
                    self.index.prefixes[element.get("name", "")] = self._iri(element.get("IRI", ""), element)
                elif name == "Import":
                    add_header(self.index, self.names, [resolve((element.text or "").strip(), self.base)])
                elif name == "Declaration":
                    entities = [each for each in element if tag_name(each) != "Annotation"]
                    parts = [Term(tag_name(each), [self._entity(each)]) for each in entities]
                    add_axiom(self.index, Term(name, parts))
                else:
                    add_owl_axiom(self.index, self._axiom(name, element))
            except SyntaxError as error:
                raise SyntaxError(f"{error.msg}, at line {element.sourceline}") from error

    def _axiom(self, name: str, element: etree._Element) -> Term:
        """The term for an axiom's element. It is filled from the outside in, to avoid recursion."""
        axiom: list[Node] = []
        unread = [(element, axiom)]
        for parent, parts in unread:
            for child in parent:
                if (kind := tag_name(child)) in ENTITY_TYPES or kind == "Variable":
                    parts.append(self._entity(child))
                elif kind == "Literal":
                    parts.append((child.text or "", child.get(XML_LANG, "").lower()))
                elif kind in ("IRI", "AbbreviatedIRI"):
                    text = (child.text or "").strip()
                    parts.append(self._iri(text, child) if kind == "IRI" else expand(text, self.index))
                elif kind == "AnonymousIndividual":
                    parts.append(self.index.blank(child.get("nodeID", "")))
                elif kind != "Annotation":
                    inner: list[Node] = [] if (number := child.get("cardinality")) is None else [(number, "")]
                    parts.append(Term(kind, inner))
                    unread.append((child, inner))
        return Term(name, axiom)

    def _entity(self, element: etree._Element) -> str:
        if (iri := element.get("IRI")) is not None:
            return self._iri(iri, element)
        if (name := element.get("abbreviatedIRI")) is None:
            raise SyntaxError(f"<{tag_name(element):.60}> has neither an IRI nor an abbreviatedIRI")
        return expand(name, self.index)

    def _iri(self, iri: str, element: etree._Element) -> str:
        """The absolute IRI for one that is written in an element.

        A relative IRI is appended to `xml:base` as text, because the OWL API, and so Protégé, cuts the base off as
        text. That never leaves a second "#" or a leading "./" or "../", so those are resolved as in a URL. Prefixed
        names are expanded, because Horned-OWL writes them where IRIs belong.
        """
        if iri.startswith(("http://", "https://", "urn:", "file:")):
            return iri
        if ":" in iri and iri.partition(":")[0] in self.index.prefixes:
            return expand(iri, self.index)
        if is_absolute(iri):
            return iri
        if (base := element.base) is None or not is_absolute(base):
            return resolve(iri, self.base)
        return resolve(iri, base) if iri.startswith(("#", "./", "../")) else base + iri
