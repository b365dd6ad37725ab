"""Opening what users name, and writing files whole or not at all."""

import atexit
import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedReader, BufferedWriter
from pathlib import Path
from stat import S_ISDIR
from typing import BinaryIO
from urllib.parse import urlsplit

Location = str | os.PathLike[str]
Content = bytes | Callable[[Path], object]
"""A file's bytes, or a function that makes a folder at the path that it is given."""

_DESCRIPTOR = re.compile(r"/(?:dev|proc/\d+)/fd/(\d+)")


class InputError(ValueError):
    """A file, option or setting that the user can put right. The message says how."""


def local_path(location: Location) -> Path:
    """The path that a path or a `file:` URL names."""
    if not isinstance(location, str | os.PathLike) or "\0" in str(location):
        raise InputError(f"{location!r:.80} is not a path. Give the name of a file, or a file: URL.")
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
    with _writing(path), suppress(FileNotFoundError):
        path.stat()  # It fails for a loop of links, or a name that is too long.
    if path.is_dir():
        raise InputError(f"Cannot write {path}: it is a folder. Give a file name.")
    if path.exists() and not os.access(path, os.W_OK):
        raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")
    if not is_stream(path):
        with staging(path):
            pass


def check_new_folder(path: Path) -> None:
    """Fail now if a folder could not be made here without replacing something."""
    with staging(path), suppress(FileNotFoundError):
        if not S_ISDIR(path.stat().st_mode) or any(path.iterdir()):
            raise InputError(f"{path} already holds something. Give a new or empty folder.")


def write_whole(path: Path, content: Content) -> None:
    """Replace the file in one step, so that a failure leaves the old one as it was."""
    write_together([(path, content)])


def write_together(outputs: Sequence[tuple[Path | BinaryIO, Content]]) -> None:
    """Replace all of the files, or none. Streams cannot be taken back, so they are written once the files are ready."""
    with ExitStack() as folders:
        drafts, streams = {}, []
        for place, content in outputs:
            if isinstance(content, bytes) and (not isinstance(place, Path) or is_stream(place)):
                streams.append((place, content))
            elif isinstance(place, Path):
                with _writing(place):
                    drafts[place] = Path(folders.enter_context(_folder_beside(place)), "draft")
                    if isinstance(content, bytes):
                        with _drafting(drafts[place], place) as stream:
                            stream.write(content)
                    else:
                        content(drafts[place])
        for place, content in streams:
            _send(place, content)
        _swap_in(drafts)


@contextmanager
def replacing(path: Path) -> Iterator[BufferedWriter]:
    """A stream whose content takes the file's place in one step, once all of it is on the disk."""
    with staging(path) as draft:
        with _drafting(draft, path) as stream:
            yield stream
        draft.replace(os.path.realpath(path))


@contextmanager
def staging(path: Path) -> Iterator[Path]:
    """A free name on the same file system as `path`, from which a rename is atomic."""
    with _writing(path), _folder_beside(path) as folder:
        yield Path(folder, "draft")


def is_stream(path: Path) -> bool:
    """Whether the path must be written to, not replaced: a pipe, a device, or a file that the shell has opened."""
    return path.is_char_device() or path.is_fifo() or _descriptor(path) is not None


def _descriptor(path: Path) -> int | None:
    """The open file that a name such as /dev/stdout leads to."""
    while not (found := _DESCRIPTOR.fullmatch(f"{os.path.realpath(path.parent)}/{path.name}")):
        if not (path.is_symlink() and path.exists()):
            return None
        path = path.parent / path.readlink()
    return int(found[1])


def _send(place: Path | BinaryIO, content: bytes) -> None:
    if isinstance(place, Path):
        opened = _descriptor(place)
        with place.open("wb") if opened is None else os.fdopen(os.dup(opened), "wb") as stream:
            stream.write(content)
        return
    rest = memoryview(content)
    while rest:  # Where Python runs unbuffered, as under torchrun, one write may take only a part.
        rest = rest[place.write(rest) :]
    place.flush()


def _swap_in(drafts: dict[Path, Path]) -> None:
    """Rename each draft to its place. If one fails, or the process is stopped meanwhile, the old files come back."""
    places = {draft: Path(os.path.realpath(path)) for path, draft in drafts.items()}

    def undo() -> None:
        if any(draft.exists() for draft in places):
            for draft in [each for each in places if not each.exists()]:
                old = draft.with_name("old")
                old.replace(places[draft]) if old.exists() else places[draft].replace(draft)

    for path, draft in list(drafts.items())[:-1]:
        if path.is_file():
            with _writing(path):
                shutil.copy2(path, draft.with_name("old"))
    atexit.register(undo)  # The command exits on a signal without raising.
    try:
        for path, draft in drafts.items():
            with _writing(path):
                draft.replace(places[draft])
    finally:
        undo()
        atexit.unregister(undo)


@contextmanager
def _drafting(draft: Path, path: Path) -> Iterator[BufferedWriter]:
    with draft.open("wb") as stream:
        yield stream
        stream.flush()
        os.fsync(stream.fileno())
    if path.exists():
        draft.chmod(path.stat().st_mode)


def _folder_beside(path: Path) -> "tempfile.TemporaryDirectory[str]":
    return tempfile.TemporaryDirectory(prefix=".synomap-", dir=Path(os.path.realpath(path)).parent)


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. Choose another place.") from error
