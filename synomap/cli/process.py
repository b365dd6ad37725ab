"""The life of the command's process: how it ends on a signal, without memory, or with nowhere to write."""

import atexit
import errno
import gc
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress

from matcher.runtime.launch import is_first
from matcher.runtime.memory import OUT_OF_MEMORY, is_out_of_memory

_STDOUT, _STDERR = 1, 2
_UNWRITABLE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF)
_PATIENCE_SECONDS, _TIDYING_SECONDS = 0.5, 5

_stopping = threading.Lock()


def main() -> None:
    if sys.stdout is None:  # It was closed. Writing to this fails, where Python would drop the text unnoticed.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    _stop_on_signals()
    from synomap.cli.group import commands  # Only now, so that Ctrl-C is quiet during the imports too.

    try:
        commands()
    except Exception as error:
        if is_out_of_memory(error):
            sys.exit(f"Error: The command {OUT_OF_MEMORY}")
        if not isinstance(error, OSError) or error.errno not in _UNWRITABLE:
            raise
        _discard(sys.stdout.fileno())  # Or Python would try again as it exits.
        cause = "stdout is closed" if error.errno == errno.EBADF else error.strerror
        sys.exit(f"Error: Cannot write the output: {cause}. Send it to another place.")
    finally:
        gc.freeze()  # Or Python would spend over half a second on torch's objects as it exits.


def _stop_on_signals() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _stop)
    reader, writer = socket.socketpair()
    writer.setblocking(False)
    signal.set_wakeup_fd(writer.detach(), warn_on_full_buffer=False)
    threading.Thread(target=_watch, args=(reader,), daemon=True).start()


def _watch(signals: socket.socket) -> None:
    """Python runs a handler only between two instructions, and one call into numpy or torch can take minutes."""
    while received := signals.recv(1):
        if signal.getsignal(received[0]) is _stop:  # The server has a handler of its own.
            time.sleep(_PATIENCE_SECONDS)
            _stop(received[0], None)


def _stop(number: int, frame: object) -> None:
    """Exit without raising: libraries swallow a KeyboardInterrupt or turn it into other errors, mostly on import."""
    if not _stopping.acquire(blocking=False):
        return
    try:
        threading.Timer(_TIDYING_SECONDS, os._exit, [1]).start()
        with suppress(OSError):
            os.write(_STDERR, b"\nStopped.\n" if is_first() else b"")
        _discard(_STDOUT)
        _discard(_STDERR)
        if multiprocessing := sys.modules.get("multiprocessing.process"):
            for child in multiprocessing.active_children():
                child.kill()
        atexit._run_exitfuncs()  # Among them, each temporary folder removes itself.
    finally:
        os._exit(1)


def _discard(descriptor: int) -> None:
    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
