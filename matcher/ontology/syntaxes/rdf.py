"""Turtle, N3, N-Triples and JSON-LD, through pyoxigraph."""

from collections.abc import Iterable, Iterator
from io import BytesIO, RawIOBase
from sys import intern
from typing import IO, cast

import pyoxigraph as ox

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.document import Document
from matcher.ontology.syntaxes.nesting import MAX_DEPTH, MAX_JSON_DEPTH, TooDeepError, checked


class _Stream(RawIOBase):
    """A document as a file for the parser to read, with its depth of nesting checked on the way."""

    def __init__(self, document: Document, max_depth: int) -> None:
        self._pieces, self._piece = checked(document.pieces(), max_depth), BytesIO()

    def read(self, size: int = -1, /) -> bytes:
        if not (content := self._piece.read(size)):
            self._piece = BytesIO(next(self._pieces, "").encode())
        return content or self._piece.read(size)


def _parser(document: Document, syntax: ox.RdfFormat, base: str) -> ox.QuadParser:
    stream = _Stream(document, MAX_JSON_DEPTH if syntax == ox.RdfFormat.JSON_LD else MAX_DEPTH)
    return ox.parse(cast(IO[bytes], stream), syntax, base_iri=base, lenient=True)


def read_turtle(document: Document, base: str, index: Index) -> None:
    """Add the statements of a Turtle, N-Triples or N3 document to the index.

    N-Triples is a subset of Turtle. N3 is nearly a superset, so it is tried when Turtle fails. If both fail, the error
    is that of the parser that got further.
    """
    try:
        _add(index, parser := _parser(document, ox.RdfFormat.TURTLE, base))
    except TooDeepError:
        raise
    except SyntaxError as error:
        index.clear()
        try:
            _add(index, _asserted(parser := _parser(document, ox.RdfFormat.N3, base)))
        except TooDeepError:
            raise
        except SyntaxError as later:
            raise (later if (later.lineno or 0) > (error.lineno or 0) else error) from None
    index.prefixes = parser.prefixes


def _add(index: Index, quads: Iterable[ox.Quad]) -> None:
    subject = ""
    for quad in quads:
        if not index.keeps(predicate := quad.predicate.value) and not index.wants_facts:
            continue
        s, o = quad.subject, quad.object
        if not isinstance(s, ox.Triple) and not isinstance(o, ox.Triple):
            name = s.value if isinstance(s, ox.NamedNode) else index.blank(s.value)
            subject = subject if name == subject else name  # Neighbouring statements then share one string.
            if isinstance(o, ox.Literal):
                index.add(subject, predicate, (o.value, intern(o.language or "")))
            else:
                index.add(subject, predicate, o.value if isinstance(o, ox.NamedNode) else index.blank(o.value))


def _asserted(quads: Iterator[ox.Quad]) -> Iterator[ox.Quad]:
    """N3's statements, without its formulas and rules."""
    while True:
        try:
            yield from (quad for quad in quads if isinstance(quad.graph_name, ox.DefaultGraph))
            return
        except SyntaxError as error:
            if "not allowed in regular RDF" not in error.msg:
                raise


def read_json_ld(document: Document, base: str, index: Index) -> None:
    """Add the statements of a JSON-LD document to the index."""
    try:
        _add(index, parser := _parser(document, ox.RdfFormat.JSON_LD, base))
    except SyntaxError as error:
        if "remote context" in error.msg:
            raise SyntaxError("its @context is in another document, which is never fetched. Paste it in") from error
        raise
    index.prefixes = parser.prefixes
