"""Keeping the garbage collector out of the way, measuring memory, and knowing when it has run out."""

import errno
import gc
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from resource import struct_rusage

_OBJECTS_BETWEEN_COLLECTIONS = 200_000
# In order, the messages of torch on a CPU (Unix, Windows), torch on a GPU, C++, the system and the library loader.
_OUT_OF_MEMORY_MESSAGE = re.compile(
    "can't allocate memory|not enough memory|out of memory|bad.alloc|cannot allocate memory|failed to map segment",
    re.IGNORECASE,
)

OUT_OF_MEMORY = "ran out of memory. Give it more, or use the preset fast. On a GPU, lower bert.gpu_batch_tokens."


@contextmanager
def without_garbage_collection() -> Iterator[None]:
    """Turn the garbage collector off, for work that makes millions of small objects and no cycles."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


@contextmanager
def with_rare_garbage_collection() -> Iterator[None]:
    """Make the garbage collector run rarely, and restore its setting afterwards.

    This suits a whole run, whose libraries do make cycles.
    """
    before = gc.get_threshold()
    gc.set_threshold(before[0] and max(before[0], _OBJECTS_BETWEEN_COLLECTIONS))
    try:
        yield
    finally:
        gc.set_threshold(*before)


def is_out_of_memory(error: BaseException | None) -> bool:
    """Whether the error, or its cause, is a lack of memory. Native libraries say so only in their message."""
    return error is not None and (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or (isinstance(error, RuntimeError | ImportError) and bool(_OUT_OF_MEMORY_MESSAGE.search(str(error))))
        or is_out_of_memory(error.__cause__)
    )


def own_peak_mb() -> int:
    """The most memory that this process has held, in MiB."""
    try:
        import resource
    except ImportError:  # Windows, the one system for which psutil knows the peak.
        import psutil

        memory = psutil.Process().memory_info()
        return int(getattr(memory, "peak_wset", memory.rss)) >> 20
    return peak_mb(resource.getrusage(resource.RUSAGE_SELF))


def peak_mb(usage: "struct_rusage") -> int:
    """The peak memory of a resource usage, in MiB. macOS reports it in bytes, and Linux in KiB."""
    return usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
