"""First come, first served."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from oaei_wrapper.worker import POLL_SECONDS


class Turns:
    """Unlike a semaphore, this keeps the order of arrival and lets a waiter leave."""

    def __init__(self, at_once: int) -> None:
        self.at_once = at_once
        self._line: list[object] = []
        self._moved = threading.Condition()

    def counts(self) -> dict[str, int]:
        length = len(self._line)
        return {"running": min(length, self.at_once), "waiting": max(length - self.at_once, 0)}

    @contextmanager
    def take(self, check: Callable[[], None]) -> Iterator[None]:
        """Wait for a turn. `check` is called meanwhile, and leaves the line by raising."""
        ticket = object()
        try:
            with self._moved:
                self._line.append(ticket)
                while not self._moved.wait_for(lambda: self._line.index(ticket) < self.at_once, POLL_SECONDS):
                    check()
            check()
            yield
        finally:
            with self._moved:
                self._line.remove(ticket)
                self._moved.notify_all()
