"""A file's content, in the form that each parser wants it."""

import codecs
from collections.abc import Iterable, Iterator, Sequence
from io import SEEK_END
from typing import IO, TypeVar

from matcher.runtime.progress import Progress, silent

T = TypeVar("T")

CHUNK = 1 << 18
"""How many bytes are read at a time."""
# A smaller file is read too quickly for a progress bar to be of use.
_LEAST_BYTES_FOR_PROGRESS = 16 * CHUNK


class NotTextError(ValueError):
    """A file is not UTF-8 text. The message names the line."""


class Document:
    """A file's content as bytes, lines or text. Each method starts from the beginning, so the stream must seek."""

    def __init__(self, stream: IO[bytes], name: str = "", progress: Progress = silent) -> None:
        self._stream, self.name, self._size = stream, name, stream.seek(0, SEEK_END)
        self._progress = progress if self._size >= _LEAST_BYTES_FOR_PROGRESS else silent
        stream.seek(0)
        self.head = stream.read(CHUNK).removeprefix(codecs.BOM_UTF8)
        self._start = stream.tell() - len(self.head)

    def watched(self, steps: Sequence[T]) -> Iterable[T]:
        """The steps, with progress reported if the file is large."""
        return self._progress(steps, f"Reading {self.name}")

    def chunks(self, whole_lines: bool = False) -> Iterator[bytes]:
        """The bytes after any byte order mark, about `CHUNK` at a time. `whole_lines` ends each at a line's end."""
        self._stream.seek(self._start)
        for end in self.watched(range(CHUNK, self._size + CHUNK, CHUNK)):
            if chunk := self._stream.read(max(0, end - self._stream.tell())):
                yield chunk + self._stream.readline() if whole_lines else chunk

    def pieces(self) -> Iterator[tuple[int, str]]:
        """The text, some whole lines at a time, each piece with the number of its first line."""
        line = 1
        for chunk in self.chunks(whole_lines=True):
            yield line, _decoded(chunk, line)
            line += chunk.count(b"\n")

    def text(self) -> str:
        """The whole text."""
        self._stream.seek(self._start)
        return _decoded(self._stream.read(), 1)


def _decoded(content: bytes, first_line: int) -> str:
    try:
        return content.decode()
    except UnicodeDecodeError as error:
        line = first_line + content.count(b"\n", 0, error.start)
        raise NotTextError(f"line {line} is not UTF-8 text") from error
