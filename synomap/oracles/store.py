"""The file in which answers are kept as they come: one JSON object on each line."""

import os
import threading
from pathlib import Path

import msgspec

from alignment_format.files import InputError, check_writable
from matcher.run.questions import Answer, Question

_FORMAT_VERSION = 1
_START = b'{"version":'
_WRITING = threading.Lock()


class Record(msgspec.Struct, frozen=True):
    version: int
    source: str
    target: str
    labels: tuple[str, str]
    answer: Answer
    model: str = ""
    """Empty for a person's answer."""
    prompt: str = ""
    """A digest of what the model was sent. If a label or a definition changes, the model is asked again."""
    fault: str = ""
    """Why the model's reply is no answer, if it is none."""


class Store:
    """Lines are only ever added, so a run that is stopped at any moment loses no answer."""

    def __init__(self, path: Path) -> None:
        check_writable(path)
        self.path = path
        self.records()

    def records(self) -> list[Record]:
        """All that the file holds, the earliest first."""
        found, content = [], self.path.read_bytes() if self.path.is_file() else b""
        for number, line in enumerate(content.removeprefix(b"\xef\xbb\xbf").splitlines(), 1):
            try:
                found += [msgspec.json.decode(line, type=Record)] if line.strip() else []
            except (msgspec.DecodeError, UnicodeError) as error:
                is_cut_short = line[: len(_START)] == _START[: len(line)] and not line.rstrip().endswith(b"}")
                if not is_cut_short:
                    raise InputError(
                        f"{self.path}, line {number} is no stored answer: {error}. "
                        "Mend or remove the line, or name another file with --oracle-answers."
                    ) from error
        if any(each.version > _FORMAT_VERSION for each in found):
            raise InputError(f"{self.path} was written by a later synomap. Upgrade, or give --oracle-answers another.")
        return found

    def add(self, question: Question, answer: Answer, model: str = "", prompt: str = "", fault: str = "") -> Record:
        labels = question.about_source.label, question.about_target.label
        record = Record(_FORMAT_VERSION, question.source, question.target, labels, answer, model, prompt, fault)
        try:
            with _WRITING, self.path.open("a+b") as stream:
                stream.seek(max(stream.tell() - 1, 0))
                stream.write(b"\n" * (stream.read(1) not in b"\n") + msgspec.json.encode(record) + b"\n")
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            raise InputError(
                f"Cannot write {self.path}: {error.strerror}. Name another with --oracle-answers."
            ) from error
        return record
