"""RDF/XML and OWL/XML, a few children of the root at a time. libxml2 decodes, and limits entities and depth."""

from collections.abc import Iterable, Iterator

from lxml import etree

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.document import Document
from matcher.ontology.syntaxes.nesting import MAX_DEPTH, TooDeepError
from matcher.ontology.syntaxes.owl_xml import OwlXml
from matcher.ontology.syntaxes.rdf_xml import RdfXml
from matcher.ontology.syntaxes.references import tag_name
from matcher.ontology.vocabulary import OWL, RDF

_RDF_ROOT, _OWL_ROOT = f"{{{RDF}}}RDF", f"{{{OWL}}}Ontology"
# `huge_tree` raises the depth from 256 to MAX_DEPTH. Older releases of libxml2 would drop their limits altogether.
_HAS_HUGE_LIMITS = etree.LIBXML_VERSION >= (2, 14)
_MAX_XML_DEPTH = MAX_DEPTH if _HAS_HUGE_LIMITS else 256


def read_xml(document: Document, base: str, index: Index) -> None:
    """Add the statements of an RDF/XML or OWL/XML document to the index. The root element tells which it is."""
    reader = None
    try:
        for root, finished in _pieces(document.chunks()):
            reader = reader or (OwlXml if root.tag == _OWL_ROOT else RdfXml)(root, base, index)
            reader.add(root[:finished])
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise TooDeepError(_MAX_XML_DEPTH, error.lineno) from error
        raise


def _pieces(chunks: Iterable[bytes]) -> Iterator[tuple[etree._Element, int]]:
    """Yield the root as it grows, with the number of its complete children. Those are then removed, to save memory."""
    parser = etree.XMLPullParser(
        ("start",),
        tag=(_RDF_ROOT, _OWL_ROOT),
        resolve_entities="internal",
        huge_tree=_HAS_HUGE_LIMITS,
        remove_comments=True,
        remove_pis=True,
        remove_blank_text=True,
    )
    root = None
    for number, chunk in enumerate(chunks):
        if number == 0 and any(mark in chunk[:200].lower() for mark in (b"<!doctype html", b"<html")):
            raise SyntaxError("it is an HTML page, such as a server sends when a download fails")
        parser.feed(chunk if number else chunk.lstrip())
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
        raise SyntaxError(f"its root element is <{tag_name(root)}>, not RDF's <rdf:RDF> or OWL's <Ontology>")
    return root
