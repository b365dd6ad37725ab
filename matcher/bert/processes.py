"""Talking to the other processes that torchrun or accelerate started."""

import atexit
import os
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import torch
from torch import distributed

from alignment_format.files import InputError
from matcher.bert.hardware import pick_device
from matcher.runtime.launch import LostProcessError, is_launched, place_on_machine

T = TypeVar("T")

# A process that dies closes its connections, which is noticed at once. These are for one that falls silent.
_TIMEOUT_AT_WORK = timedelta(minutes=30)
_TIMEOUT_WHEN_IDLE = timedelta(days=7)
_STDOUT_DESCRIPTOR = 1

_joined = ContextVar("joined", default=False)


def rank() -> int:
    """This process's number, from 0. It is 0 outside `process_group`."""
    return distributed.get_rank() if _joined.get() else 0


def world_size() -> int:
    """The number of processes. It is 1 outside `process_group`."""
    return distributed.get_world_size() if _joined.get() else 1


@contextmanager
def process_group() -> Iterator[None]:
    """A context in which the functions here reach the other processes, if a launcher started any."""
    token = _joined.set(is_launched())
    try:
        if _joined.get():
            _groups()
        yield
    except RuntimeError as error:
        # gloo raises plain RuntimeErrors, which name its source files.
        if not _joined.get() or not (isinstance(error, distributed.DistError) or "gloo" in str(error).lower()):
            raise
        cause = str(error).strip().partition("\n")[0].rpartition("] ")[2].partition(". ")[0]
        raise LostProcessError(
            f"Process {os.environ['RANK']} lost touch with another ({cause}). "
            "Look for the cause in the log of each machine, and launch again."
        ) from error
    finally:
        _joined.reset(token)


@contextmanager
def alone() -> Iterator[None]:
    """A context in which the functions here act as if there were no other processes."""
    token = _joined.set(False)
    try:
        yield
    finally:
        _joined.reset(token)


@contextmanager
def _without_stdout() -> Iterator[None]:
    """Discard what native code writes to stdout.

    In torch 2.10, gloo announces each connection there, where the alignment may go.
    """
    saved = os.dup(_STDOUT_DESCRIPTOR)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), _STDOUT_DESCRIPTOR)
    try:
        yield
    finally:
        os.dup2(saved, _STDOUT_DESCRIPTOR)
        os.close(saved)


@cache
@_without_stdout()
def _groups() -> list[Any]:
    """Two process groups on the CPU: one for work, and one for long waits.

    They last until exit, so that a script can match twice.
    """
    if not distributed.is_initialized():
        distributed.init_process_group("gloo", timeout=_TIMEOUT_AT_WORK)
        atexit.register(lambda: distributed.is_initialized() and distributed.destroy_process_group())
    return [distributed.new_group(backend="gloo", timeout=each) for each in (_TIMEOUT_AT_WORK, _TIMEOUT_WHEN_IDLE)]


def gradient_group(device: torch.device) -> Any:
    """The group that exchanges gradients.

    It uses the device's own backend, such as NCCL, unless the processes' devices differ.
    """
    backends = set(gathered(distributed.get_default_backend_for_device(device)))
    return _groups()[0] if "gloo" in backends or len(backends) > 1 else _device_group(*backends)


@cache
def _device_group(backend: str) -> Any:
    return distributed.new_group(backend=backend, timeout=_TIMEOUT_AT_WORK)


def take_device(name: str) -> None:
    """Give each process a GPU of its own. If one cannot have its device, all fail, so that none is left waiting."""
    if not _joined.get():
        return
    problem = None
    try:
        device, place = pick_device(name), place_on_machine()
        if device.type != "cpu":
            if place and device.index is not None:
                raise InputError(f"Processes cannot share {name}. Use --device auto, which gives each its own.")
            if place >= torch.accelerator.device_count():
                raise InputError("Its machine has more processes than GPUs. Start one for each, or use --device cpu.")
            torch.accelerator.set_device_index(device.index or place)
    except InputError as error:
        problem = f"Process {rank()}: {error}"
    if problems := [each for each in gathered(problem) if each]:
        raise InputError(problems[0])


def wait_for_first() -> None:
    """Wait until the first process calls this too. It may have days of its own work to do first."""
    if _joined.get():
        distributed.broadcast(torch.zeros(1), 0, _groups()[1])


def from_first(value: T) -> T:
    """The first process's value, in every process."""
    box = [value]
    if _joined.get():
        distributed.broadcast_object_list(box, 0, _groups()[0])
    return box[0]


def gathered(value: T) -> list[T]:
    """Every process's value, in order of rank."""
    values = [value] * world_size()
    if _joined.get():
        distributed.all_gather_object(values, value, _groups()[0])
    return values
