"""Opening a file that may be compressed."""

import gzip
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from io import BufferedIOBase, BufferedReader, RawIOBase
from pathlib import Path, PurePosixPath
from typing import IO, Any

from alignment_format.files import InputError, open_input

# Ontologies shrink by 10 to 60 times.
FREE_BYTES, MAX_RATIO, MAX_BYTES = 32 << 20, 200, 8 << 30

_GZIP, _XZ, _ZIP = b"\x1f\x8b", b"\xfd7zXZ\0", b"PK\x03\x04"
_DAMAGED = (zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_ONTOLOGY_SUFFIXES = {".owl", ".rdf", ".ttl", ".n3", ".nt", ".jsonld", ".owx", ".ofn", ".omn", ".obo"}


@contextmanager
def open_stream(path: Path) -> Iterator[BufferedReader]:
    """The content, unpacked as it is read."""
    with open_input(path) as packed:
        is_packed = packed.peek(1).startswith((_GZIP, _XZ, _ZIP))
        yield BufferedReader(_Unpacked(packed, path), 1 << 20) if is_packed else packed


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """The content, unpacked in full first, so that a bomb is refused before anything is parsed. It can seek."""
    with open_stream(path) as stream:
        if stream.seekable():
            yield stream
            return
        with tempfile.TemporaryFile() as plain:
            try:
                shutil.copyfileobj(stream, plain)
                plain.seek(0)
            except OSError as error:
                raise InputError(
                    f"Cannot unpack {path} into {tempfile.gettempdir()}: {error.strerror}. "
                    "Set TMPDIR to a folder with more room."
                ) from error
            yield plain


class _Unpacked(RawIOBase):
    def __init__(self, packed: BufferedReader, path: Path) -> None:
        self.packed, self.path, self.size = packed, path, 0

    @cached_property
    def stream(self) -> IO[bytes] | BufferedIOBase:
        return _unpacking(self.packed, self.path)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            chunk = self.stream.read(len(buffer))
        except InputError:
            raise
        except (OSError, EOFError, ValueError, RuntimeError, *_DAMAGED) as error:
            raise InputError(f"Cannot unpack {self.path}: {error}. Check that it is whole.") from error
        self.size += len(chunk)
        earned = MAX_RATIO * self.packed.tell() if self.packed.seekable() else 0  # A pipe cannot say how far it is.
        if self.size > min(FREE_BYTES + earned, MAX_BYTES):
            raise InputError(
                f"{self.path} unpacks to over {MAX_RATIO} times its size, or over {MAX_BYTES >> 30} GiB. "
                "If you trust it, unpack it first."
            )
        buffer[: len(chunk)] = chunk
        return len(chunk)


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
