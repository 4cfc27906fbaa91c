"""EVVER-Net as published: a GELU MLP on a frozen encoder's token, and on the domain score."""

import os
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import torch
from safetensors.torch import load_file
from tokenizers import Tokenizer
from torch import Tensor, nn

from evver.errors import EvverError
from evver.labels import LABELS
from evver.model.base import Model
from evver.model.config import BUNDLED, HEADS, TOKENIZER, Array, softmax
from evver.model.frozen import FrozenEncoder, Vectors, text_for
from evver.model.inputs import Pair


class Head(nn.Module):
    mean: Tensor
    spread: Tensor

    def __init__(self, inputs: int, hidden: Sequence[int], dropout: float = 0.0) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("spread", torch.ones(inputs))
        self.layers = nn.Sequential()
        for before, after in pairwise([inputs, *hidden]):
            self.layers.extend([nn.Linear(before, after), nn.GELU(), nn.Dropout(dropout)])
        self.output = nn.Linear(hidden[-1], len(LABELS))

    def forward(self, features: Tensor) -> Tensor:
        logits: Tensor = self.output(self.layers((features - self.mean) / self.spread))
        return logits

    def logits(self, features: Vectors) -> Array:
        with torch.no_grad():
            parts = torch.split(torch.from_numpy(features), 4096)
            logits = torch.cat([self.eval()(part.to(self.mean.device)) for part in parts])
        return logits.double().cpu().numpy()


def with_scores(vectors: Vectors, scores: Sequence[float]) -> Vectors:
    return np.column_stack([vectors, np.array(scores, np.float32)])


class EvverNet(Model):
    """Its calibration is part of each head's last layer."""

    def __init__(
        self, folder: str | os.PathLike[str] | None, threads: int | None, device: str
    ) -> None:
        super().__init__(folder, threads, device)
        if device == "cuda" and not torch.cuda.is_available():
            raise EvverError("device cuda: PyTorch finds no CUDA device")
        assert self.config.frozen
        self._settings = settings = self.config.frozen
        if threads:
            torch.set_num_threads(threads)
        try:
            self._encoder = FrozenEncoder.load(self.folder, settings.token, self.config.max_tokens)
            size = self._encoder.network.config.hidden_size
            self._heads = nn.ModuleDict({"text": Head(size, settings.hidden)})
            if settings.domain_score:
                self._heads["scored"] = Head(size + 1, settings.hidden)
            self._heads.load_state_dict(load_file(self.folder / HEADS))
        except Exception as error:  # four libraries, with no common base class
            raise EvverError(f"the model in {self.folder} is damaged: {error}") from error
        self._encoder.network.to(device)
        # The language flag needs English words, which a vocabulary of word pieces may not have.
        self._english = Tokenizer.from_file(str(BUNDLED / TOKENIZER))

    def knows(self, word: str) -> bool:
        return self._english.token_to_id(word) is not None

    def predict(self, pairs: Sequence[Pair]) -> Array:
        return self._probabilities("text", self._embed(pairs))

    def predict_with_scores(
        self, pairs: Sequence[Pair], scores: Sequence[float]
    ) -> tuple[Array, Array | None]:
        vectors = self._embed(pairs)
        by_text = self._probabilities("text", vectors)
        if not self._settings.domain_score:
            return by_text, None
        return by_text, self._probabilities("scored", with_scores(vectors, scores))

    def _embed(self, pairs: Sequence[Pair]) -> Vectors:
        return self._encoder.embed([text_for(pair, self._settings.input) for pair in pairs])

    def _probabilities(self, name: str, features: Vectors) -> Array:
        head = self._heads[name]
        assert isinstance(head, Head)
        return softmax(head.logits(features))
