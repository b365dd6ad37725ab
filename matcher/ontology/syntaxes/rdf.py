"""Turtle, N3, N-Triples and JSON-LD, through pyoxigraph."""

import re
from collections.abc import Iterable, Iterator

import pyoxigraph as ox

from matcher.ontology.index import Index
from matcher.ontology.syntaxes.axioms import MAX_DEPTH, TOO_DEEP

# The next bracket outside texts, IRIs and comments. Closing quotes are optional, so nothing is scanned twice.
_BRACKET = re.compile(
    r"""(?: [^][(){}<>"'\#\\]++ | <(?!<)[^>\n]*+>? | >(?!>) | \#[^\r\n]*+ | \\.?
    | "{3}(?:[^"\\]++|\\.|"(?!""))*+(?:"{3})? | "(?:[^"\\]++|\\.)*+"?
    | '{3}(?:[^'\\]++|\\.|'(?!''))*+(?:'{3})? | '(?:[^'\\]++|\\.)*+'?
    )*+ (?: (?P<open>[\[({]|<<) | (?P<close>[\])}]|>>) | \Z )""",
    re.VERBOSE | re.DOTALL,
)


def check_nesting(text: str) -> None:
    """For Turtle and JSON. A native parser that runs out of stack ends the process."""
    depth = 0
    for bracket in _BRACKET.finditer(text):
        depth = depth + 1 if bracket.lastgroup == "open" else max(0, depth - 1)
        if depth > MAX_DEPTH:
            line = text.count("\n", 0, bracket.end()) + 1
            raise SyntaxError(f"{TOO_DEEP}, at line {line}")


def read_turtle(text: str, base: str, index: Index) -> None:
    """N-Triples is a subset of Turtle, and N3 nearly a superset."""
    check_nesting(text)
    draft = Index(index.annotations)
    try:
        _add(draft, parser := ox.parse(text, ox.RdfFormat.TURTLE, base_iri=base, lenient=True))
    except SyntaxError as error:
        try:
            _add(index, _asserted(parser := ox.parse(text, ox.RdfFormat.N3, base_iri=base, lenient=True)))
        except SyntaxError as later:
            raise (later if (later.lineno or 0) > (error.lineno or 0) else error) from None
    else:
        index.update(draft)
    index.prefixes = parser.prefixes


def _add(index: Index, quads: Iterable[ox.Quad]) -> None:
    for quad in quads:
        s, o = quad.subject, quad.object
        if not isinstance(s, ox.Triple) and not isinstance(o, ox.Triple):
            subject = s.value if isinstance(s, ox.NamedNode) else index.blank(s.value)
            if isinstance(o, ox.Literal):
                index.add(subject, quad.predicate.value, (o.value, o.language or ""))
            else:
                index.add(
                    subject, quad.predicate.value, o.value if isinstance(o, ox.NamedNode) else index.blank(o.value)
                )


def _asserted(quads: Iterator[ox.Quad]) -> Iterator[ox.Quad]:
    """N3's statements, without its formulas and rules."""
    while True:
        try:
            yield from (quad for quad in quads if isinstance(quad.graph_name, ox.DefaultGraph))
            return
        except SyntaxError as error:
            if "not allowed in regular RDF" not in error.msg:
                raise


def read_json_ld(text: str, base: str, index: Index) -> None:
    check_nesting(text)
    try:
        _add(index, parser := ox.parse(text, ox.RdfFormat.JSON_LD, base_iri=base, lenient=True))
    except SyntaxError as error:
        if "remote context" in error.msg:
            raise SyntaxError("its @context is in another document, which is never fetched. Paste it in") from error
        raise
    index.prefixes = parser.prefixes
