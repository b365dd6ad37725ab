"""The state of a training loop, kept on disk so that a killed run can go on."""

import os
import pickle
import time
from pathlib import Path
from typing import Any

import torch

from alignment_format.files import InputError, staging
from matcher.bert.processes import from_first, rank


class Checkpoint:
    """Only the first process touches the file, so the machines need share no disk."""

    def __init__(self, path: Path, interval: float) -> None:
        self.path, self.interval, self.saved_at = path, interval, time.monotonic()

    @property
    def is_due(self) -> bool:
        return time.monotonic() - self.saved_at >= self.interval

    def load(self) -> dict[str, Any] | None:
        state: dict[str, Any] | None = None
        if rank() == 0 and self.path.exists():
            try:
                state = torch.load(self.path, map_location="cpu", weights_only=True)
            except (RuntimeError, EOFError, OSError, pickle.UnpicklingError) as error:
                raise InputError(f"{self.path} is damaged. Delete it to repeat that stage of training.") from error
        return from_first(state)

    def save(self, state: dict[str, Any]) -> None:
        if rank() == 0:
            with staging(self.path) as draft:
                with draft.open("wb") as stream:
                    torch.save(state, stream)
                    stream.flush()
                    os.fsync(stream.fileno())
                draft.replace(self.path)
        self.saved_at = time.monotonic()
