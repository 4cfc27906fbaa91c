"""Chooses how sure an early exit must be: the least work that keeps the whole network's quality."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evver.labels import CREDIBLE, FACT_CHECKED, LABELS, UNRELIABLE
from evver.model.config import Array, Calibration
from evver.training.calibration import CREDIBLE_LOST, HeldOut

NEVER = 2.0
LEADS = (*np.linspace(0, 0.95, 20).round(2), NEVER)
# What a layer may cost, in shares of wrong labels. The highest that keeps the quality is used.
PRICES = np.geomspace(0.03, 0.0003, 14)
MOST_ACCURACY_LOST = 0.004
MOST_REJECTIONS_LOST = 0.015
REJECTION_WEIGHT = 0.15


class Cascade(NamedTuple):
    """An item leaves by the first exit at which its top label leads the next by enough."""

    calibration: Calibration
    leads: Array
    """In probability, by early exit and top label."""

    def exit_taken(self, exits: Array, lengths: Array) -> NDArray[np.int64]:
        shares = np.array([self.calibration.apply(logits, lengths) for logits in exits])
        return _taken(shares.argmax(2), _lead(shares), self.leads)


def choose_cascade(
    exits: Array, depths: Sequence[int], data: HeldOut, calibration: Calibration
) -> Cascade:
    """`exits` holds each exit's logits for the rows of `data`."""
    shares = np.array([calibration.apply(logits, data.lengths) for logits in exits])
    top, lead, rows = shares.argmax(2), _lead(shares), np.arange(shares.shape[1])
    # Harm is judged by the last exit's probabilities, which are far less noisy than the labels.
    whole, bars = shares[-1], _bars(shares[-1], data)
    wrong = whole.max(1) - whole[rows, top]
    changed = (shares >= bars).any(2) != (whole >= bars).any(1)
    best = _quality(whole, data)
    for price in PRICES:
        costs = wrong + REJECTION_WEIGHT * changed + price * np.array(depths)[:, None]
        leads = np.full((len(depths) - 1, len(LABELS)), NEVER)
        for _, number, label in product(range(2), range(len(leads))[::-1], range(len(LABELS))):
            totals = []
            for leads[number, label] in LEADS:
                totals.append(data.weights @ costs[_taken(top, lead, leads), rows])
            leads[number, label] = LEADS[::-1][np.argmin(totals[::-1])]
        accuracy, *caught = best - _quality(shares[_taken(top, lead, leads), rows], data)
        if accuracy <= MOST_ACCURACY_LOST and max(caught) <= MOST_REJECTIONS_LOST:
            return Cascade(calibration, leads)
    return Cascade(calibration, np.full((len(depths) - 1, len(LABELS)), NEVER))


def _lead(shares: Array) -> Array:
    ordered = np.sort(shares, axis=2)
    return ordered[..., -1] - ordered[..., -2]


def _taken(top: NDArray[np.int64], lead: Array, leads: Array) -> NDArray[np.int64]:
    needed = np.take_along_axis(np.vstack([leads, np.zeros(len(LABELS))]), top, axis=1)
    taken: NDArray[np.int64] = (lead >= needed).argmax(axis=0)
    return taken


def _bars(shares: Array, data: HeldOut) -> Array:
    """The probability from which the default policy would reject each label."""
    credible, bars = data.labels == CREDIBLE, np.full(len(LABELS), NEVER)
    for label, lost in CREDIBLE_LOST.items():
        bars[label] = np.quantile(
            shares[credible, label], 1 - lost, weights=data.weights[credible], method="inverted_cdf"
        )
    return bars


def _quality(shares: Array, data: HeldOut) -> Array:
    """Accuracy, and the shares of leaked and of unreliable items that are rejected."""
    rejected = (shares > _bars(shares, data)).any(1)
    caught = (
        np.average(rejected, weights=data.weights * (data.labels == label))
        for label in (FACT_CHECKED, UNRELIABLE)
    )
    return np.array([np.average(shares.argmax(1) == data.labels, weights=data.weights), *caught])
