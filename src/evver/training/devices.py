"""Where training runs, and in what precision."""

import torch

from evver.errors import EvverError


def choose_device(name: str) -> str:
    if name == "cuda" and not torch.cuda.is_available():
        raise EvverError("--device cuda: PyTorch finds no CUDA device")
    return name if name != "auto" else "cuda" if torch.cuda.is_available() else "cpu"


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())
