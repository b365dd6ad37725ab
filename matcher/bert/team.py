"""Matching in several processes. The first runs the stages, and the others only lend it their devices.

They read no input and decide nothing: the model, the examples and the batches all come from the first. So machines
that round differently cannot drift apart, and bad input stops one process, which tells the rest.
"""

from collections.abc import Callable
from contextlib import suppress
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any, Protocol, TypeVar

from alignment_format.files import InputError
from matcher.bert.processes import alone, from_first, gathered, process_group, take_device, wait_for_first
from matcher.runtime.launch import LostProcessError
from matcher.settings import Bert

T = TypeVar("T")


class Replicable(Protocol):
    """A model that other processes can make a copy of."""

    options: Bert
    version: object

    def replica(self) -> Callable[[], object]: ...


@dataclass
class _Team:
    version: object = None
    """The `Bert.version` of the other processes' copy of the model."""
    is_waiting: bool = True
    """Whether the other processes are waiting for a message. During a job they cannot receive one."""


_team: ContextVar[_Team | None] = ContextVar("team", default=None)


def lead(work: Callable[[], T]) -> T:
    """Do the work in the first process, while the others wait for jobs. Then send them its result or its error."""
    with process_group():  # Connect now, so that a failure shows before the long work.
        token = _team.set(team := _Team())
    try:
        result = work()
    except Exception as error:
        if team.is_waiting:
            with suppress(LostProcessError), process_group():
                bad_input = isinstance(error, InputError)
                _tell("fail", InputError(str(error)) if bad_input else LostProcessError("The first process failed."))
        raise
    finally:
        _team.reset(token)
    with process_group():
        _tell("finish", result)
        gathered(None)  # So that losing an idle process is an error too.
    return result


def together(job: Callable[..., T], bert: Replicable, *shared: Any, **own: Any) -> T:
    """Call `job(bert, *shared)` in every process of the team, if there is one.

    Only this process also passes it the keyword arguments `own`.
    """
    if not (team := _team.get()):
        with alone():
            return job(bert, *shared, **own)
    with process_group():
        team.is_waiting = False
        if team.version is not bert.version:
            _tell("adopt", (bert.options.device, bert.replica()))
            take_device(bert.options.device)
            team.version = bert.version
        _tell("work", (job, shared))
        result = job(bert, *shared, **own)
        team.is_waiting = True
    return result


def _tell(order: str, content: object) -> None:
    wait_for_first()
    from_first((order, content))


def follow() -> Any:
    """Carry out the first process's orders, and return the result that it sends at the end."""
    bert = None
    with process_group():
        while True:
            wait_for_first()
            told: Any = from_first(None)
            match told:
                case "adopt", (device, replica):
                    take_device(device)
                    bert = replica()
                case "work", (job, shared):
                    job(bert, *shared)
                case "fail", error:
                    raise error
                case "finish", result:
                    gathered(None)
                    return result
