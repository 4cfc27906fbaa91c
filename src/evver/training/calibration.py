"""Fits a model's probabilities and thresholds on publishers that it was not trained on."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from evver.labels import CREDIBLE, FACT_CHECKED, LABELS, UNRELIABLE, Label
from evver.model.config import Array, Calibration
from evver.model.inputs import Pair
from evver.training.corpus import VIEWS, Row, views

# The share of credible items that each rejection may cost. Other publishers differ from these,
# and lose more: about 4% in all.
CREDIBLE_LOST = {FACT_CHECKED: 0.012, UNRELIABLE: 0.014}
# The share of leaked and unreliable items that may pass as confidently credible.
BAD_PASSED = 0.10
_PULL_TO_IDENTITY = 0.003


class HeldOut(NamedTuple):
    logits: Array
    lengths: Array
    labels: NDArray[np.int64]
    weights: Array
    """Equal for each form and class, and within those damped for large publishers."""


def held_out(rows: Sequence[Row], run: Callable[[Sequence[Pair]], tuple[Array, Array]]) -> HeldOut:
    parts = []
    for form in VIEWS:
        chosen, pairs = views(rows, form)
        if chosen:
            labels = np.array([row.label for row in chosen])
            parts.append((*run(pairs), labels, balancing_weights(chosen)))
    return HeldOut(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def pairs_of(rows: Sequence[Row]) -> list[Pair]:
    """The inputs, in the order of `held_out`'s results."""
    return [pair for form in VIEWS for pair in views(rows, form)[1]]


def balancing_weights(rows: Sequence[Row]) -> Array:
    sizes = Counter((row.publisher, row.label) for row in rows)
    weights = np.array([sizes[row.publisher, row.label] ** -0.5 for row in rows])
    labels = np.array([row.label for row in rows])
    balanced: Array = weights / np.bincount(labels, weights)[labels]
    return balanced


def minimise(
    loss: Callable[[], torch.Tensor], values: list[torch.Tensor], steps: int = 200
) -> None:
    optimizer = torch.optim.LBFGS(values, max_iter=steps, line_search_fn="strong_wolfe")

    def step() -> torch.Tensor:
        optimizer.zero_grad()
        total = loss()
        torch.autograd.backward(total)
        return total

    optimizer.step(step)  # type: ignore[no-untyped-call]


def fit_calibration(data: HeldOut, tokens: list[int]) -> Calibration:
    blend = torch.tensor(Calibration(tokens, [], []).blend(data.lengths))
    logits, labels = torch.tensor(data.logits), torch.tensor(data.labels)
    weights = torch.tensor(data.weights / data.weights.sum())
    log_scales = torch.zeros(len(tokens), 1, dtype=torch.float64, requires_grad=True)
    biases = torch.zeros(len(tokens), len(LABELS), dtype=torch.float64, requires_grad=True)

    def loss() -> torch.Tensor:
        scaled = logits * (blend @ log_scales.exp()) + blend @ biases
        total = weights @ torch.nn.functional.cross_entropy(scaled, labels, reduction="none")
        return total + _PULL_TO_IDENTITY * (log_scales.square().sum() + biases.square().sum())

    minimise(loss, [log_scales, biases])
    scales = log_scales.detach().exp().flatten().round(decimals=4).tolist()
    return Calibration(tokens, scales, biases.detach().round(decimals=4).tolist())


def fit_thresholds(data: HeldOut, calibration: Calibration) -> dict[Label, float]:
    probabilities = calibration.apply(data.logits, data.lengths)

    def threshold(label: int) -> float:
        credible = data.labels == CREDIBLE
        others = ~credible if label == CREDIBLE else credible
        value = np.quantile(
            probabilities[others, label],
            1 - CREDIBLE_LOST.get(label, BAD_PASSED),
            weights=data.weights[others],
            method="inverted_cdf",
        )
        return round(max(0.5, float(value)), 3)

    return {name: threshold(label) for label, name in enumerate(LABELS)}
