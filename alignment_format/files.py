"""Opening what users name, and writing files whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedReader, BufferedWriter
from pathlib import Path
from urllib.parse import urlsplit

Location = str | os.PathLike[str]


class InputError(ValueError):
    """A file, option or setting that the user can put right. The message says how."""


def local_path(location: Location) -> Path:
    """The path that a path or a `file:` URL names."""
    if not isinstance(location, str) or not location.lower().startswith(("file:", "http://", "https://")):
        return Path(location)
    from urllib.request import url2pathname  # Slow to import, and seldom needed.

    url = urlsplit(location)
    if url.scheme != "file" or url.netloc not in ("", "localhost"):
        raise InputError(f"{location} is not on this machine. Download it and give its path.")
    return Path(url2pathname(url.path))


@contextmanager
def open_input(path: Path) -> Iterator[BufferedReader]:
    """Open a file that must exist and hold something."""
    try:
        stream = path.open("rb")
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from error
    with stream:
        if not stream.peek(1):
            raise InputError(f"{path} is empty. Check that it was saved or downloaded in full.")
        yield stream


def check_writable(path: Path) -> None:
    """Fail now, rather than after the work, if `write_whole` would."""
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Give a file name.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")
    if not _is_stream(path):
        with staging(path):
            pass


def check_new_folder(path: Path) -> None:
    """Fail now if a folder could not be made here without replacing something."""
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{path} already holds something. Give a new or empty folder.")
    with staging(path):
        pass


def write_whole(path: Path, content: bytes) -> None:
    """Replace the file in one step, so that a failure leaves the old one as it was."""
    if _is_stream(path):
        path.write_bytes(content)
        return
    with replacing(path) as stream:
        stream.write(content)


@contextmanager
def replacing(path: Path) -> Iterator[BufferedWriter]:
    """What is written takes the file's place in one step, once all of it is on the disk."""
    with staging(path) as draft:
        with draft.open("wb") as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path.resolve())


@contextmanager
def staging(path: Path) -> Iterator[Path]:
    """A free name on the same file system as `path`, from which a rename is atomic."""
    try:
        with tempfile.TemporaryDirectory(prefix=".synomap-", dir=path.resolve().parent) as folder:
            yield Path(folder, "draft")
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error


def _is_stream(path: Path) -> bool:
    """Pipes and devices such as /dev/null must be written to, not replaced."""
    return path.is_char_device() or path.is_fifo()
