"""EVVER-Net's shape: an encoder, a pooled vector, a GELU MLP, three classes."""

from typing import Any

import torch
from torch import Tensor, nn

from evver.errors import EvverError
from evver.labels import LABELS

HIDDEN = 256


class Network(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        self.encoder = encoder
        # Words that the corpus lacks must still lie near their neighbours; it is faster too.
        encoder.get_input_embeddings().weight.requires_grad = False
        self.dropout = nn.Dropout(0.1)
        self.hidden = nn.Linear(encoder.config.hidden_size, HIDDEN)
        self.output = nn.Linear(HIDDEN, len(LABELS))

    def pooled(self, ids: Tensor, mask: Tensor) -> Tensor:
        states = self.encoder(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        weights = mask.unsqueeze(-1).float()
        mean: Tensor = (states * weights).sum(1) / weights.sum(1)
        return mean

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        hidden = nn.functional.gelu(self.hidden(self.dropout(self.pooled(ids, mask))))
        logits: Tensor = self.output(hidden)
        return logits


def pad(sequences: list[list[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Ids and mask. Multiples of 8 keep the number of shapes, and so of CPU kernels, small."""
    length = -(-max(map(len, sequences)) // 8) * 8
    ids = torch.tensor([s + [0] * (length - len(s)) for s in sequences], device=device)
    lengths = torch.tensor([len(s) for s in sequences], device=device)
    return ids, (torch.arange(length, device=device) < lengths[:, None]).long()


def has_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


def choose_device(name: str) -> str:
    if name == "cuda" and not torch.cuda.is_available():
        raise EvverError("--device cuda: PyTorch finds no CUDA device")
    return name if name != "auto" else "cuda" if torch.cuda.is_available() else "cpu"
