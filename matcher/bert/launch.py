"""Running a command's work under a launcher such as torchrun. Without a launcher, this imports no torch."""

from collections.abc import Callable
from typing import TypeVar

from matcher.runtime.launch import is_first, is_launched

T = TypeVar("T")


def in_first(work: Callable[[], T]) -> T:
    """Do the work in the first process and return its result in all. The others help wherever it uses BERT."""
    if not is_launched():
        return work()
    from matcher.bert.team import follow, lead

    result: T = lead(work) if is_first() else follow()
    return result
