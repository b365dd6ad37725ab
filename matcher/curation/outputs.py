"""The files that a command will write. They are checked before its work, so that writing them loses nothing."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import BinaryIO

from alignment_format.direction import turned
from alignment_format.files import Content, InputError, Location, check_writable, is_stream, local_path, write_together
from alignment_format.formats import held_alignment
from alignment_format.model import Alignment, Correspondence
from matcher.known.rows import is_decision, remarks

_HOW_TO_UPDATE = "To update the file, name it as both --input-alignment and --export of `synomap match`."
_MODEL_FILES = ("*config.json", "*token*.json", "vocab.*", "merges.txt", "*.model", "*.safetensors*", "*.bin")


class Outputs:
    """The output files of one command, with the checks that keep them from replacing anything of value.

    The constructor raises an `InputError` if an output cannot be written, or is also an input or another output. Only
    the `export` may also be an input alignment, because it alone carries all decisions on.
    """

    def __init__(
        self, outputs: Iterable[Location | None] = (), inputs: Iterable[object] = (), export: Location | None = None
    ) -> None:
        self._paths: list[Path] = []
        self._export = None if export is None else local_path(export)
        for path in (local_path(each) for each in (*outputs, export) if each is not None):
            check_writable(path)
            self._refuse(path, "another output")
            if not path.is_char_device():
                self._paths.append(path)
        self._stamps = {path: _stamp(path) for path in self._paths if not is_stream(path)}
        self._read: Sequence[Alignment] | None = None
        self.spare(inputs)

    @property
    def first_file(self) -> Path | None:
        """The first output that is a plain file."""
        return next(iter(self._stamps), None)

    def spare(self, inputs: Iterable[object]) -> None:
        """Raise an error if an output is one of these inputs. Items that are not locations are skipped.

        Call it again for inputs that come to light later, such as imports.
        """
        for each in inputs:
            if isinstance(each, str | os.PathLike):
                self._refuse(local_path(each), "an input")

    def spare_model(self, model: str) -> None:
        """Raise an error if `model` names a folder, and an output is one of the model's files there."""
        self.spare(file for pattern in _MODEL_FILES for file in Path(model).glob(pattern))

    def spare_folder(self, work: Location | None) -> None:
        """Raise an error if an output is the work folder or a folder above it, even one that is yet to be made."""
        for folder in () if work is None else (local_path(work), *local_path(work).absolute().parents):
            self._refuse(folder, "a folder of --work-dir")

    def is_export(self, location: object) -> bool:
        """Whether this input is the file that the export will replace."""
        if self._export is None or not isinstance(location, str | os.PathLike):
            return False
        return _is_same(local_path(location), self._export)

    def spare_decisions(self, read: Sequence[Alignment] = ()) -> None:
        """Raise an error if an output holds decisions or comments that are not in the alignments that were `read`."""
        self._read = read
        for path in self._stamps:
            self._check_decisions(path)

    def write(self, contents: Sequence[tuple[Location | BinaryIO, Content]]) -> None:
        """Replace all the outputs or none.

        Files that have changed are checked again, since someone may have saved decisions to one during the run.
        """
        for path, stamp in self._stamps.items():
            if self._read is None or _stamp(path) != stamp:
                self._check_decisions(path)
        write_together([(local_path(at) if isinstance(at, str | os.PathLike) else at, each) for at, each in contents])

    def _check_decisions(self, path: Path) -> None:
        held = [row for row in held_alignment(path).rows if is_decision(row) or remarks(row)]
        if not held:
            return
        read = [each for alignment in self._read or () for row in alignment.rows for each in (row, turned(row))]
        statements, pairs = set(map(_statement, read)), {row.cell[:2] for row in read}
        # An alignment holds only copies of decisions, and those may since have been changed where they are kept.
        is_copy = path is not self._export and all(row.is_mapping for row in held)
        lost = [row for row in held if _statement(row) not in statements and not (is_copy and row.cell[:2] in pairs)]
        if lost:
            advice = "If they are old copies, remove the file." if is_copy else _HOW_TO_UPDATE
            raise InputError(
                f"{path} holds decisions or comments that this run has not read, and they would be lost: {len(lost)} "
                f"rows, the first in {lost[0].origin}. {advice} Otherwise choose another name."
            )

    def _refuse(self, path: Path, role: str) -> None:
        for output in self._paths:
            if _is_same(path, output):
                raise InputError(f"{output} is also {role}, and would be lost. Choose another name for the output.")


def _statement(row: Correspondence) -> object:
    """What a person has said in the row."""
    return row.cell[:2], (row.relation, row.negated) if is_decision(row) else None, frozenset(remarks(row).items())


def _is_same(one: Path, other: Path) -> bool:
    """Whether two names lead to one file, as those that differ in case may."""
    try:
        return one.samefile(other)
    except OSError:
        return os.path.realpath(one) == os.path.realpath(other)


def _stamp(path: Path) -> tuple[int, int] | None:
    """The file's modification time and size, by which a change shows, or None if there is no file."""
    return (path.stat().st_mtime_ns, path.stat().st_size) if path.exists() else None
