import numpy as np
import pytest

from evver.audit.review import estimates
from evver.audit.statistics import p_value, share


def test_independent_items_get_wilsons_interval():
    figure = share(np.arange(1000) < 100, np.ones(1000))
    assert (figure["low"], figure["high"]) == pytest.approx((0.0829, 0.1202), abs=2e-4)


def test_items_that_go_with_their_claim_count_as_one():
    hits = np.arange(100) < 10
    alone, tenfold = share(hits, np.ones(100)), share(hits * 10, np.full(100, 10))
    assert tenfold["high"] == alone["high"]


def test_the_test_by_label_finds_a_gap_and_is_not_fooled_by_claims():
    rng = np.random.default_rng(0)
    sizes, groups = np.full(60, 10), np.arange(60) % 2
    assert p_value(rng.binomial(sizes, np.where(groups, 0.95, 0.06)), sizes, groups) < 0.001
    by_chance = [p_value(10 * rng.binomial(1, 0.3, 60), sizes, groups) for _ in range(40)]
    assert sum(p < 0.05 for p in by_chance) <= 4


def test_the_corrected_interval_covers_the_truth():
    rng = np.random.default_rng(0)
    sizes = np.array([900, 400, 5000, 2000, 300, 700])
    leaks = (sizes * [0.97, 0.4, 0.01, 0.08, 0.02, 0.05]).astype(int)
    covered = 0
    for _ in range(40):
        seen = rng.hypergeometric(leaks, sizes - leaks, 35)
        rate = estimates(sizes, np.stack([seen, 35 - seen, 0 * seen], 1))["corrected"]
        covered += (
            rate["fact_checked"]["low"] <= leaks.sum() / sizes.sum() <= rate["fact_checked"]["high"]
        )
    assert covered >= 36
