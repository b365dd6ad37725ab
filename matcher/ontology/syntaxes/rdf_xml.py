"""RDF/XML, from elements that libxml2 has checked. Handing them on to an RDF parser would take a third longer."""

from collections.abc import Iterable
from sys import intern

from lxml import etree

from matcher.ontology.index import MAX_IRI_LENGTH, Index, Table, Text
from matcher.ontology.syntaxes.references import XML_BASE, XML_LANG, resolve
from matcher.ontology.vocabulary import OWL, RDF

_ABOUT = f"{{{RDF}}}about"
_RESOURCE = f"{{{RDF}}}resource"
_DATATYPE = f"{{{RDF}}}datatype"
_TYPE = f"{RDF}type"
_DESCRIPTION = f"{RDF}Description"
_AXIOM = f"{{{OWL}}}Axiom"
_ANNOTATED = tuple(f"{{{OWL}}}annotated{part}" for part in ("Source", "Property", "Target"))
_SYNTAX = ("about", "ID", "nodeID", "resource", "parseType", "datatype")
# The first RDF specification allowed these without a namespace.
_ROLES = {name: role for role in _SYNTAX for name in (role, f"{{{RDF}}}{role}")} | {XML_BASE: "base", XML_LANG: "lang"}

_Tag = tuple[str, Table[str] | None, Table[Text] | None]
"""A tag's IRI, and the index's tables for it if statements can be appended to them directly."""
Context = tuple[str, str]
"""The base and the language that an element inherits."""


