"""The fine-tuned network: an encoder, with GELU MLPs on the means of some of its layers."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from evver.labels import LABELS
from evver.model.config import Array
from evver.training.devices import has_bf16
from evver.training.tuning.packing import Packed

HIDDEN = 256


class Exit(nn.Module):
    def __init__(self, size: int) -> None:
        super().__init__()
        self.hidden = nn.Linear(size, HIDDEN)
        self.output = nn.Linear(HIDDEN, len(LABELS))

    def forward(self, pooled: Tensor) -> Tensor:
        logits: Tensor = self.output(functional.gelu(self.hidden(pooled)))
        return logits


class Network(nn.Module):
    """`early` says after how many layers there are other exits. 0 is on the embeddings."""

    def __init__(self, encoder: Any, early: Sequence[int] = ()) -> None:
        super().__init__()
        self.encoder = encoder
        last = encoder.config.num_hidden_layers
        self.depths = [*sorted(depth for depth in early if depth < last), last]
        self.exits = nn.ModuleList(Exit(encoder.config.hidden_size) for _ in self.depths)

    def forward(self, batch: Packed) -> Tensor:
        """Logits, by exit and input."""
        pairs = zip(self.exits, self.pooled(batch), strict=True)
        return torch.stack([head(vectors) for head, vectors in pairs])

    def pooled(self, batch: Packed) -> list[Tensor]:
        device = self.encoder.device
        ids, places, owners = torch.from_numpy(batch.tokens).to(device).long()
        counts = torch.zeros(batch.size + 1, 1, device=device)
        counts.index_add_(0, owners.flatten(), torch.ones(owners.numel(), 1, device=device))
        embeddings, means = self.encoder.embeddings, []
        low = has_bf16(device)
        with torch.autocast(device.type, torch.bfloat16, enabled=low):
            x = embeddings(
                input_ids=ids,
                position_ids=places,
                token_type_ids=torch.zeros_like(ids),
            )
            together = owners[:, None, :, None] == owners[:, None, None, :]
            mask = torch.where(together, 0.0, -1e4).to(torch.bfloat16 if low else x.dtype)
            for depth, layer in enumerate([None, *self.encoder.encoder.layer]):
                x = x if layer is None else _layer(layer, x, mask)
                if depth in self.depths:
                    sums = torch.zeros(batch.size + 1, x.shape[-1], device=device)
                    sums = sums.index_add(0, owners.flatten(), x.flatten(0, 1).float())
                    means.append(sums[:-1] / counts[:-1])
        return means

    def logits(self, batches: Iterable[Packed]) -> Array:
        self.eval()
        with torch.no_grad():
            return torch.cat([self(batch) for batch in batches], dim=1).cpu().double().numpy()


def _layer(layer: Any, x: Tensor, mask: Tensor) -> Tensor:
    attention = layer.attention.self
    query, key, value = (
        linear(x).unflatten(-1, (attention.num_attention_heads, -1)).transpose(1, 2)
        for linear in (attention.query, attention.key, attention.value)
    )
    context = functional.scaled_dot_product_attention(query, key, value, mask)
    x = layer.attention.output(context.transpose(1, 2).flatten(2), x)
    result: Tensor = layer.output(layer.intermediate(x), x)
    return result
