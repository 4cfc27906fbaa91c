"""The measures that evver reports. Classes count equally in each."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evver.labels import CREDIBLE, FACT_CHECKED, LABELS
from evver.model.config import Array
from evver.training.corpus import Row

Ids = NDArray[np.int64]
RESAMPLES = 500
LEAK_SPECIFICITY = 0.98


class Estimate(NamedTuple):
    """A share, and its 95% interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{100 * self.value:.1f} ({100 * self.low:.1f}-{100 * self.high:.1f})"


def confusion(labels: Ids, probabilities: Array) -> Ids:
    """Counts, with a row for each true label and a column for each predicted one."""
    n = len(LABELS)
    return np.bincount(labels * n + probabilities.argmax(axis=1), minlength=n * n).reshape(n, n)


def balanced_accuracy(labels: Ids, probabilities: Array) -> float:
    counts = confusion(labels, probabilities)
    return float((counts.diagonal() / counts.sum(axis=1)).mean())


def leaks_caught(labels: Ids, probabilities: Array) -> float:
    """The share of fact-checks that score above 98% of the credible items."""
    scores = probabilities[:, FACT_CHECKED]
    bar = np.quantile(scores[labels == CREDIBLE], LEAK_SPECIFICITY)
    return float((scores[labels == FACT_CHECKED] > bar).mean())


def calibration_error(labels: Ids, probabilities: Array) -> float:
    """Expected calibration error of the top label, in ten bins."""
    weights = 1 / (len(LABELS) * np.bincount(labels)[labels])
    confidence = probabilities.max(axis=1)
    gaps = weights * ((probabilities.argmax(axis=1) == labels) - confidence)
    return float(np.abs(np.bincount(np.minimum(confidence * 10, 9).astype(int), gaps)).sum())


def over_publishers(
    measure: Callable[[Ids, Array], float], labels: Ids, values: Array, publishers: Sequence[str]
) -> Estimate:
    """A measure with a bootstrap interval. One publisher's rows are alike, so it draws those."""
    names, group = np.unique(publishers, return_inverse=True)
    rng = np.random.default_rng(0)
    value = measure(labels, values)
    draws = []
    for _ in range(RESAMPLES):
        times = np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names))
        rows = np.repeat(np.arange(len(labels)), times[group])
        if np.bincount(labels[rows], minlength=len(LABELS)).all():
            draws.append(measure(labels[rows], values[rows]))
    low, high = np.quantile(draws or [value], [0.025, 0.975])
    return Estimate(value, float(low), float(high))


def accuracy_of(rows: Sequence[Row], probabilities: Array) -> Estimate:
    labels = np.array([row.label for row in rows])
    return over_publishers(balanced_accuracy, labels, probabilities, [r.publisher for r in rows])
