"""How long loops report to whoever is watching."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, steps: Sequence[T], description: str, /) -> Iterable[T]:
        """Yield the steps, showing how many are left."""


def silent(steps: Sequence[T], description: str, /) -> Iterable[T]:
    return steps


def blocks(count: int, size: int, progress: Progress, description: str) -> Iterator[slice]:
    """Slices that cover `count` items. A single one is not worth reporting."""
    starts = range(0, count, size)
    return (slice(start, start + size) for start in (progress(starts, description) if count > size else starts))


def tracked(items: Sequence[T], progress: Progress, description: str) -> Iterator[T]:
    """The items, for a loop whose steps are too quick to report one by one."""
    return chain.from_iterable(items[block] for block in blocks(len(items), 50_000, progress, description))
