"""Telling a lack of memory from other errors."""

import pytest
import torch

from matcher.runtime.memory import is_out_of_memory


@pytest.mark.parametrize(
    ("error", "expected"),
    [
        (torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB."), True),
        (RuntimeError("MPS backend out of memory (MPS allocated: 9.00 GB)"), True),
        (RuntimeError("shape '[2]' is invalid for input of size 3"), False),
        (ValueError("Cannot read out of memory.owl"), False),
    ],
)
def test_only_a_lack_of_memory_is_called_one(error, expected):
    assert is_out_of_memory(error) == expected
