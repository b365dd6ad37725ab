"""How long loops report to whoever is watching."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Protocol, TypeVar

T = TypeVar("T")

_ITEMS_IN_A_STEP = 50_000


class Progress(Protocol):
    """A function that wraps the steps of a loop to show its progress, as tqdm does."""

    def __call__(self, steps: Sequence[T], description: str, /) -> Iterable[T]:
        """Yield the steps, showing how many are left."""


def silent(steps: Sequence[T], description: str, /) -> Iterable[T]:
    """The `Progress` that shows nothing."""
    return steps


def blocks(count: int, size: int, progress: Progress, description: str) -> Iterator[slice]:
    """Slices of `size` that cover `count` items. Progress is shown only if there is more than one."""
    starts = range(0, count, size)
    return (slice(start, start + size) for start in (progress(starts, description) if count > size else starts))


def tracked(items: Sequence[T], progress: Progress, description: str) -> Iterator[T]:
    """Yield the items and show progress by the block, for a loop whose steps are too quick to report one by one."""
    return chain.from_iterable(items[block] for block in blocks(len(items), _ITEMS_IN_A_STEP, progress, description))
