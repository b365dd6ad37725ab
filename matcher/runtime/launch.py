"""A process's rank, from the environment that torchrun and accelerate set. This does not import torch."""

import os


class LostProcessError(RuntimeError):
    """Another process of the launch has died, failed or stopped answering."""


def is_launched() -> bool:
    """Whether this is one of several processes. Some clusters set WORLD_SIZE alone, for a job that has only one."""
    return "RANK" in os.environ and "MASTER_ADDR" in os.environ and os.environ.get("WORLD_SIZE", "1") != "1"


def is_first() -> bool:
    """Whether this is the process of rank 0, or the only one."""
    return not is_launched() or os.environ["RANK"] == "0"


def place_on_machine() -> int:
    """This process's local rank: its number among the processes on its machine, from 0."""
    return int(os.environ.get("LOCAL_RANK", "0")) if is_launched() else 0
