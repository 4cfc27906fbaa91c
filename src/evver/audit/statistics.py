"""Shares, intervals and the test by label. A claim's items are alike, so claims are the unit."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[Any]
Z = 1.959964
_SHUFFLED_CLAIMS = 200_000_000


def share(hits: Counts, sizes: Counts) -> dict[str, Any]:
    """A share with Wilson's 95% interval, widened by how far its clusters differ."""
    count, total = int(hits.sum()), int(sizes.sum())
    if not total:
        return {"count": 0, "of": 0, "share": None, "low": None, "high": None}
    p, clusters = count / total, int(np.count_nonzero(sizes))
    n = float(clusters)
    if clusters > 1 and 0 < count < total:
        variance = np.square(hits - p * sizes).sum() / total**2 * clusters / (clusters - 1)
        n = min(total, p * (1 - p) / variance) if variance else total
    middle = (p + Z**2 / (2 * n)) / (1 + Z**2 / n)
    reach = Z * math.sqrt(p * (1 - p) / n + Z**2 / (4 * n**2)) / (1 + Z**2 / n)
    low, high = round(max(0.0, middle - reach), 5), round(min(1.0, middle + reach), 5)
    return {"count": count, "of": total, "share": round(p, 5), "low": low, "high": high}


def p_value(hits: Counts, sizes: Counts, groups: Counts) -> float:
    """How often the groups' rates differ this much when whole claims are dealt out at random."""
    excess = hits - hits.sum() / sizes.sum() * sizes

    def spread(dealt: Counts) -> float:
        return float((np.bincount(dealt, excess) ** 2 / np.bincount(dealt, sizes)).sum())

    rng, observed = np.random.default_rng(0), spread(groups)
    rounds = min(1999, max(199, _SHUFFLED_CLAIMS // len(groups)))
    as_large = sum(spread(rng.permutation(groups)) >= observed - 1e-9 for _ in range(rounds))
    return round((1 + as_large) / (1 + rounds), 4)
