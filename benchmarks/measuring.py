"""The time and memory of a whole command, start-up included."""

import os
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import click

from matcher.runtime.memory import peak_mb

SYNOMAP = (sys.executable, "-m", "synomap")


class Cost(NamedTuple):
    seconds: float
    peak_mb: int
    """Of the largest process. Linux counts the caller's own peak as the least, so keep that small."""


def cost_of(arguments: Sequence[str | Path]) -> Cost:
    with tempfile.TemporaryFile() as log:
        started = time.perf_counter()
        process = subprocess.Popen(arguments, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            log.seek(0)
            command = shlex.join(map(str, arguments))
            raise click.ClickException(f"{command} failed:\n{log.read().decode(errors='replace')}")
    return Cost(seconds, peak_mb(usage))
