"""Fits the constants of `evver.join`, on the publishers that the model was not trained on.

python benchmarks/join.py CORPUS RATINGS
"""

import sys
from pathlib import Path

import numpy as np
import torch

from evver import join
from evver.labels import UNRELIABLE
from evver.model.runtime import TextModel
from evver.sources.lookup import Sources
from evver.training.calibration import balancing_weights, minimise
from evver.training.corpus import load_rows

# The labels come from the ratings, so seen in full the ratings would explain everything.
HIDDEN = 0.5
# Nor would they ever be wrong, though real ones drift. This share is replaced by the opposite.
WRONG = 0.01


def main(corpus: str, ratings: str) -> None:
    model, sources = TextModel(), Sources(ratings)
    held = set(model.config.training["held_out_publishers"])
    rows = [row for row in load_rows(Path(corpus, "train.parquet")) if row.publisher in held]
    text = model.predict([(row.title, row.text) for row in rows])
    found = [sources.look_up(row.url) for row in rows]
    sides = np.array([known.side if known else 0 for known in found])
    rng = np.random.default_rng(0)
    draws = rng.random((20, len(rows)))
    shown = np.where(draws < HIDDEN, 0, np.where(draws > 1 - WRONG * (1 - HIDDEN), -sides, sides))

    log_odds = torch.logit(torch.tensor(text[:, UNRELIABLE]), 1e-4)
    target = torch.tensor([float(row.label == UNRELIABLE) for row in rows]).double()
    weights = torch.tensor(balancing_weights(rows))
    good, bad = torch.tensor(shown > 0), torch.tensor(shown < 0)
    fitted = torch.tensor([1.0, 0.0, 0.0], dtype=torch.float64, requires_grad=True)

    def loss() -> torch.Tensor:
        z = fitted[0] * log_odds + fitted[1] * good + fitted[2] * bad
        total = torch.nn.functional.binary_cross_entropy_with_logits(
            z, target.expand_as(z), weights
        )
        return total * len(rows)

    minimise(loss, [fitted])
    print("TEXT_WEIGHT = {:.2f}\nSHIFT = {{1: {:.2f}, -1: {:.2f}}}".format(*fitted.tolist()))
    print(f"in use: {join.TEXT_WEIGHT}, {join.SHIFT}")


if __name__ == "__main__":
    main(*sys.argv[1:])
