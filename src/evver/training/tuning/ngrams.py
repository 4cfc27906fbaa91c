"""A linear model on hashed token pairs, whose logits are added to the network's.

It costs almost nothing to run, and it errs on other items than the encoder does. It helps most on
articles, where many weak cues add up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from evver.labels import CREDIBLE
from evver.model.config import Array
from evver.model.inputs import InputEncoder, Pair
from evver.training.calibration import HeldOut, balancing_weights, minimise
from evver.training.corpus import FORMS, Row, views

BUCKETS = 262_139
MULTIPLIER = 40_503
USUAL_LENGTH = 64


class NGrams(NamedTuple):
    """logits = sum(idf * weights) / norm(idf) * (length / USUAL_LENGTH) ** power"""

    idf: Array
    weights: Array
    power: float = 0.0

    def logits(self, encoded: Sequence[list[int]]) -> tuple[Array, Array]:
        lengths = np.array([len(ids) for ids in encoded], dtype=float)
        growth = (lengths[:, None] / USUAL_LENGTH) ** self.power
        return _features(encoded, self.idf) @ self.weights * growth, lengths


def _buckets(ids: list[int]) -> NDArray[np.int64]:
    tokens = np.array(ids, dtype=np.int64)
    return np.concatenate([tokens, (tokens[:-1] * MULTIPLIER + tokens[1:]) % BUCKETS])


def _features(encoded: Sequence[list[int]], idf: Array) -> sparse.csr_array:
    buckets = [_buckets(ids) for ids in encoded]
    values = [(idf[b] / np.sqrt(np.square(idf[b]).sum() + 1)).astype(np.float32) for b in buckets]
    starts = np.cumsum([0, *map(len, buckets)])
    matrix = (np.concatenate(values), np.concatenate(buckets), starts)
    return sparse.csr_array(matrix, shape=(len(encoded), BUCKETS))


def fit_ngrams(rows: Sequence[Row], inputs: InputEncoder, max_tokens: int) -> NGrams:
    pairs: list[Pair] = []
    labels, shares = [], []
    for form in FORMS:
        chosen, seen = views(rows, form)
        if chosen:
            pairs += seen
            labels += [row.label for row in chosen]
            shares.append(balancing_weights(chosen))
    encoded = [
        ids
        for i in range(0, len(pairs), 2048)
        for ids in inputs.encode(pairs[i : i + 2048], max_tokens)
    ]
    counts = np.bincount(
        np.concatenate([np.unique(_buckets(i)) for i in encoded]), minlength=BUCKETS
    )
    idf = np.log(len(encoded) / np.maximum(counts, 1)) * (counts > 2)
    weights = np.concatenate(shares)
    model = LogisticRegression(C=2, tol=1e-4, max_iter=300)
    model.fit(_features(encoded, idf), labels, sample_weight=weights / weights.mean())
    return NGrams(idf, (model.coef_ - model.coef_[CREDIBLE]).T)


def scaled(ngrams: NGrams, own: Array, network: HeldOut) -> NGrams:
    """Scale the weights by how much they add to the network on held-out publishers."""
    theirs, ours = torch.tensor(network.logits), torch.tensor(own)
    lengths = torch.tensor(network.lengths / USUAL_LENGTH)[:, None]
    labels, weights = (
        torch.tensor(network.labels),
        torch.tensor(network.weights / network.weights.sum()),
    )
    mix, bias, shape = (torch.zeros(n, dtype=torch.float64, requires_grad=True) for n in (3, 3, 2))

    def loss() -> torch.Tensor:
        logits = (theirs + ours * mix * lengths ** shape[0]) * shape[1].exp() + bias
        losses = torch.nn.functional.cross_entropy(logits, labels, reduction="none")
        return weights @ losses + 0.003 * (mix.square().sum() + shape.square().sum())

    minimise(loss, [mix, bias, shape])
    factors = mix.detach().clamp(min=0).round(decimals=2).numpy()
    return NGrams(ngrams.idf, ngrams.weights * factors, round(shape[0].item(), 2))
