"""The fine-tuned network: an encoder, with GELU MLPs on the means of some of its layers."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from evver.labels import LABELS

HIDDEN = 256


class Exit(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.dropout = nn.Dropout(0.1)
        self.hidden = nn.Linear(size, HIDDEN)
        self.output = nn.Linear(HIDDEN, len(LABELS))

    def forward(self, pooled: Tensor) -> Tensor:
        logits: Tensor = self.output(nn.functional.gelu(self.hidden(self.dropout(pooled))))
        return logits


class Network(nn.Module):
    """`early` says after how many layers there are other exits. 0 is on the embeddings."""

    def __init__(self, encoder: Any, early: Sequence[int] = ()) -> None:
        super().__init__()
        self.encoder = encoder
        # Words that the corpus lacks must still lie near their neighbours; it is faster too.
        encoder.get_input_embeddings().weight.requires_grad = False
        last = encoder.config.num_hidden_layers
        self.depths = [*sorted(depth for depth in early if depth < last), last]
        self.exits = nn.ModuleList(Exit(encoder.config.hidden_size) for _ in self.depths)

    def forward(self, ids: Tensor, mask: Tensor) -> list[Tensor]:
        """The logits of each exit."""
        states = self.encoder(input_ids=ids, attention_mask=mask, output_hidden_states=True)
        pairs = zip(self.exits, self.depths, strict=True)
        return [head(mean(states.hidden_states[depth], mask)) for head, depth in pairs]


def mean(states: Tensor, mask: Tensor) -> Tensor:
    weights = mask.unsqueeze(-1).float()
    return (states.float() * weights).sum(1) / weights.sum(1)


def pad(sequences: list[list[int]], device: torch.device) -> tuple[Tensor, Tensor]:
    """Ids and mask. Multiples of 8 keep the number of shapes, and so of CPU kernels, small."""
    length = -(-max(map(len, sequences)) // 8) * 8
    ids = torch.tensor([s + [0] * (length - len(s)) for s in sequences], device=device)
    lengths = torch.tensor([len(s) for s in sequences], device=device)
    return ids, (torch.arange(length, device=device) < lengths[:, None]).long()
