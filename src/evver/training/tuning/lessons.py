"""What a network learns from: the labels, or a teacher's reading of much more text."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evver.labels import LABELS
from evver.model.config import Array, softmax
from evver.model.inputs import Pair
from evver.training.tuning.sampling import LONGEST_SNIPPET, Sampler

ROUND_EXAMPLES = 5120
SMOOTHING = 0.05
# Softened targets keep the order among items that the teacher is sure of.
TEMPERATURE = 2.0


def rounds_of(examples: int) -> tuple[int, int]:
    """How many rounds, of how many examples."""
    rounds = math.ceil(examples / ROUND_EXAMPLES)
    return rounds, math.ceil(examples / rounds)


@dataclass
class Labelled:
    sampler: Sampler
    size: int
    seed: int

    def __call__(self, number: int) -> tuple[list[Pair], Array]:
        rng = random.Random(f"{self.seed}/{number}")
        pairs, labels = zip(*(self.sampler.draw(rng) for _ in range(self.size)), strict=True)
        targets = np.eye(len(LABELS))[list(labels)] * (1 - SMOOTHING) + SMOOTHING / len(LABELS)
        return list(pairs), targets


@dataclass
class Taught:
    """A teacher knows its training rows by heart, so most of these are texts that it never saw."""

    sampler: Sampler
    unlabelled: Sequence[Pair]
    size: int
    seed: int
    logits: Array | None = None
    """The teacher's, by round. Past the last round the lessons start again."""
    unlabelled_share: float = 0.3
    spliced_share: float = 0.35

    def __call__(self, number: int) -> tuple[list[Pair], Array]:
        if self.logits is None:
            logits = np.zeros((self.size, len(LABELS)))
        else:
            number %= len(self.logits)
            logits = self.logits[number]
        rng = random.Random(f"{self.seed}/taught/{number}")
        return [self._text(rng) for _ in range(self.size)], softmax(logits / TEMPERATURE)

    def _text(self, rng: random.Random) -> Pair:
        title, text = self._plain(rng)
        if rng.random() >= self.spliced_share:
            return title, text
        other_title, other_text = self._plain(rng)
        if title and text and rng.random() < 0.4:
            return other_title, text
        return (
            _spliced(title, other_title or other_text[:100], rng),
            _spliced(text, other_text or other_title, rng),
        )

    def _plain(self, rng: random.Random) -> Pair:
        if not self.unlabelled or rng.random() >= self.unlabelled_share:
            return self.sampler.draw(rng)[0]
        title, text = rng.choice(self.unlabelled)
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
