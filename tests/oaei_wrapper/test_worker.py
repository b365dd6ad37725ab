"""The process in which a match runs."""

import operator
import os
import signal
import subprocess
import sys
from functools import partial

import psutil
import pytest
import torch

from oaei_wrapper.worker import WorkerError, run_isolated


@pytest.mark.parametrize(
    ("job", "cause"),
    [
        (partial(bytearray, 2**60), "ran out of memory"),
        (partial(operator.truediv, 1, 0), "ZeroDivisionError: division by zero"),
        (partial(os._exit, 3), "exit status 3"),
        (partial(signal.raise_signal, signal.SIGTERM), "signal 15"),
    ],
)
def test_a_failed_worker_gives_its_cause(job, cause):
    with pytest.raises(WorkerError, match=cause):
        run_isolated(job)


def parent_of(job):
    """A command whose worker runs the given code."""
    code = f"import functools, oaei_wrapper.worker as w; w.run_isolated(functools.partial(exec, {job!r}))"
    return [sys.executable, "-c", code]


def test_a_progress_bar_leaks_no_semaphore():
    done = subprocess.run(parent_of("import tqdm; list(tqdm.tqdm([1], delay=9))"), capture_output=True, check=True)
    assert done.stderr == b""


def test_a_crashed_worker_leaves_no_temporary_files(tmp_path):
    job = "import os, tempfile; tempfile.mkdtemp(); os._exit(3)"
    done = subprocess.run(parent_of(job), capture_output=True, check=False, env=os.environ | {"TMPDIR": str(tmp_path)})
    assert (b"exit status 3" in done.stderr, list(tmp_path.iterdir())) == (True, [])


def test_a_worker_does_not_outlive_a_killed_parent(tmp_path):
    job = "import os, tempfile, time; tempfile.mkdtemp(); print(os.getpid(), flush=True); time.sleep(90)"
    with subprocess.Popen(parent_of(job), stdout=subprocess.PIPE, env=os.environ | {"TMPDIR": str(tmp_path)}) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
        assert worker.pid != parent.pid
        assert parent.communicate(timeout=30) == (b"", None)  # The pipe closes only when the worker has gone.
    assert not list(tmp_path.iterdir())


def allocate_too_much():
    torch.empty(2**58)


def test_a_worker_whose_torch_lacks_memory_logs_no_traceback(capfd):
    with pytest.raises(WorkerError, match="The worker ran out of memory"):
        run_isolated(allocate_too_much)
    assert capfd.readouterr().err == ""
