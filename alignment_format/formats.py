"""Reading and writing alignment files. The tabular formats are imported on use, since a plain run has no need."""

import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence, Set
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple, cast

from alignment_format.files import InputError, Location, check_writable, local_path, open_input, write_whole
from alignment_format.model import Alignment, Correspondence
from alignment_format.rdfxml import from_rdfxml, to_rdfxml
from alignment_format.workbooks import is_workbook

AlignmentSource = Location | Alignment | Iterable[Correspondence]

# Byte-order marks, white space, and the zeros of UTF-16.
_BEFORE_XML = b"\xef\xbb\xbf\xfe\xff\0 \t\r\n"
_ENOUGH_TO_TELL = 1 << 20
_XML_SIGN = re.compile(rb"<(\w+:)?cell\b")
_OUR_SCORE = re.compile(rb"<melt:\w+_confidence>[^<]*</melt:\w+>")
_TABLE_SIGN = re.compile(rb"subject.?id|src.?entity")
_FORMAT_SUFFIXES = {
    *(".rdf", ".xml", ".owl", ".tsv", ".sssom", ".html", ".htm"),
    *(".ttl", ".turtle", ".n3", ".nt", ".nq", ".trig", ".jsonld", ".obo", ".ofn", ".omn", ".owx"),
    *(".json", ".jsonl", ".yaml", ".yml", ".csv", ".xlsx", ".xls", ".ods", ".parquet", ".pdf"),
    *(".gz", ".tgz", ".bz2", ".xz", ".zst", ".zip", ".7z", ".tar"),
}


class Format(NamedTuple):
    """A kind of output, and the endings that its name may have."""

    what: str
    suffixes: tuple[str, ...]
    usual: str

    def check(self, path: Path) -> None:
        """Refuse a name that promises another format. One that promises none, such as `out.1`, is let through."""
        if path.suffix.lower() in _FORMAT_SUFFIXES and not path.name.lower().endswith(self.suffixes):
            raise InputError(f"Cannot write {self.what} as {path}. Give a name that ends in {self.usual}.")


ALIGNMENT = Format(
    "an alignment",
    (".rdf", ".xml", ".owl", ".tsv", ".sssom", ".skos.ttl"),
    ".rdf, .sssom.tsv, .tsv, .bridge.owl or .skos.ttl",
)
EXPORT = Format("the export", (".tsv", ".sssom"), ".sssom.tsv")
PAGE = Format("the report", (".html", ".htm"), ".html")
RELATION_MODEL = Format("a relation model", (".npz",), ".npz")
ANSWERS = Format("the answers", (".tsv", ".csv", ".xlsx", ".sssom"), ".tsv, .csv, .xlsx or .sssom.tsv")
TABLE = Format("a table", (".tsv",), ".tsv")


def read_alignment(location: Location) -> Alignment:
    """Read the alignment at a path or `file:` URL. Its content tells the format."""
    path = local_path(location)
    with open_input(path) as stream:
        if stream.peek(1).lstrip(_BEFORE_XML).startswith(b"<"):
            return from_rdfxml(stream, str(path))
        from alignment_format import bioml, sssom, tables

        table = tables.read_table(stream.read(), str(path), sssom.KNOWN_COLUMNS, bioml.COLUMNS)
    return sssom.from_sssom(table, str(path)) if "subject_id" in table.columns else bioml.from_tsv(table, str(path))


def held_alignment(path: Path) -> Alignment:
    """The alignment in a file that is about to be replaced, or an empty one if the file holds something else."""
    if not path.is_file() or not path.stat().st_size:
        return Alignment()
    with open_input(path) as stream:
        start = stream.read(_ENOUGH_TO_TELL)
    if is_workbook(start):
        with suppress(InputError):
            return read_alignment(path)
    start = start.replace(b"\0", b"").lower()
    is_xml = start.lstrip(_BEFORE_XML).startswith(b"<")
    if not (_XML_SIGN if is_xml else _TABLE_SIGN).search(start) or b"tgtcandidates" in start:
        return Alignment()
    try:
        if is_xml:  # The scores are most of the file, and nobody's decision.
            return from_rdfxml(io.BytesIO(_OUR_SCORE.sub(b"", path.read_bytes())), str(path))
        return read_alignment(path)
    except InputError as error:
        raise InputError(f"{path} would be replaced, but may hold decisions. Remove it, or mend it: {error}") from error


def as_alignment(given: AlignmentSource) -> Alignment:
    """The alignment that a caller gave: as such, as a file, or as a list of correspondences."""
    if isinstance(given, str | os.PathLike):
        return read_alignment(given)
    if isinstance(given, Alignment):
        return given
    if isinstance(given, Sequence | Set | Iterator):
        return Alignment(cast(Iterable[Correspondence], given))
    raise InputError(f"A {type(given).__name__} is no alignment. Give a path, an Alignment or Correspondences.")


def alignment_bytes(alignment: Alignment, name: str, scores: bool = False) -> bytes:
    """The alignment in the format that a file's name asks for. SSSOM has the proposals' `scores` only if asked."""
    if name.lower().endswith((".sssom.tsv", ".sssom")):
        from alignment_format.sssom import to_sssom

        return to_sssom(alignment, scores)
    if name.lower().endswith(".bridge.owl"):
        from alignment_format.axioms import to_bridge as write
    elif name.lower().endswith(".skos.ttl"):
        from alignment_format.axioms import to_skos as write
    elif name.lower().endswith(".tsv"):
        from alignment_format.bioml import to_tsv as write
    else:
        write = to_rdfxml
    return write(alignment)


def write_alignment(
    alignment: Alignment | Iterable[Correspondence], location: Location, *, scores: bool = False
) -> None:
    """Write the alignment whole, or leave the file as it was. Its name picks the format."""
    ALIGNMENT.check(path := local_path(location))
    check_writable(path)
    write_whole(path, alignment_bytes(as_alignment(alignment), path.name, scores))
