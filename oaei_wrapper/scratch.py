"""Temporary folders that a later process removes if their owner was killed."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, get_args

Purpose = Literal["upload", "worker"]

_LOCK = "lock"
_CONTENT = "files"


@contextmanager
def scratch_folder(purpose: Purpose) -> Iterator[Path]:
    """An empty folder. A lock beside it, which the system frees when this process dies, shows that it is in use."""
    from filelock import FileLock  # Slow to import, and a worker does not need it.

    with (
        tempfile.TemporaryDirectory(prefix=f"synomap-{purpose}-", ignore_cleanup_errors=True) as name,
        FileLock(Path(name, _LOCK)),
    ):
        # Made only once the lock is held, so that a sweep never takes a new folder for an abandoned one.
        (content := Path(name, _CONTENT).resolve()).mkdir()
        yield content


def discard_scratch(content: Path) -> None:
    """Remove a scratch folder, with its lock, for an owner that has died."""
    shutil.rmtree(content.parent, ignore_errors=True)


def sweep_scratch() -> None:
    """Remove this user's scratch folders that no running process holds."""
    from filelock import FileLock

    for purpose in get_args(Purpose):
        for folder in Path(tempfile.gettempdir()).glob(f"synomap-{purpose}-*"):
            with suppress(OSError):  # Such as the time-out for a lock that is held.
                if is_own(folder) and (folder / _CONTENT).is_dir():
                    with FileLock(folder / _LOCK, timeout=0):
                        pass  # Nobody takes a freed lock again, and Windows cannot delete one that is held.
                    discard_scratch(folder / _CONTENT)


def is_own(path: Path) -> bool:
    """Whether the path is this user's, and no link. Anyone can take a name in the temporary folder."""
    return not path.is_symlink() and path.stat().st_uid == user_id()


def user_id() -> int:
    """The owner of the files that this process makes. On Windows, which has a temporary folder per user, it is 0."""
    with tempfile.TemporaryFile() as file:
        return os.fstat(file.fileno()).st_uid
