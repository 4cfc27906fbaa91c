"""Chooses how sure an early exit must be: the least work that keeps the whole network's quality."""

from collections.abc import Sequence
from itertools import product

import numpy as np

from evver.labels import CREDIBLE, FACT_CHECKED
from evver.model.config import Array, Calibration
from evver.training.calibration import HeldOut

BARS = (0.5, 0.55, 0.6, 0.65, 0.7, 0.75, 0.8, 0.85, 0.9, 0.95, 2.0)
MOST_CHANGED = 0.02
"""The share of labels that may differ from the last exit's. About as many get better as worse."""
MOST_ACCURACY_LOST = 0.003
MOST_LEAKS_LOST = 0.01


def choose_bars(
    exits: Sequence[Array], depths: Sequence[int], data: HeldOut, calibration: Calibration
) -> list[float]:
    """`exits` holds each exit's logits for the rows of `data`."""
    shares = np.array([calibration.apply(logits, data.lengths) for logits in exits])
    weights, full = data.weights / data.weights.sum(), shares[-1]
    accuracy, leaks = _quality(full, data)
    costs = {}
    for bars in product(BARS, repeat=len(exits) - 1):
        taken = exit_taken(shares, bars)
        mixed = shares[taken, np.arange(len(taken))]
        own_accuracy, own_leaks = _quality(mixed, data)
        if (
            weights @ (mixed.argmax(1) != full.argmax(1)) <= MOST_CHANGED
            and accuracy - own_accuracy <= MOST_ACCURACY_LOST
            and leaks - own_leaks <= MOST_LEAKS_LOST
        ):
            costs[bars] = weights @ np.array(depths)[taken]
    return list(min(costs, key=costs.__getitem__))


def exit_taken(shares: Array, bars: Sequence[float]) -> np.ndarray:
    taken: np.ndarray = (shares.max(axis=2) >= np.array([*bars, 0])[:, None]).argmax(axis=0)
    return taken


def _quality(shares: Array, data: HeldOut) -> tuple[float, float]:
    """Accuracy, and the leaks that score above 98% of the credible items."""
    scores, leaked = shares[:, FACT_CHECKED], data.labels == FACT_CHECKED
    caught = scores[leaked] > np.quantile(scores[data.labels == CREDIBLE], 0.98)
    return (
        float(np.average(shares.argmax(1) == data.labels, weights=data.weights)),
        float(np.average(caught, weights=data.weights[leaked])),
    )
