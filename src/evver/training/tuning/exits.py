"""Teaches the early exits to answer as the last one does, so that more items can leave early."""

import logging
import math
from collections.abc import Iterable

import torch
from torch.nn.functional import cross_entropy

from evver.training.tuning.network import Network
from evver.training.tuning.packing import Packed

PASSES = 15
BATCH = 256
LEARNING_RATE = 2e-3
# Softened targets keep the order among items that the last exit is sure of.
TEMPERATURE = 2.0

log = logging.getLogger(__name__)


def teach_exits(network: Network, batches: Iterable[Packed]) -> None:
    """The encoder stays as it is, so it reads each text once."""
    *early, last = network.eval().exits
    if not early:
        return
    log.info("teaching the early exits")
    with torch.no_grad():
        vectors = torch.cat([torch.stack(network.pooled(batch)) for batch in batches], dim=1)
        targets = (last(vectors[-1]) / TEMPERATURE).softmax(1)
    steps = PASSES * math.ceil(len(targets) / BATCH)
    weights = [weight for head in early for weight in head.parameters()]
    optimizer = torch.optim.AdamW(weights, LEARNING_RATE, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, steps)
    for _ in range(steps):
        rows = torch.randint(len(targets), (BATCH,))
        pairs = zip(early, vectors, strict=False)
        losses = [cross_entropy(head(x[rows]) / TEMPERATURE, targets[rows]) for head, x in pairs]
        optimizer.zero_grad()
        torch.autograd.backward(torch.stack(losses).sum())
        optimizer.step()
        schedule.step()
