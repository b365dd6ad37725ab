"""How long loops report to whoever is watching."""

from collections.abc import Iterable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")


class Progress(Protocol):
    def __call__(self, steps: Sequence[T], description: str, /) -> Iterable[T]:
        """Yield the steps, showing how many are left."""


def silent(steps: Sequence[T], description: str, /) -> Iterable[T]:
    return steps
