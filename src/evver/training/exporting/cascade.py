"""Chooses how sure an early exit must be: the least work that keeps the whole network's quality."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evver.labels import CREDIBLE, LABELS, UNRELIABLE
from evver.model.config import Array, Calibration
from evver.training.calibration import CREDIBLE_LOST, HeldOut
from evver.training.metrics import balanced_accuracy, leaks_caught

NEVER = 2.0
LEADS = (*np.linspace(0, 0.95, 20).round(2), NEVER)
# What a layer may cost, in shares of wrong labels. The highest that keeps the quality is used.
PRICES = (0.03, 0.02, 0.012, 0.007, 0.004, 0.002, 0.001)
# Of accuracy as it is reported and with large publishers damped, of the leaks caught, and of the
# unreliable items that are rejected.
MOST_LOST = (0.005, 0.005, 0.01, 0.03)
# In tokens. Titles, snippets and articles lose unequally, so each has leads of its own.
BANDS = (36, 200)
# What a changed verdict counts for, beside a wrong label.
REJECTION_WEIGHT = 0.15


class Cascade(NamedTuple):
    """An item leaves by the first exit at which its top label leads the next by enough."""

    calibration: Calibration
    leads: Array
    """In probability, by band of length, early exit and top label."""

    def exit_taken(self, exits: Array, lengths: Array) -> NDArray[np.int64]:
        shares = np.array([self.calibration.apply(logits, lengths) for logits in exits])
        taken = [_taken(shares.argmax(2), _lead(shares), leads) for leads in self.leads]
        return np.choose(band_of(lengths), taken)


def band_of(lengths: Array) -> NDArray[np.int64]:
    return np.digitize(lengths, BANDS)


def choose_cascade(
    exits: Array, depths: Sequence[int], data: HeldOut, calibration: Calibration
) -> Cascade:
    """`exits` holds each exit's logits for the rows of `data`."""
    shares = np.array([calibration.apply(logits, data.lengths) for logits in exits])
    bands = (band_of(data.lengths) == band for band in range(len(BANDS) + 1))
    leads = [_leads(shares[:, b], depths, HeldOut(*(x[b] for x in data))) for b in bands]
    return Cascade(calibration, np.array(leads))


def _leads(shares: Array, depths: Sequence[int], data: HeldOut) -> Array:
    never = np.full((len(depths) - 1, len(LABELS)), NEVER)
    if len(set(data.labels)) < len(LABELS):
        return never
    top, lead, rows = shares.argmax(2), _lead(shares), np.arange(shares.shape[1])
    # Harm is judged by the last exit's probabilities, which are far less noisy than the labels.
    whole, bars = shares[-1], _bars(shares[-1], data)
    wrong = whole.max(1) - whole[rows, top]
    changed = (shares >= bars).any(2) != (whole >= bars).any(1)
    best = _quality(whole, data)
    for price in PRICES:
        costs = wrong + REJECTION_WEIGHT * changed + price * np.array(depths)[:, None]
        leads = never.copy()
        for _, number, label in product(range(2), range(len(leads))[::-1], range(len(LABELS))):
            totals = []
            for leads[number, label] in LEADS:
                totals.append(data.weights @ costs[_taken(top, lead, leads), rows])
            leads[number, label] = LEADS[::-1][np.argmin(totals[::-1])]
        if (best - _quality(shares[_taken(top, lead, leads), rows], data) <= MOST_LOST).all():
            return leads
    return never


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
    rejected = (shares > _bars(shares, data)).any(1)
    return np.array(
        [
            balanced_accuracy(data.labels, shares),
            np.average(shares.argmax(1) == data.labels, weights=data.weights),
            leaks_caught(data.labels, shares),
            np.average(rejected, weights=data.weights * (data.labels == UNRELIABLE)),
        ]
    )
