import random
import shutil
from collections import Counter

import numpy as np
import pytest
from support import write

from evver.model.config import softmax
from evver.training import calibration, metrics
from evver.training.corpus import Row, held_out_publishers, passage
from evver.training.recipe import Recipe
from evver.training.tuning.masking import mask
from evver.training.tuning.material import gather
from evver.training.tuning.sampling import Sampler


def test_masking_removes_names_and_footers_but_not_verdicts():
    tail = "We rate this claim false. Sign up for our morning letter today."
    rows = [
        Row(
            f"Story {n} | The Daily Planet",
            f"Daily Planet a{n} saw b{n} {tail}",
            0,
            "snippet",
            "dailyplanet.example",
        )
        for n in range(10)
    ]
    rows += [Row(f"Other {n} - Bugle", "", 1, "title", "bugle.example") for n in range(3)]
    masked, names = mask(rows, seed=0)
    assert names == ["Bugle", "The Daily Planet"]
    assert [row.title for row in masked[:10]] == [f"Story {n}" for n in range(10)]
    assert {row.text.split(" a")[0] for row in masked[:10]} == set(names)
    assert all("We rate this claim" in r.text and "letter" not in r.text for r in masked[:10])


def test_sampling_balances_classes_and_damps_large_publishers():
    sizes = {("big", 0): 1000, ("small", 0): 10, ("b", 1): 3, ("c", 2): 50}
    rows = [Row(p, "", label, "title", p) for (p, label), n in sizes.items() for _ in range(n)]
    sampler, rng = Sampler(rows, ["Site"]), random.Random(0)
    draws = [sampler.draw(rng) for _ in range(6000)]
    assert all(1850 < n < 2150 for n in Counter(label for _, label in draws).values())
    assert 100 < sum(title.startswith("small") for (title, _), _ in draws) < 200


def test_each_class_has_held_out_publishers_but_keeps_its_largest():
    rows = [
        Row("t", "", c, "title", f"{c}-{n}")
        for c in range(3)
        for n in range(1, 11)
        for _ in range(n)
    ]
    assert held_out_publishers(rows) == {f"{c}-{n}" for c in range(3) for n in (7, 1)}


def test_unlabelled_rows_spare_held_out_publishers_and_give_reference_pages(tiny_corpus, tmp_path):
    corpus = shutil.copytree(tiny_corpus, tmp_path / "corpus")
    held = gather(corpus, Recipe()).held_publishers[0]
    sites = {"Tides": "www.ocean.gov", "Gossip": "gov.example", "Hidden": held}
    lines = [f"{title},https://{site}/a" for title, site in sites.items()]
    write(corpus, "unlabelled.csv", "\n".join(["title,url", *lines]))
    material = gather(corpus, Recipe())
    assert material.unlabelled == [("Tides", ""), ("Gossip", "")]
    assert [(r.title, r.label) for r in material.fitting if r.title in sites] == [("Tides", 1)]


@pytest.mark.parametrize(("place", "numbers"), [(0, (10, 11)), (0.5, (19, 20)), (1, (28, 29))])
def test_a_passage_is_whole_sentences(place, numbers):
    text = " ".join(f"This is number {n}." for n in range(10, 30))
    assert passage(text, place, 2, 70) == " ".join(f"This is number {n}." for n in numbers)


def test_measures():
    labels = np.array([0, 0, 1, 1, 1, 1, 2])
    sure = [[0.8, 0.1, 0.1], [0.1, 0.8, 0.1], [0.1, 0.1, 0.8]]
    probabilities = np.array([sure[i] for i in (0, 1, 1, 1, 1, 2, 2)])
    assert metrics.balanced_accuracy(labels, probabilities) == pytest.approx((0.5 + 0.75 + 1) / 3)
    assert metrics.leaks_caught(labels, probabilities) == 0.5
    assert metrics.calibration_error(labels, probabilities) == pytest.approx(0.05)


def test_intervals_are_wider_when_rows_share_publishers():
    labels = np.tile([0, 1, 2], 200)
    probabilities = np.eye(3)[np.where(np.arange(600) < 300, labels, (labels + 1) % 3)]
    few, many = (
        metrics.over_publishers(
            metrics.balanced_accuracy, labels, probabilities, list(np.arange(600) // n)
        )
        for n in (100, 1)
    )
    assert few.low < many.low < many.value == 0.5 < many.high < few.high


def test_calibration_undoes_overconfidence_and_bounds_losses():
    rng = np.random.default_rng(0)
    logits = rng.normal(size=(6000, 3)) * 2
    labels = np.array([rng.choice(3, p=p) for p in softmax(logits)])
    data = calibration.HeldOut(logits * 2, rng.uniform(5, 256, 6000), labels, np.ones(6000))
    fitted = calibration.fit_calibration(data, [21, 64, 256])
    assert fitted.scales == pytest.approx([0.5] * 3, abs=0.1)
    bar = calibration.fit_thresholds(data, fitted)["unreliable"]
    lost = (fitted.apply(data.logits, data.lengths)[labels == 1, 2] >= bar).mean()
    assert lost == pytest.approx(calibration.CREDIBLE_LOST[2], abs=0.003)
