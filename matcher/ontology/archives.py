"""Opening a file that may be compressed."""

import gzip
import lzma
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedIOBase, BufferedReader, RawIOBase
from pathlib import Path, PurePosixPath
from typing import IO, Any

from alignment_format.files import InputError, open_input

# Limits against decompression bombs. A file may unpack to a fixed allowance plus a multiple of its packed size, and
# never to more than MAX_BYTES. Real ontologies shrink by 10 to 60 times.
FREE_BYTES = 32 << 20
MAX_RATIO = 200
MAX_BYTES = 8 << 30

_GZIP_START = b"\x1f\x8b"
_XZ_START = b"\xfd7zXZ\0"
_ZIP_START = b"PK\x03\x04"
_DAMAGE_ERRORS = (zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_ONTOLOGY_SUFFIXES = {".owl", ".rdf", ".ttl", ".n3", ".nt", ".jsonld", ".owx", ".ofn", ".omn", ".obo"}


@contextmanager
def open_stream(path: Path) -> Iterator[BufferedReader]:
    """Open a file for reading. A gzip, xz or zip file is unpacked as it is read."""
    with open_input(path) as packed:
        is_packed = packed.peek(1).startswith((_GZIP_START, _XZ_START, _ZIP_START))
        yield BufferedReader(_Unpacked(packed, path), 1 << 20) if is_packed else packed


@contextmanager
def open_unpacked(path: Path) -> Iterator[IO[bytes]]:
    """Open a file as a seekable stream. It is unpacked in full first, so a bomb is refused before any parsing."""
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
    """The content of a compressed file. Reading raises `InputError` if it is damaged or grows past the limits."""

    def __init__(self, packed: BufferedReader, path: Path) -> None:
        self.packed, self.path, self.size = packed, path, 0
        self.stream: IO[bytes] | BufferedIOBase | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self.stream = self.stream or _unpacking(self.packed, self.path)
            chunk = self.stream.read(len(buffer))
        except InputError:
            raise
        except (OSError, EOFError, ValueError, RuntimeError, *_DAMAGE_ERRORS) as error:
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
    """The stream that unpacks the file. For a zip file, it is that of the one ontology in it."""
    if packed.peek(1).startswith(_GZIP_START):
        return gzip.open(packed)
    if packed.peek(1).startswith(_XZ_START):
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
