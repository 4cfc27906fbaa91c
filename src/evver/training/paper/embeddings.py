"""Embeds a corpus with a frozen encoder. What is done is cached, so a run resumes."""

import hashlib
from collections.abc import Sequence

import numpy as np
import torch

from evver.model.frozen import FrozenEncoder, Vectors, text_for
from evver.support.cache import open_cache
from evver.support.progress import counter
from evver.training.corpus import Row
from evver.training.devices import has_bf16

_SHARD_TOKENS = 128_000
_MOST_ROUNDING = 0.1
_PROBES = (
    "The council voted to repair the bridge",
    "No, this photo does not show a shark",
    "What they don't want you to know",
    "Prices rose in March, a study finds",
)


def embed(encoder: FrozenEncoder, rows: Sequence[Row], kind: str, device: str) -> Vectors:
    encoder.network.to(device)
    mixed = has_bf16(torch.device(device)) and _bears_bf16(encoder)
    texts = [text_for((row.title, row.text), kind) for row in rows]
    vectors = np.empty((len(texts), encoder.network.config.hidden_size), np.float32)
    with open_cache(f"embeddings-{_identity(encoder, mixed)}") as cache:
        missing = []
        for position, text in enumerate(texts):
            if stored := cache.get(text):
                vectors[position] = np.frombuffer(stored, np.float32)
            else:
                missing.append(position)
        missing.sort(key=lambda position: len(texts[position]))
        size = max(1, _SHARD_TOKENS // encoder.max_tokens)
        with counter("embedding", len(texts), len(texts) - len(missing)) as advance:
            for start in range(0, len(missing), size):
                shard = missing[start : start + size]
                vectors[shard] = encoder.embed([texts[i] for i in shard], mixed)
                cache.put((texts[i], vectors[i].tobytes()) for i in shard)
                advance(len(shard))
    return vectors


def _bears_bf16(encoder: FrozenEncoder) -> bool:
    """The model is used in fp32, so rounding must be small beside what tells texts apart."""
    exact, rounded = (encoder.embed(_PROBES, mixed) for mixed in (False, True))
    return bool(np.abs(exact - rounded).mean() < _MOST_ROUNDING * exact.std(axis=0).mean())


def _identity(encoder: FrozenEncoder, mixed: bool) -> str:
    """Changes with anything that changes a vector. An encoder's name would not."""
    digest = hashlib.sha256(f"{encoder.token} {mixed} {encoder.tokenizer.to_str()}".encode())
    for name, weights in encoder.network.state_dict().items():
        if "pooler" not in name:  # unused, and random where a checkpoint lacks it
            digest.update(weights.flatten()[::101].float().cpu().numpy().tobytes())
    return digest.hexdigest()[:16]