class RdfXml:
    """Adds the statements of an RDF/XML document to an index, as its elements are parsed."""

    def __init__(self, root: etree._Element, base: str, index: Index) -> None:
        self.index, self.context = index, self._attributes(root, (base, ""))[0]
        index.prefixes = {prefix or "": namespace for prefix, namespace in root.nsmap.items()}
        self._tags: dict[object, _Tag] = {}
        self._unread: list[tuple[etree._Element, str, Context]] = []
        """Nodes whose properties are yet to be read. Recursion could not follow a long list."""

    def add(self, elements: Iterable[etree._Element]) -> None:
        """Add the statements of some children of the root."""
        for element in elements:
            try:
                if element.tag == _AXIOM and not element.keys():
                    self._axiom(element)
                else:
                    self._node(element, self.context)
                while self._unread:
                    self._properties(*self._unread.pop())
            except SyntaxError as error:
                raise SyntaxError(f"{error.msg}, in the element at line {element.sourceline}") from error

    def _axiom(self, element: etree._Element) -> None:
        """Keep only the statement that an anonymous `owl:Axiom` annotates.

        Nothing can refer to such an axiom, and they are most of a large OBO export.
        """
        parts: dict[object, str | Text] = {}
        for child in element:
            if (tag := child.tag) not in self._tags:
                self._new_tag(child)
            if tag in _ANNOTATED or len(child) or len(child.keys()) > 1:  # The others describe no other node.
                link = child.get(_RESOURCE, "")
                is_plain = link.startswith("http:") and not len(child) and len(child.keys()) == 1
                parts.setdefault(tag, intern(link) if is_plain else self._object(child, self.context))
        subject, predicate, value = map(parts.get, _ANNOTATED)
        if isinstance(subject, str) and isinstance(predicate, str) and value is not None:
            self.index.reified.append((subject, predicate, value))

    def _node(self, element: etree._Element, context: Context) -> str:
        """The node that an element describes. Its type is added, and its properties are queued."""
        attributes = element.items()
        if len(attributes) == 1 and attributes[0][0] == _ABOUT and attributes[0][1].startswith("http:"):
            subject = attributes[0][1]
        elif not attributes:
            subject = self.index.blank()
        else:
            context, syntax, facts = self._attributes(element, context)
            subject = self._described(syntax, facts, context)
        if (kind := (self._tags.get(element.tag) or self._new_tag(element))[0]) != _DESCRIPTION:
            self.index.add(subject, _TYPE, kind)
        if len(element):
            self._unread.append((element, subject, context))
        return subject

    def _properties(self, element: etree._Element, subject: str, context: Context) -> None:
        """Add a node's properties. Nearly all are plain texts or links, which go straight into the index's tables."""
        tags, has_facts = self._tags, self.index.keeps_facts_of(subject)
        for child in element:
            predicate, links, texts = tags.get(child.tag) or self._new_tag(child)
            attributes = child.items()
            if len(attributes) < 2 and not len(child):
                name, value = attributes[0] if attributes else (_DATATYPE, "")
                if name in (_DATATYPE, XML_LANG):
                    if texts is None and has_facts:
                        self.index.add(subject, predicate, (child.text or "", ""))
                    elif texts is not None:
                        language = intern(value.lower()) if name == XML_LANG else "" if attributes else context[1]
                        texts.subjects.append(subject)
                        texts.values.append((child.text or "", language))
                    continue
                if name == _RESOURCE and links is not None and value.startswith("http:"):
                    links.subjects.append(subject)
                    links.values.append(value)
                    continue
            self.index.add(subject, predicate, self._object(child, context))

    def _object(self, element: etree._Element, context: Context) -> str | Text:
        """The node or literal that is the value of a property element."""
        context, syntax, facts = self._attributes(element, context)
        syntax.pop("ID", None)  # Here it names the statement.
        parse_type = syntax.get("parseType")
        if parse_type == "Resource":
            self._unread.append((element, node := self.index.blank(), context))
            return node
        if parse_type == "Collection":
            return self.index.add_list([self._node(child, context) for child in element])
        if parse_type or (len(element) and (element.text or "").strip()):
            markup = (etree.tostring(child, encoding="unicode") for child in element)
            return "".join([element.text or "", *markup]), ""
        if len(element) > 1:
            raise SyntaxError(f"<{etree.QName(element).localname}> holds {len(element)} nodes, but may hold only one")
        if len(element):
            return self._node(element[0], context)
        if "resource" in syntax or "nodeID" in syntax or (facts and not (element.text or "").strip()):
            return self._described(syntax, facts, context)
        return element.text or "", "" if "datatype" in syntax else context[1]

    def _attributes(
        self, element: etree._Element, context: Context
    ) -> tuple[Context, dict[str, str], list[tuple[str, str]]]:
        """The context inside the element, its attributes that are syntax, and those that are statements."""
        syntax, facts = {}, []
        for name, value in element.items():
            if name in _ROLES:
                syntax[_ROLES[name]] = value
            elif name.startswith("{") and not name.startswith("{http://www.w3.org/XML/"):
                facts.append((name[1:].replace("}", "", 1), value))
        if "base" in syntax or "lang" in syntax:
            context = resolve(syntax.get("base", ""), context[0]), syntax.get("lang", context[1]).lower()
        return context, syntax, facts

    def _described(self, syntax: dict[str, str], facts: list[tuple[str, str]], context: Context) -> str:
        """The node that an element's attributes name, after adding the statements among them."""
        reference = syntax.get("about", syntax.get("resource", f"#{syntax['ID']}" if "ID" in syntax else None))
        node = self.index.blank(syntax.get("nodeID", "")) if reference is None else resolve(reference, context[0])
        self.index.check_length(node)
        for predicate, value in facts:
            self.index.add(node, predicate, resolve(value, context[0]) if predicate == _TYPE else (value, context[1]))
        return node

    def _new_tag(self, element: etree._Element) -> _Tag:
        """Check a tag that is seen for the first time, and remember its IRI and tables."""
        tag = str(element.tag)
        if not tag.startswith("{") or len(tag) > MAX_IRI_LENGTH:
            raise SyntaxError(f"<{tag:.60}> has no usable namespace")
        iri = tag[1:].replace("}", "", 1)
        index, is_plain = self.index, iri != _TYPE and self.index.keeps(iri)
        self._tags[tag] = (iri, index.link_table(iri), index.text_table(iri)) if is_plain else (iri, None, None)
        return self._tags[tag]
