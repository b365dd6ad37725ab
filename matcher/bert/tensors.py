"""Tensors as arrays and back, for files, digests and other processes."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch


def as_arrays(state: Any) -> Any:
    """The state, which may be nested dictionaries, with each tensor as a numpy array."""
    return _converted(state, torch.Tensor, lambda tensor: tensor.detach().cpu().numpy())


def as_tensors(state: Any) -> Any:
    """The inverse of `as_arrays`. The tensors are on the CPU."""
    return _converted(state, np.ndarray, torch.from_numpy)


def _converted(state: Any, kind: type, convert: Callable[[Any], Any]) -> Any:
    if isinstance(state, dict):
        return {key: _converted(value, kind, convert) for key, value in state.items()}
    return convert(state) if isinstance(state, kind) else state
