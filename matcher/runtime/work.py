"""The work folder: the state of each long step, kept so that a run that was stopped can go on."""

import os
import shutil
import time
import zipfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from importlib import metadata
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
import numpy as np

from alignment_format.files import InputError, check_writable, replacing
from matcher.runtime.digests import digest
from matcher.runtime.notices import warn

State: TypeAlias = dict[str, Any]
"""Arrays and plain values, in dictionaries and lists."""

DRAFTS = ".synomap-*"
"""What a killed write leaves behind."""

# Saving takes at most this share of a step's time, and stopping loses about this share, or these seconds.
_SHARE, _MOST_SECONDS = 0.05, 300
_OUTLINE = "state.msgpack"


class Checkpoint:
    """One step's file: a zip, whose checksums show damage, of .npy arrays and an outline. Reading runs no code."""

    def __init__(self, path: Path, interval: float | None = None) -> None:
        """Without an interval, saves grow rarer the longer the step has run and the longer they take."""
        self.path, self.interval = path, interval
        self._started = self._saved_at = time.monotonic()
        self._cost = 0.0

    @property
    def is_due(self) -> bool:
        now = time.monotonic()
        fitting = max(self._cost / _SHARE, min(_SHARE * (now - self._started), _MOST_SECONDS))
        return now - self._saved_at >= (fitting if self.interval is None else self.interval)

    def load(self) -> State | None:
        try:
            with zipfile.ZipFile(self.path) as archive:
                outline = archive.read(_OUTLINE)
                return msgspec.msgpack.decode(outline, type=State, ext_hook=lambda _, name: _array(archive, name))
        except FileNotFoundError:
            return None
        except MemoryError:
            raise
        except Exception as error:  # Damage to a zip shows as any of a dozen errors.
            warn("%s is damaged (%s), so its step is done again.", self.path, error)
            return None

    def save(self, state: State) -> None:
        started, arrays = time.monotonic(), list[Any]()

        def set_aside(array: object) -> msgspec.msgpack.Ext:
            arrays.append(array)
            return msgspec.msgpack.Ext(0, f"{len(arrays)}.npy".encode())

        outline = msgspec.msgpack.encode(state, enc_hook=set_aside)
        with (
            _locked(self.path.parent, alone=False),
            replacing(self.path) as stream,
            zipfile.ZipFile(stream, "w") as archive,
        ):
            archive.writestr(_OUTLINE, outline)
            for number, array in enumerate(arrays, 1):
                with archive.open(f"{number}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        self._saved_at = time.monotonic()
        self._cost = self._saved_at - started


def _array(archive: zipfile.ZipFile, name: memoryview) -> Any:
    with archive.open(bytes(name).decode()) as member:
        array = np.lib.format.read_array(member, allow_pickle=False)
        if member.read():  # The checksum is only compared at the end.
            raise ValueError("an array is longer than it says")
    return array


class Work:
    """A file is named after all that its step depends on, so it is never stale and runs can share the folder."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / "synomap-steps"
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"Cannot work in {folder}: {error.strerror}. Give another --work-dir.") from error
        with _locked(self.path, alone=False):
            check_writable(self.path / "step")
        with _locked(self.path, alone=True) as nobody_writes:
            for draft in self.path.glob(DRAFTS) if nobody_writes else ():
                shutil.rmtree(draft, ignore_errors=True)

    def checkpoint(self, step: str, *inputs: object) -> Checkpoint:
        return Checkpoint(self.path / f"{step}-{digest(self._version, inputs)}.zip")

    @cached_property
    def _version(self) -> str:
        """With the code itself, which changes between releases too."""
        code = [file.read_bytes() for file in sorted(Path(__file__).parent.rglob("*.py"))]
        return digest(code, [metadata.version(name) for name in ("synomap", "numpy", "scipy")])


@contextmanager
def _locked(folder: Path, alone: bool) -> Iterator[bool]:
    """Whether the lock was had. Writers share it, so whoever has it alone knows that every draft is a dead run's."""
    with ExitStack() as stack:
        held = False
        with suppress(ImportError, OSError):  # Some systems have no locks, and there drafts stay.
            import fcntl

            stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB if alone else fcntl.LOCK_SH)
            held = True
        yield held
