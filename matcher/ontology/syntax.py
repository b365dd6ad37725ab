"""From a file or a graph to RDF statements."""

import codecs
import copy
import os
import re
from collections.abc import Iterator
from io import BufferedReader
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

import pyoxigraph as ox
from lxml import etree

from alignment_format.files import InputError, Location, local_path, open_input

if TYPE_CHECKING:
    import rdflib

OntologySource: TypeAlias = "Location | rdflib.Graph"

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
_CHUNK = 1 << 18
# Turtle can start with "<" too, but an IRI holds no white space and a root element needs some for its namespaces.
_XML_START = re.compile(rb"\s*<(\?xml|!|[\w:.-]+\s|html>)")


def name_of(source: OntologySource) -> str:
    return str(local_path(source)) if isinstance(source, str | os.PathLike) else "The graph"


def statements(source: OntologySource, prefixes: dict[str, str]) -> Iterator[ox.Quad]:
    """The statements of a graph, or of a file in RDF/XML, Turtle or N-Triples, whatever its name."""
    if isinstance(source, str | os.PathLike):
        return chain.from_iterable(_parsers(local_path(source), prefixes))
    prefixes.update((prefix, str(iri)) for prefix, iri in source.namespaces())
    return ox.parse(source.serialize(format="nt"), ox.RdfFormat.N_TRIPLES, lenient=True)


def _parsers(path: Path, prefixes: dict[str, str]) -> Iterator[Iterator[ox.Quad]]:
    base = path.absolute().as_uri()
    with open_input(path) as stream:
        if stream.peek(3).startswith(codecs.BOM_UTF8):
            stream.read(3)
        head = stream.peek(1)
        if head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or _XML_START.match(head):
            for document in _checked_xml(stream, path):
                yield (parser := ox.parse(document, ox.RdfFormat.RDF_XML, base_iri=base, lenient=True))
        else:  # N-Triples is a subset of Turtle.
            yield (parser := ox.parse(stream, ox.RdfFormat.TURTLE, base_iri=base, lenient=True))
        prefixes.update(parser.prefixes)


def _checked_xml(stream: BufferedReader, path: Path) -> Iterator[bytes]:
    """The file as a series of small UTF-8 documents with their entities expanded.

    pyoxigraph alone accepts truncated files, reads only UTF-8 and sets no limit on entities. libxml2 does better.
    """
    parser = etree.XMLPullParser(
        ("start",), tag=f"{{{RDF}}}RDF", resolve_entities="internal", remove_comments=True, remove_pis=True
    )
    root = None
    while chunk := stream.read(_CHUNK):
        parser.feed(chunk)
        if root is None:
            root = next((element for _, element in parser.read_events()), None)
        if root is not None and len(root) > 1:
            finished = copy.deepcopy(root)  # The last child may still be open, and stays with the parser.
            del finished[-1], root[:-1]
            yield etree.tostring(finished, encoding="utf-8")
    try:
        top = parser.close()
    except etree.XMLSyntaxError:
        # Real files declare namespaces that are not valid URIs. libxml2 reads on, and complains at the end.
        if root is None or {error.type for error in parser.feed_error_log} != {etree.ErrorTypes.WAR_NS_URI}:
            raise
        top = root.getroottree().getroot()
    if root is not top:
        raise InputError(
            f"{path} is XML, but its root element is <{etree.QName(top).localname}>, not <rdf:RDF>. "
            "Give an ontology in RDF/XML, Turtle or N-Triples."
        )
    yield etree.tostring(top, encoding="utf-8")
