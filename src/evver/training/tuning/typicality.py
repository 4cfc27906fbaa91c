"""Finds rows whose text can't show their label, such as plain news on a low-rated site.

A model can fit those only by recognising the publisher or its topics, and then calls any headline
about oil prices unreliable. A classifier that never saw a row's publisher can't, so its doubt marks
them.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from evver.labels import CREDIBLE, LABELS
from evver.model.inputs import InputEncoder
from evver.training.calibration import balancing_weights, minimise
from evver.training.corpus import Row
from evver.training.tuning.network import Network
from evver.training.tuning.packing import pack_all

FOLDS = 5
TOKENS = 48
# A row counts in full once its label is this probable, and never for less than LEAST_WEIGHT.
TYPICAL = 0.5
LEAST_WEIGHT = 0.08


def weighted(rows: Sequence[Row], encoder: Any, inputs: InputEncoder, device: str) -> list[Row]:
    """The rows with their weights. Credible rows all count: they are the hard negatives."""
    vectors = _embed(rows, Network(encoder).to(device).eval(), inputs)
    vectors = (vectors - vectors.mean(0)) / vectors.std(0)
    labels = torch.tensor([row.label for row in rows])
    balance = torch.tensor(balancing_weights(rows), dtype=torch.float32)
    # Dealt out by class and size, so that every fold leaves publishers of each class to learn from.
    sizes = Counter((row.label, row.publisher) for row in rows)
    order = dict.fromkeys(key[1] for key in sorted(sizes, key=lambda key: (key[0], -sizes[key])))
    fold_of = {publisher: number % FOLDS for number, publisher in enumerate(order)}
    folds = torch.tensor([fold_of[row.publisher] for row in rows])
    own = torch.empty(len(rows))
    for fold in range(FOLDS):
        out = folds == fold
        classifier = _logistic_regression(vectors[~out], labels[~out], balance[~out])
        with torch.no_grad():
            own[out] = classifier(vectors[out]).softmax(1).gather(1, labels[out, None])[:, 0]
    weights = (own / TYPICAL).square().clamp(LEAST_WEIGHT, 1).round(decimals=2).tolist()
    return [
        row if row.label == CREDIBLE else replace(row, weight=weight)
        for row, weight in zip(rows, weights, strict=True)
    ]


def _embed(rows: Sequence[Row], network: Network, inputs: InputEncoder) -> Tensor:
    openings = [("", f"{row.title} {row.text[:200]}") for row in rows]
    with torch.no_grad():
        batches = pack_all(openings, inputs, TOKENS, 256)
        return torch.cat([network.pooled(batch)[-1] for batch in batches]).cpu()


def _logistic_regression(vectors: Tensor, labels: Tensor, weights: Tensor) -> torch.nn.Linear:
    layer = torch.nn.Linear(vectors.shape[1], len(LABELS))

    def loss() -> Tensor:
        losses = torch.nn.functional.cross_entropy(layer(vectors), labels, reduction="none")
        return weights @ losses / weights.sum() + 0.005 * layer.weight.square().sum()

    minimise(loss, list(layer.parameters()), steps=40)
    return layer
