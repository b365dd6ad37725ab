"""The files that a command will write, checked before its work against all that it reads."""

import os
from collections.abc import Iterable
from pathlib import Path

from alignment_format.files import InputError, Location, check_writable, local_path

_MODEL_FILES = ("*config.json", "*token*.json", "vocab.*", "merges.txt", "*.model", "*.safetensors*", "*.bin")


class Outputs:
    """Making one fails if an output could not be written, or would replace an input or another output."""

    def __init__(self, outputs: Iterable[Location | None] = (), inputs: Iterable[object] = ()) -> None:
        self._paths: dict[Path, Path] = {}
        for path in (local_path(each) for each in outputs if each is not None):
            check_writable(path)
            self._refuse(path, "another output")
            if not path.is_char_device():
                self._paths[path.resolve()] = path
        self.spare(inputs)

    def spare(self, inputs: Iterable[object]) -> None:
        """Check inputs that came to light later, such as imports. Whatever is not a location is passed over."""
        for each in inputs:
            if isinstance(each, str | os.PathLike):
                self._refuse(local_path(each), "an input")

    def spare_model(self, model: str) -> None:
        if Path(model).is_dir():
            self.spare(file for pattern in _MODEL_FILES for file in Path(model).glob(pattern))

    def spare_folder(self, work: Location | None) -> None:
        """The work folder, and those above it, may be yet to be made."""
        for folder in () if work is None else (local_path(work), *local_path(work).absolute().parents):
            self._refuse(folder, "a folder of --work-dir")

    def _refuse(self, path: Path, role: str) -> None:
        if output := self._paths.get(Path(os.path.realpath(path))):
            raise InputError(f"{output} is also {role}, and would be lost. Choose another name for the output.")
