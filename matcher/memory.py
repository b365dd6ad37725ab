"""Keeping the garbage collector out of the way, and measuring memory."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from resource import struct_rusage

_OBJECTS_BETWEEN_COLLECTIONS = 200_000


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """For work that makes millions of small objects and no cycles, where looking for cycles would only take time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def with_rare_garbage_collection() -> Iterator[None]:
    """For a whole run, whose libraries do make cycles. The caller's own setting comes back afterwards."""
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], _OBJECTS_BETWEEN_COLLECTIONS))
    try:
        yield
    finally:
        gc.set_threshold(*before)


def peak_mb(usage: "struct_rusage") -> int:
    """macOS counts in bytes, and Linux in KiB."""
    return usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
