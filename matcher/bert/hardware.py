"""Choosing the device and the precision."""

import torch

from alignment_format.files import InputError
from matcher.runtime.memory import is_out_of_memory

_TENSOR_CORE_CAPABILITY = (7, 0)


def pick_device(name: str) -> torch.device:
    """The named device, checked to be usable. "auto" is the accelerator if there is one, and otherwise the CPU."""
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # Which of them depends on the missing backend.
        if is_out_of_memory(error):
            raise
        raise InputError(f"The device {name!r} is not available. Use auto, cpu, or a GPU such as cuda:0.") from error
    return device


def pick_dtype(precision: str, device: torch.device) -> torch.dtype:
    """The type to compute in. "auto" is a 16-bit type if the device supports one natively, and otherwise float32.

    16 bits are two to three times as quick where the hardware has them, and far slower where they are emulated.
    """
    if precision != "auto":
        return {"float32": torch.float32, "bfloat16": torch.bfloat16, "float16": torch.float16}[precision]
    if device.type == "cpu":
        can_ask = hasattr(torch.cpu, "get_capabilities")  # torch 2.10 has no public way.
        return torch.bfloat16 if can_ask and torch.cpu.get_capabilities().get("avx512_bf16") else torch.float32
    if device.type != "cuda":
        return torch.float32
    with torch.cuda.device(device):  # torch answers for the current device.
        if torch.cuda.is_bf16_supported(including_emulation=False):
            return torch.bfloat16
        return torch.float16 if torch.cuda.get_device_capability() >= _TENSOR_CORE_CAPABILITY else torch.float32
