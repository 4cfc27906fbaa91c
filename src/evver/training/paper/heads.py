"""Trains EVVER-Net's MLP on embeddings, and searches the paper's grid."""

import copy
import itertools
import json
import logging
import random
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from sklearn.model_selection import StratifiedKFold, train_test_split

from evver.errors import EvverError
from evver.labels import LABELS
from evver.model.evver_net import Head
from evver.model.frozen import Vectors
from evver.training.devices import has_bf16
from evver.training.metrics import Ids, balanced_accuracy
from evver.training.recipe import HeadSettings

MOST_EPOCHS = 100
PATIENCE = 4
# The paper's batches would give a small corpus one step an epoch, and so no training.
LEAST_STEPS = 32
FOLDS = 3

log = logging.getLogger(__name__)


class Labelled(NamedTuple):
    features: Vectors
    labels: Ids

    def part(self, rows: Ids) -> "Labelled":
        return Labelled(self.features[rows], self.labels[rows])


def fit_head(
    train: Labelled, validation: Labelled, settings: HeadSettings, seed: int, device: str
) -> Head:
    """Adam, until the validation loss stops falling. Classes count equally."""
    torch.manual_seed(seed)
    features, labels = (torch.from_numpy(array).to(device) for array in train)
    head = Head(features.shape[1], settings.hidden, settings.dropout).to(device)
    head.mean, head.spread = features.mean(0), features.std(0).clamp(min=1e-5)
    optimizer = torch.optim.Adam(
        head.parameters(), settings.learning_rate, weight_decay=settings.l2, fused=True
    )
    size = min(settings.batch_size, max(8, len(labels) // LEAST_STEPS))
    weights, mixed = _class_weights(labels), has_bf16(torch.device(device))
    best, best_loss, best_epoch = head, np.inf, 0
    for epoch in range(MOST_EPOCHS):
        head.train()
        orders = (
            torch.split(torch.randperm(len(labels), device=device), size) for _ in itertools.count()
        )
        steps = max(LEAST_STEPS, len(labels) // size)
        for batch in itertools.islice(itertools.chain.from_iterable(orders), steps):
            optimizer.zero_grad()
            with torch.autocast(device, torch.bfloat16, mixed):
                logits = head(features[batch]).float()
            torch.autograd.backward(
                torch.nn.functional.cross_entropy(logits, labels[batch], weights)
            )
            optimizer.step()
        if (loss := _loss(head, validation)) < best_loss - 1e-3:
            best, best_loss, best_epoch = copy.deepcopy(head), loss, epoch
        if epoch - best_epoch >= PATIENCE:
            break
    return best.cpu().eval()


def _class_weights(labels: torch.Tensor) -> torch.Tensor:
    return 1 / labels.bincount(minlength=len(LABELS)).clamp(min=1)


def _loss(head: Head, data: Labelled) -> float:
    logits, labels = torch.from_numpy(head.logits(data.features)).float(), torch.tensor(data.labels)
    return torch.nn.functional.cross_entropy(logits, labels, _class_weights(labels)).item()


def grid() -> Iterator[HeadSettings]:
    """The paper's section 3.4."""
    shapes = [s for layers in (1, 2, 3) for s in itertools.product((512, 1024), repeat=layers)]
    rates, dropouts = (1e-3, 5e-4, 1e-4, 5e-5), (0.1, 0.2, 0.25)
    values = itertools.product(shapes, rates, dropouts, (0.0, 1e-2, 1e-3), (512, 1024, 2048))
    return itertools.starmap(HeadSettings, values)


def search(
    data: Labelled, first: HeadSettings, budget: int, seed: int, device: str, record: Path
) -> HeadSettings:
    """The best by cross-validation of `first` and a seeded draw from the grid."""
    others = [settings for settings in grid() if settings != first]
    random.Random(seed).shuffle(others)
    tried = [first, *others][:budget]
    scores: list[float] = json.loads(record.read_bytes()) if record.exists() else []
    for settings in tried[len(scores) :]:
        scores.append(_cross_validated(data, settings, seed, device))
        record.with_suffix(".partial").write_text(json.dumps(scores))
        record.with_suffix(".partial").replace(record)
        log.info("%d of %d: %.1f%% with %s", len(scores), len(tried), 100 * scores[-1], settings)
    return tried[int(np.argmax(scores))]


def require_folds(labels: Ids) -> None:
    if (least := np.bincount(labels).min()) < 3 * FOLDS:
        raise EvverError(f"a search needs {3 * FOLDS} training rows of each class; one has {least}")


def _cross_validated(data: Labelled, settings: HeadSettings, seed: int, device: str) -> float:
    scores = []
    for rest, fold in StratifiedKFold(FOLDS, shuffle=True, random_state=seed).split(*data):
        # Training stops by rows of its own, so the fold that is scored has no say in it.
        train, stop = train_test_split(
            rest, test_size=max(6, len(rest) // 10), stratify=data.labels[rest], random_state=seed
        )
        head = fit_head(data.part(train), data.part(stop), settings, seed, device)
        scores.append(balanced_accuracy(data.labels[fold], head.logits(data.features[fold])))
    return float(np.mean(scores))
