"""Reading and writing alignment files. The tabular formats are imported on use, since a plain run has no need."""

from pathlib import Path

from alignment_format.files import InputError, Location, check_writable, local_path, open_input, write_whole
from alignment_format.model import Alignment
from alignment_format.rdfxml import from_rdfxml, to_rdfxml

# Byte-order marks, white space, and the zeros of UTF-16.
_BEFORE_XML = b"\xef\xbb\xbf\xfe\xff\0 \t\r\n"


def read_alignment(location: Location) -> Alignment:
    """Read the alignment at a path or `file:` URL. Its content tells the format."""
    path = local_path(location)
    with open_input(path) as stream:
        if stream.peek(1).lstrip(_BEFORE_XML).startswith(b"<"):
            return from_rdfxml(stream, str(path))
        from alignment_format import bioml, sssom, tables

        table = tables.read_table(stream.read(), str(path), (*sssom.COLUMNS, *bioml.COLUMNS))
    return sssom.from_sssom(table, str(path)) if "subject_id" in table.columns else bioml.from_tsv(table)


def check_output(location: Location) -> Path:
    """The path that `write_alignment` would write, or the error that it would raise."""
    path = local_path(location)
    if path.suffix.lower() in (".csv", ".xlsx", ".html"):
        raise InputError(f"Cannot write an alignment as {path}. Give a name that ends in .rdf, .sssom.tsv or .tsv.")
    check_writable(path)
    return path


def write_alignment(alignment: Alignment, location: Location) -> None:
    """Write the alignment whole, or leave the file as it was. Its name picks the format."""
    path = check_output(location)
    if path.name.lower().endswith((".sssom.tsv", ".sssom")):
        from alignment_format.sssom import to_sssom as write
    elif path.suffix.lower() == ".tsv":
        from alignment_format.bioml import to_tsv as write
    else:
        write = to_rdfxml
    write_whole(path, write(alignment))
