"""Logs and progress bars. Both go to stderr, because stdout may carry the alignment."""

import logging
import sys
from collections.abc import Iterable, Sequence
from typing import TypeVar

T = TypeVar("T")


def show_logs() -> None:
    logging.basicConfig(format="%(message)s")
    for name in ("synomap", "oaei_wrapper", "matcher", "waitress"):
        logging.getLogger(name).setLevel(logging.INFO)
    # The hub warns of each retry, and of anonymous use. If a download fails in the end, our own error says so.
    logging.getLogger("huggingface_hub").addFilter(lambda record: record.levelno >= logging.ERROR)


def progress_bar(steps: Sequence[T], description: str, /) -> Iterable[T]:
    """A bar with the time left, for loops that last. In a log file it is redrawn seldom."""
    from tqdm import tqdm

    return tqdm(steps, description, delay=1, mininterval=0.2 if sys.stderr.isatty() else 10, maxinterval=60)
