"""From a file in any syntax, or a graph, to an index of its statements.

A parser raises `SyntaxError`, as lxml and pyoxigraph do, with the line in the message.
"""

import os
import re
from collections.abc import Iterator, Sequence, Set
from contextlib import contextmanager
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeAlias, cast

from alignment_format.files import InputError, Location, local_path
from matcher.ontology.archives import open_unpacked
from matcher.ontology.index import Index
from matcher.ontology.syntaxes.document import Document, NotTextError
from matcher.ontology.syntaxes.nesting import TooDeepError
from matcher.ontology.syntaxes.xml import read_xml
from matcher.ontology.vocabulary import NO_BASE
from matcher.runtime.progress import Progress, silent

if TYPE_CHECKING:
    import rdflib

OntologySource: TypeAlias = "Location | rdflib.Graph | Sequence[Any]"
"""A file or a graph, or a table in memory: a list of terms or of dictionaries, or a DataFrame."""

_START_PATTERNS = {
    # Turtle can start with "<" too, but an IRI holds no white space and a root element needs some for its namespaces.
    "XML": rb"<(\?xml|!|[\w.-]+(:[\w.-]+)?\s|(?i:html|head|body|h1|error)>)",
    "OBO Graphs JSON": rb'\{.*?"graphs"\s*:\s*\[',
    "JSON-LD": rb"(\[\s*)?\{",
    "OWL functional syntax": rb"(Prefix|Ontology)\s*\(",
    "Manchester syntax": rb"(Prefix|Ontology|Class):",
    "OBO": rb"(?i:\[[ \t]*(Term|Typedef|Instance)[ \t]*\]|format-version:)|(?!prefix:)[a-z][\w-]+:[ \t]",
    "a Git LFS pointer": rb"version https://git-lfs",
}
# Imported on demand: compiling their patterns would add a twentieth to a short run.
_TEXT_READERS = {
    "OBO Graphs JSON": "obographs:read_obographs",
    "JSON-LD": "rdf:read_json_ld",
    "OWL functional syntax": "functional:read_functional",
    "Manchester syntax": "manchester:read_manchester",
    "OBO": "obo:read_obo",
    "Turtle": "rdf:read_turtle",
}


def syntax_of(head: bytes) -> str:
    """The syntax that a file starts like, after any comments. Turtle stands for N3 and N-Triples too."""
    start = re.sub(rb"\A(\xff\xfe|\xfe\xff)?(\s+|[#!].*)*+", b"", head.replace(b"\0", b""))
    return next((name for name, pattern in _START_PATTERNS.items() if re.match(pattern, start, re.DOTALL)), "Turtle")


def name_of(source: OntologySource) -> str:
    """What to call an ontology in a message. It raises `InputError` if the source is not a path, a URL or a graph."""
    if isinstance(source, str) and "\n" in source.strip():
        raise InputError(f"{source!r:.60} is text, not a path. Save the ontology in a file, or give an rdflib.Graph.")
    if isinstance(source, str | os.PathLike):
        return str(local_path(source))
    from rdflib import Graph  # Slow to import, and seldom needed.

    if not isinstance(source, Graph):
        raise InputError(
            f"An ontology must be a path, a file: URL or an rdflib.Graph, not {type(source).__name__}. "
            "Terms may also be given as a list or a DataFrame."
        )
    return "The graph"


def read_index(
    source: OntologySource,
    annotations: Set[str],
    base: str | None = None,
    progress: Progress = silent,
    wants_facts: bool = False,
) -> Index:
    """Read one document, without its imports.

    Relative IRIs start from `base`, or else from the file. A graph or a pipe has no address, so it gets `NO_BASE`.
    """
    index = Index(annotations, wants_facts)
    if isinstance(source, str | os.PathLike):
        index.path = path = local_path(source)
        _read_file(path, base, index, progress)
    else:
        from matcher.ontology.syntaxes.graph import read_graph

        with _explaining(name_of(source), "RDF"):
            read_graph(cast("rdflib.Graph", source), base or NO_BASE, index)
            index.add_reified()
    return index


def _read_file(path: Path, base: str | None, index: Index, progress: Progress) -> None:
    with open_unpacked(path) as stream:
        base = base or (path.absolute().as_uri() if path.is_file() else NO_BASE)
        document = Document(stream, path.name, progress)
        if (syntax := syntax_of(document.head)) == "a Git LFS pointer":
            raise InputError(f"{path} is {syntax}, not the ontology. Run `git lfs pull`, or download the file itself.")
        read = read_xml if syntax == "XML" else resolve_name(f"{__name__}.{_TEXT_READERS[syntax]}")
        with _explaining(str(path), syntax):
            read(document, base, index)
            index.add_reified()


@contextmanager
def _explaining(name: str, syntax: str) -> Iterator[None]:
    """Turn a parser's errors into an `InputError` that says what to do next."""
    try:
        yield
    except NotTextError as error:
        raise InputError(f"Cannot parse {name}: {error}. Save it as UTF-8.") from error
    except TooDeepError as error:
        raise InputError(f"Cannot parse {name}: {error.msg}. Save it as N-Triples, which does not nest.") from error
    except SyntaxError as error:
        cause = " ".join(error.msg.split()).rstrip(".")
        raise InputError(
            f"Cannot parse {name} as {syntax}: {cause:.400}. "
            "Check that it is a whole ontology, in a syntax that docs/inputs.md lists."
        ) from error
