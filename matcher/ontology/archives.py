"""Opening a file that may be compressed."""

import gzip
import lzma
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader
from pathlib import Path, PurePosixPath
from typing import IO

from alignment_format.files import InputError, open_input

# Ontologies shrink by 10 to 60 times.
FREE_BYTES, MAX_RATIO, MAX_BYTES = 32 << 20, 200, 8 << 30

_GZIP, _XZ, _ZIP = b"\x1f\x8b", b"\xfd7zXZ\0", b"PK\x03\x04"
_ONTOLOGY_SUFFIXES = {".owl", ".rdf", ".ttl", ".n3", ".nt", ".jsonld", ".owx", ".ofn", ".omn", ".obo"}


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The content, unpacked in full first, so that a bomb is refused before anything is parsed."""
    with open_input(path) as packed:
        if not packed.peek(1).startswith((_GZIP, _XZ, _ZIP)):
            yield packed
            return
        with tempfile.TemporaryFile() as plain:
            try:
                with _unpacking(packed, path) as stream:
                    while chunk := stream.read(1 << 20):
                        # A pipe cannot say how far it has been read.
                        earned = MAX_RATIO * packed.tell() if packed.seekable() else 0
                        if plain.tell() + len(chunk) > min(FREE_BYTES + earned, MAX_BYTES):
                            raise InputError(
                                f"{path} unpacks to over {MAX_RATIO} times its size, or over {MAX_BYTES >> 30} GiB. "
                                "If you trust it, unpack it first."
                            )
                        plain.write(chunk)
            except InputError:
                raise
            except (OSError, EOFError, ValueError, RuntimeError, MemoryError, *_DAMAGED) as error:
                raise InputError(f"Cannot unpack {path}: {error}. Check that it is whole.") from error
            plain.seek(0)
            yield plain


_DAMAGED = (zlib.error, lzma.LZMAError, zipfile.BadZipFile)


def _unpacking(packed: BufferedReader, path: Path) -> IO[bytes] | BufferedIOBase:
    if packed.peek(1).startswith(_GZIP):
        return gzip.open(packed)
    if packed.peek(1).startswith(_XZ):
        return lzma.open(packed)
    archive = zipfile.ZipFile(packed)
    files = [each for each in archive.infolist() if not PurePosixPath(each.filename).name.startswith(".")]
    files = [each for each in files if not each.filename.endswith("/")]
    files = [each for each in files if PurePosixPath(each.filename).suffix.lower() in _ONTOLOGY_SUFFIXES] or files
    if len(files) != 1:
        names = ", ".join(repr(each.filename) for each in files[:5])
        raise InputError(f"{path} holds {len(files)} files ({names}), not one ontology. Unpack it, and give one.")
    if files[0].compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("only deflate is supported in zip files")  # zipfile unpacks the others without a bound.
    return archive.open(files[0])
