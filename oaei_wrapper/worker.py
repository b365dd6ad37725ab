"""Running one job in a process of its own, so that a crash stays there and its memory goes with it."""

import multiprocessing
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import TypeVar

T = TypeVar("T")


def run_isolated(job: Callable[[], T], prepare: Callable[[], None] | None = None) -> T:
    """The job's result or its exception. `prepare` runs first in the new process; both must be picklable."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), prepare) as pool:
        return pool.submit(job).result()
