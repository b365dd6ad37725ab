"""Working through a list on several cores."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from matcher.runtime.progress import Progress

T = TypeVar("T")
R = TypeVar("R")


def in_threads(work: Callable[[T], R], items: Sequence[T], progress: Progress, description: str, most: int) -> list[R]:
    """The result for each item.

    Each thread takes whole items and multiplies matrices alone. So none waits for another, and the speed falls only in
    step when other programs use the cores.
    """
    if len(items) < 2:
        return list(map(work, items))
    with _blas().limit(limits=1), ThreadPoolExecutor(min(os.cpu_count() or 1, most)) as pool:
        done = pool.map(work, items)
        try:
            return [next(done) for _ in progress(range(len(items)), description)]
        finally:  # So that Ctrl-C need not wait for the rest.
            pool.shutdown(cancel_futures=True)


@cache
def _blas() -> ThreadpoolController:
    """It is kept, because finding the libraries takes longer than a small query."""
    return ThreadpoolController()
