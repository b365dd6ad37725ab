"""The work folder: the state of each long step, kept so that a run that was stopped can go on."""

import os
import shutil
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, TypeAlias
from zipfile import ZipFile

import msgspec
import numpy as np

from alignment_format.files import InputError, check_writable, replacing
from matcher.runtime.digests import digest
from matcher.runtime.notices import warn

State: TypeAlias = dict[str, Any]
"""Arrays and plain values, in dictionaries and lists."""

_CODE_AND_MODELS = (".py", ".json", ".npz", ".safetensors")
DRAFTS = ".synomap-*"
"""The pattern of the temporary files that are left behind when a process is killed while it writes."""

# Saving takes at most this share of a step's time, and stopping loses about this share of the work.
_SHARE_OF_TIME = 0.05
_MOST_SECONDS_LOST = 300
_OUTLINE_NAME = "state.msgpack"


class Checkpoint:
    """The file that holds one step's state.

    It is a zip of .npy arrays and an outline of the other values. Its checksums show damage, and reading runs no code.
    """

    def __init__(self, path: Path, interval: float | None = None) -> None:
        """`interval` is the seconds between saves.

        Without it, saves grow rarer the longer the step has run and the longer they take.
        """
        self.path, self.interval = path, interval
        self._started = self._saved_at = time.monotonic()
        self._seconds_to_save = 0.0

    @property
    def is_due(self) -> bool:
        """Whether it is time to save again."""
        now = time.monotonic()
        bearable_loss = min(_SHARE_OF_TIME * (now - self._started), _MOST_SECONDS_LOST)
        interval = max(self._seconds_to_save / _SHARE_OF_TIME, bearable_loss)
        return now - self._saved_at >= (interval if self.interval is None else self.interval)

    def load(self) -> State | None:
        """The saved state, or None if the file is missing or damaged."""
        try:
            with ZipFile(self.path) as archive:
                outline = archive.read(_OUTLINE_NAME)
                return msgspec.msgpack.decode(outline, type=State, ext_hook=lambda _, name: _array(archive, name))
        except FileNotFoundError:
            return None
        except MemoryError:
            raise
        except Exception as error:  # Damage to a zip shows as any of a dozen errors.
            warn("%s is damaged (%s), so its step is done again.", self.path, error)
            return None

    def save(self, state: State) -> None:
        """Replace the file atomically with this state."""
        started, arrays = time.monotonic(), list[Any]()

        def set_aside(array: object) -> msgspec.msgpack.Ext:
            arrays.append(array)
            return msgspec.msgpack.Ext(0, f"{len(arrays)}.npy".encode())

        outline = msgspec.msgpack.encode(state, enc_hook=set_aside)
        with _locked(self.path.parent, exclusive=False), replacing(self.path) as file, ZipFile(file, "w") as archive:
            archive.writestr(_OUTLINE_NAME, outline)
            for number, array in enumerate(arrays, 1):
                with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        self._saved_at = time.monotonic()
        self._seconds_to_save = self._saved_at - started


def _array(archive: ZipFile, name: memoryview) -> Any:
    with archive.open(bytes(name).decode()) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        if member.read():  # The checksum is only compared at the end.
            raise ValueError("an array is longer than it says")
    return array


class Work:
    """The folder of checkpoints.

    A file is named after all that its step depends on, so it is never stale and runs can share the folder.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / "synomap-steps"
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot work in {folder}: {error.strerror}. Give another --work-dir.") from error
        with _locked(self.path, exclusive=False):
            check_writable(self.path / "step")
        with _locked(self.path, exclusive=True) as nobody_writes:
            for draft in self.path.glob(DRAFTS) if nobody_writes else ():
                shutil.rmtree(draft, ignore_errors=True)

    def checkpoint(self, step: str, *inputs: object) -> Checkpoint:
        """The checkpoint of a step with these inputs."""
        return Checkpoint(self.path / f"{step}-{digest(self._version, inputs)}.zip")

    @cached_property
    def _version(self) -> str:
        """A digest of the core's source and the libraries' versions. Code can change while its version does not."""
        code = [
            file.read_bytes()
            for file in sorted(Path(__file__).parents[1].rglob("*"))
            if file.suffix in _CODE_AND_MODELS
        ]
        return digest(code, [metadata.version(name) for name in ("synomap", "numpy", "scipy")])


@contextmanager
def _locked(folder: Path, exclusive: bool) -> Iterator[bool]:
    """Lock the folder, and yield whether that succeeded.

    Writers share the lock, so whoever holds it exclusively knows that every draft was left by a dead run.
    """
    with ExitStack() as stack:
        held = False
        with suppress(ImportError, OSError):  # Some systems have no locks, and there drafts stay.
            import fcntl

            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if exclusive else fcntl.LOCK_SH)
            held = True
        yield held
