"""What the network learns from: labelled examples, and more varied text for its early exits."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evver.labels import LABELS
from evver.model.config import Array
from evver.model.inputs import InputEncoder, Pair
from evver.training.recipe import Recipe
from evver.training.tuning.packing import Packed, pack_all
from evver.training.tuning.sampling import LONGEST_SNIPPET, Sampler

ROUND_EXAMPLES = 2560
BATCH = 32
SMOOTHING = 0.05
UNLABELLED_SHARE = 0.3
SPLICED_SHARE = 0.35

Round = list[tuple[Packed, Array]]
"""Batches, each with the probabilities to learn."""


@dataclass(frozen=True)
class Rounds:
    sampler: Sampler
    inputs: InputEncoder
    recipe: Recipe

    def __len__(self) -> int:
        return math.ceil(self.recipe.examples / ROUND_EXAMPLES)

    def __getitem__(self, number: int) -> Round:
        # Seeding each round makes a resumed run equal to an unbroken one.
        rng = random.Random(f"{self.recipe.seed}/{number}")
        size = math.ceil(self.recipe.examples / len(self))
        pairs, labels = zip(*(self.sampler.draw(rng) for _ in range(size)), strict=True)
        targets = np.eye(len(LABELS))[list(labels)] * (1 - SMOOTHING) + SMOOTHING / len(LABELS)
        batches = pack_all(pairs, self.inputs, self.recipe.max_tokens, BATCH)
        return list(zip(batches, np.split(targets, range(BATCH, size, BATCH)), strict=True))


def new_text(sampler: Sampler, unlabelled: Sequence[Pair], rng: random.Random) -> Pair:
    """The network is too sure of its training rows, so over half of these are new to it."""
    title, text = _plain(sampler, unlabelled, rng)
    if rng.random() >= SPLICED_SHARE:
        return title, text
    other_title, other_text = _plain(sampler, unlabelled, rng)
    if title and text and rng.random() < 0.4:
        return other_title, text
    return (
        _spliced(title, other_title or other_text[:100], rng),
        _spliced(text, other_text or other_title, rng),
    )


def _plain(sampler: Sampler, unlabelled: Sequence[Pair], rng: random.Random) -> Pair:
    if not unlabelled or rng.random() >= UNLABELLED_SHARE:
        return sampler.draw(rng)[0]
    title, text = rng.choice(unlabelled)
    text = text[:LONGEST_SNIPPET]
    return rng.choices([(title, text), (title or text, ""), ("", text or title)], [4, 5, 1])[0]


def _spliced(text: str, other: str, rng: random.Random) -> str:
    """The text with its start, its end or a part between them taken from another."""
    if not text:
        return text
    words, others = text.split(), other.split()
    count = rng.randint(1, max(1, len(words) // 2))
    last = max(0, len(words) - count)
    start = rng.choice([0, last, rng.randint(0, last)])
    theirs = round(max(0, len(others) - count) * start / max(last, 1))
    return " ".join([*words[:start], *others[theirs : theirs + count], *words[start + count :]])
