"""Choosing the device and the precision."""

import torch

from alignment_format.files import InputError


def pick_device(name: str) -> torch.device:
    if name == "auto":
        return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")
    try:
        device = torch.device(name)
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:  # Which of them depends on the missing backend.
        raise InputError(f"The device {name!r} is not available. Use auto, cpu, or a GPU such as cuda:0.") from error
    return device


def pick_dtype(precision: str, device: torch.device) -> torch.dtype:
    """bfloat16 is two to three times as quick where the hardware has it, and far slower where it is emulated."""
    if precision != "auto":
        native = precision == "bfloat16"
    elif device.type == "cpu":
        native = bool(torch.cpu.get_capabilities().get("avx512_bf16"))
    else:
        native = device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.bfloat16 if native else torch.float32
