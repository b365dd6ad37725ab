"""Logs and progress bars, which go to stderr, and results, which may go to stdout."""

import io
import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from matcher.runtime.launch import is_first

if TYPE_CHECKING:
    from tqdm import tqdm

T = TypeVar("T")

_CLEAR_LINE = "\r\x1b[K"


def show_logs() -> None:
    # In a terminal a message takes the place of any bar, which is then drawn again below it.
    logging.basicConfig(format=(_CLEAR_LINE if sys.stderr.isatty() else "") + "%(message)s")
    for name in ("synomap", "oaei_wrapper", "matcher", "waitress"):
        logging.getLogger(name).setLevel(logging.INFO if is_first() else logging.ERROR)
    # The hub warns of each retry, and of anonymous use. If a download fails in the end, our own error says so.
    logging.getLogger("huggingface_hub").addFilter(lambda record: record.levelno >= logging.ERROR)


def printable(text: str) -> str:
    """The text with spaces for its control characters, so that a label cannot steer the terminal."""
    return "".join(each if each.isprintable() else " " for each in text)


def progress_bar(steps: Sequence[T], description: str, /) -> Iterable[T]:
    """A bar with the time left, for loops that last. In a log file it is drawn seldom, each time on a new line."""
    from tqdm import tqdm

    if sys.stderr.isatty():
        bar = tqdm(steps, description, delay=1, mininterval=0.2, leave=None)
    else:  # A bar below another moves the cursor, which a file cannot do.
        bar = tqdm(steps, description, delay=1, mininterval=5, maxinterval=60, position=0, file=_Lines())
    return _naming_steps(bar, steps) if len(steps) and hasattr(steps[0], "name") else bar


def _naming_steps(bar: "tqdm[T]", steps: Sequence[T]) -> Iterator[T]:
    """Yield steps that have names, with the bar showing the name of the one under way."""
    description = bar.desc
    with bar:
        for done, step in enumerate(steps):
            bar.set_description_str(f"{description} ({getattr(step, 'name', '')})", refresh=False)
            bar.update(min(done, 1))
            yield step
        bar.update()


class _Lines(io.StringIO):
    """Passes each drawing of a bar to stderr as a whole line, so that no message lands at the end of one."""

    def write(self, text: str) -> int:
        if line := text.strip():
            sys.stderr.write(f"{line}\n")
        return len(text)
