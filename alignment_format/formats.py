"""Reading and writing alignment files."""

from pathlib import Path

from alignment_format.files import InputError, Location, check_writable, local_path, open_input, write_whole
from alignment_format.model import Alignment
from alignment_format.rdfxml import from_rdfxml, to_rdfxml


def read_alignment(location: Location) -> Alignment:
    """Read the alignment at a path or `file:` URL."""
    path = local_path(location)
    with open_input(path) as stream:
        return from_rdfxml(stream, str(path))


def check_output(location: Location) -> Path:
    """The path that `write_alignment` would write, or the error that it would raise."""
    path = local_path(location)
    if path.suffix.lower() in (".tsv", ".csv"):
        raise InputError(f"Cannot write {path}: alignments are written as RDF/XML. Give a name that ends in .rdf.")
    check_writable(path)
    return path


def write_alignment(alignment: Alignment, location: Location) -> None:
    """Write the alignment whole, or leave the file as it was."""
    write_whole(check_output(location), to_rdfxml(alignment))
