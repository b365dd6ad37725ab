"""RDF/XML and OWL/XML, a few children of the root at a time.

pyoxigraph alone accepts truncated files, reads only UTF-8 and sets no limit on entities. libxml2 does better.
"""

import copy
from collections.abc import Iterable, Iterator

import pyoxigraph as ox
from lxml import etree

from matcher.ontology.index import Index
from matcher.ontology.vocabulary import OWL, RDF

_RDF_ROOT, _OWL_ROOT = f"{{{RDF}}}RDF", f"{{{OWL}}}Ontology"


def read_xml(chunks: Iterable[bytes], base: str, index: Index) -> None:
    owl = None
    for root, finished in _pieces(chunks):
        if root.tag == _OWL_ROOT:
            from matcher.ontology.syntaxes.owl_xml import OwlXml  # On demand, as the other syntaxes are.

            owl = owl or OwlXml(root, base, index)
            owl.add(root[:finished])
        else:
            index.prefixes = {prefix or "": namespace for prefix, namespace in root.nsmap.items()}
            index.add_quads(_quads(root, finished, base))


def _pieces(chunks: Iterable[bytes]) -> Iterator[tuple[etree._Element, int]]:
    """The root as it grows, and how many of its children are complete. Those are then removed."""
    parser = etree.XMLPullParser(
        ("start",),
        tag=(_RDF_ROOT, _OWL_ROOT),
        resolve_entities="internal",
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
    )
    root = None
    for number, chunk in enumerate(chunks):
        if number == 0 and any(mark in chunk[:200].lower() for mark in (b"<!doctype html", b"<html")):
            raise SyntaxError("it is an HTML page, such as a server sends when a download fails")
        parser.feed(chunk)
        for _, element in parser.read_events():
            root = _checked_root(element.getroottree().getroot())
        if root is not None and len(root) > 1:
            yield root, len(root) - 1  # The last child may still be open.
            del root[:-1]
    try:
        root = _checked_root(parser.close())
    except etree.XMLSyntaxError:
        # Real files declare namespaces that are not valid URIs. libxml2 reads on, and complains at the end.
        if root is None or {error.type for error in parser.feed_error_log} != {etree.ErrorTypes.WAR_NS_URI}:
            raise
    yield root, len(root)


def _checked_root(root: etree._Element) -> etree._Element:
    if root.tag not in (_RDF_ROOT, _OWL_ROOT):
        name = str(root.tag).rpartition("}")[2]
        raise SyntaxError(f"its root element is <{name}>, not RDF's <rdf:RDF> or OWL's <Ontology>")
    return root


def _quads(root: etree._Element, finished: int, base: str) -> list[ox.Quad]:
    if finished == len(root):
        document = etree.tostring(root, encoding="utf-8")
    else:  # Cutting the text at a mark is quicker than copying the tree. The parser has removed all other comments.
        root[finished].addprevious(etree.Comment(""))
        text = etree.tostring(root, encoding="utf-8")
        document = text[: text.rindex(b"<!---->")] + text[text.rindex(b"</") :]
        del root[finished]
    try:
        return _parse(document, base)
    except SyntaxError:
        return [quad for child in root[:finished] for quad in _mended_quads(root, child, base)]


def _mended_quads(root: etree._Element, child: etree._Element, base: str) -> list[ox.Quad]:
    """One child on its own, so that an error has a line, and with identifiers that need not be XML names."""
    alone = etree.Element(root.tag, dict(root.attrib))
    alone.append(copy.deepcopy(child))
    for element in alone.iter():
        if (name := element.get(f"{{{RDF}}}nodeID")) is not None and not _is_name(name):
            element.set(f"{{{RDF}}}nodeID", f"n{name.encode().hex()}")
        if (name := element.get(f"{{{RDF}}}ID")) is not None and not _is_name(name):
            del element.attrib[f"{{{RDF}}}ID"]
            element.set(f"{{{RDF}}}about", f"#{name}")
    try:
        return _parse(etree.tostring(alone, encoding="utf-8"), base)
    except SyntaxError as error:
        raise SyntaxError(f"{error.msg}, in the element at line {child.sourceline}") from error


def _is_name(name: str) -> bool:
    try:
        return etree.QName(name).localname == name
    except ValueError:
        return False


def _parse(document: bytes, base: str) -> list[ox.Quad]:
    return list(ox.parse(document, ox.RdfFormat.RDF_XML, base_iri=base, lenient=True))
