"""The output folder of a run: checkpoints while it lasts, and then the model."""

import hashlib
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from alignment_format.files import InputError, check_writable, staging, write_whole
from matcher.bert.model import Bert
from matcher.runtime.work import DRAFTS, Checkpoint
from matcher.ubert.settings import Pretraining
from matcher.ubert.terminology import Terminology


class Folder:
    """The output folder. A marker file in it describes the run until that has finished."""

    def __init__(self, path: Path, settings: Pretraining) -> None:
        self.path, self.settings = path, settings
        self.work = path / "checkpoints"
        self.marker = path / "unfinished-pretraining.json"

    def check(self) -> None:
        """Fail now, unless the folder is new, is empty or holds an unfinished run."""
        if self.path.exists() and not self.marker.is_file() and not self._is_empty():
            raise InputError(f"{self.path} already holds something. Give a new or empty folder.")
        check_writable(self.marker if self.path.exists() else self.path)

    def _is_empty(self) -> bool:
        return self.path.is_dir() and all(each.match(DRAFTS) for each in self.path.iterdir())

    def claim(self, terminology: Terminology, passages: Sequence[str]) -> None:
        """Begin a run, or go on with one that has the same data and settings."""
        for file in terminology.files:
            if file.resolve().is_relative_to(self.path.resolve()):
                raise InputError(f"{file} is an input, and could be lost. Move it out of {self.path}.")
        # Unfinished runs have this hash on disk. It is fed text by text, so that the UMLS is not held twice.
        digest = hashlib.sha256(terminology.concept.tobytes() + terminology.text.tobytes())
        for texts in (terminology.texts, passages):
            for text in texts:
                digest.update(f"{text}\n".encode())
        run = msgspec.to_builtins(self.settings) | {"data": digest.hexdigest()}
        del run["checkpoint_seconds"], run["bert"]["device"]
        description = msgspec.json.format(msgspec.json.encode(run))
        if self.marker.exists() and self.marker.read_bytes() != description:
            raise InputError(
                f"{self.path} holds an unfinished run with other data or settings, which {self.marker.name} lists. "
                "Repeat its command, delete it, or give another folder."
            )
        self.path.mkdir(exist_ok=True)
        write_whole(self.marker, description)
        self.work.mkdir(exist_ok=True)

    def checkpoint(self, stage: str) -> Checkpoint:
        """The file in which a stage of training keeps its progress."""
        return Checkpoint(self.work / f"{stage}.zip", self.settings.checkpoint_seconds)

    def finish(self, bert: Bert, documents: Mapping[str, bytes]) -> None:
        """Save the model and the documents, and remove the checkpoints and the marker.

        config.json is moved in last. Nothing loads a folder without it, so a half-written model is never used.
        """
        with staging(self.marker) as draft:
            bert.save(draft)
            for name, content in documents.items():
                write_whole(draft / name, content)
            for file in sorted(draft.iterdir(), key=lambda file: file.name == "config.json"):
                file.replace(self.path / file.name)
        for leftover in (self.work, *self.path.glob(DRAFTS)):
            shutil.rmtree(leftover)
        self.marker.unlink()
