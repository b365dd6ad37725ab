"""Running one job in a process of its own, so that a crash stays there and its memory goes with it."""

import logging
import multiprocessing
import os
import signal
import tempfile
import threading
from collections.abc import Callable
from multiprocessing.connection import Connection
from pathlib import Path
from typing import TypeVar

from tqdm import tqdm

from alignment_format import InputError
from matcher.runtime.memory import OUT_OF_MEMORY, is_out_of_memory, with_rare_garbage_collection
from oaei_wrapper.scratch import discard_scratch, scratch_folder

T = TypeVar("T")

POLL_SECONDS = 0.1
_KILLED = -9  # The exit status after SIGKILL, a name that Windows lacks.

log = logging.getLogger(__name__)


class WorkerError(RuntimeError):
    """The job failed through no fault of its input."""


def shield_workers() -> None:
    """Keep Ctrl-C from workers that are still starting, which would each print a traceback. This process ends them.

    They inherit the signal as blocked. It still arrives here, through the thread that watches for it.
    """
    if hasattr(signal, "pthread_sigmask"):  # Windows cannot block a signal.
        from multiprocessing import resource_tracker

        resource_tracker.ensure_running()  # Starting it later would unblock the signal.
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])


def run_isolated(
    job: Callable[[], T], prepare: Callable[[], None] | None = None, check: Callable[[], None] = lambda: None
) -> T:
    """The job's result, its `InputError`, or a `WorkerError` with the cause.

    `prepare` runs first in the new process; both must be picklable. `check` is called while the job runs,
    and ends it by raising.
    """
    # Raised from a frame of its own: one that held the process would keep its pipes open until garbage collection.
    outcome = _outcome(job, prepare, check)
    if isinstance(outcome, InputError | WorkerError):
        raise outcome
    return outcome


def _outcome(
    job: Callable[[], T], prepare: Callable[[], None] | None, check: Callable[[], None]
) -> T | InputError | WorkerError:
    context = multiprocessing.get_context("spawn")
    reader, writer = context.Pipe(duplex=False)
    # A killed process cannot tidy up, so its temporary files go into a folder that this one removes.
    with reader, scratch_folder("worker") as scratch:
        process = context.Process(target=_work, args=(job, prepare, writer, scratch))
        with writer:
            process.start()
        try:
            while not reader.poll(POLL_SECONDS):
                check()
            outcome: T | InputError | WorkerError = reader.recv()
        except (EOFError, OSError):
            process.join()
            outcome = WorkerError(_cause_of_death(process.exitcode or 0))
        finally:
            process.kill()  # Even after a result: it has nothing left to do, and torch is slow to unload.
            process.join()
    return outcome


@with_rare_garbage_collection()
def _work(job: Callable[[], object], prepare: Callable[[], None] | None, writer: Connection, scratch: Path) -> None:
    tempfile.tempdir = str(scratch)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the parent too, which ends this process.
    threading.Thread(target=_end_with_parent, args=(scratch,), daemon=True).start()
    tqdm.set_lock(threading.RLock())  # Its own lock is a named semaphore, which a killed process leaves behind.
    try:
        if prepare:
            prepare()
        writer.send(job())
    except Exception as error:
        if is_out_of_memory(error):
            writer.send(WorkerError(f"The worker {OUT_OF_MEMORY}"))
        elif isinstance(error, InputError):
            writer.send(error)
        else:
            log.exception("The worker failed.")
            writer.send(WorkerError(f"The worker failed with {type(error).__name__}: {error}"))


def _end_with_parent(scratch: Path) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        discard_scratch(scratch)
        os._exit(1)


def _cause_of_death(status: int) -> str:
    if status == _KILLED:
        return "The worker was killed (SIGKILL), most likely because memory ran out. Give it more, or use preset fast."
    how = f"signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exit status {status}"
    return f"The worker crashed with {how}. The log may say more."
