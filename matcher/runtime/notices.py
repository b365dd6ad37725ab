"""Warnings about a run. Each is logged, and also kept for whoever gets the result but not the log."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_collectors: ContextVar[tuple[list[str], ...]] = ContextVar("collectors", default=())

log = logging.getLogger(__name__)


def warn(template: str, *values: object) -> None:
    """Log a warning, formatted as `logging` would, and add it to each list that is collecting."""
    message = template % values if values else template
    log.warning("%s", message)
    for collected in _collectors.get():
        collected.append(message)


@contextmanager
def collecting_warnings() -> Iterator[list[str]]:
    """A list that receives this thread's warnings, whatever the logging levels are."""
    collected: list[str] = []
    token = _collectors.set((*_collectors.get(), collected))
    try:
        yield collected
    finally:
        _collectors.reset(token)
