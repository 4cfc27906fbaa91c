"""What a network learns from: the labels, or a larger network's reading of more text."""

import json
import logging
import math
import random
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer

from evver.labels import LABELS
from evver.model.config import TOKENIZER, UNCALIBRATED, WEIGHTS, ModelConfig, softmax
from evver.model.inputs import InputEncoder, Pair
from evver.model.runtime import TextModel
from evver.training.export import export, input_ranges
from evver.training.fit import Lesson, Lessons, Schedule, Trainer
from evver.training.network import Network
from evver.training.pretrained import pretrained
from evver.training.recipe import Recipe
from evver.training.sampling import LONGEST_SNIPPET, Sampler

ROUND_EXAMPLES = 5000
SMOOTHING = 0.05
UNLABELLED_SHARE = 0.4
DROP_TITLE = 0.25
TEACHER_SHARE = 0.7
"""Of the target for a labelled example. The rest is its label."""
TEACHER_TOKENS = 128
TEACHER_RATE = 5e-5
QUANTISATION_SAMPLES = 200

log = logging.getLogger(__name__)


def rounds_of(examples: int, size: int) -> tuple[int, int]:
    """How many rounds, of how many examples."""
    rounds = math.ceil(examples / size)
    return rounds, math.ceil(examples / rounds)


def from_labels(sampler: Sampler, size: int) -> Lessons:
    def lessons(number: int, rng: random.Random) -> list[Lesson]:
        drawn = (sampler.draw(rng) for _ in range(size))
        return [(pair, _smoothed(label)) for pair, label in drawn]

    return lessons


def _smoothed(label: int) -> list[float]:
    return [(1 - SMOOTHING) * (n == label) + SMOOTHING / len(LABELS) for n in range(len(LABELS))]


def samples(sampler: Sampler, seed: int) -> list[Pair]:
    """Text from which an export takes the scales of its activations."""
    rng = random.Random(seed)
    return [sampler.draw(rng)[0] for _ in range(QUANTISATION_SAMPLES)]


def stage(folder: Path, tokenizer: Tokenizer, max_tokens: int, strip_site_names: bool) -> None:
    """Make a folder with exported weights load as a model, before it is calibrated."""
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    thresholds = dict.fromkeys(LABELS, 1.0)
    ModelConfig("", max_tokens, UNCALIBRATED, thresholds, strip_site_names=strip_site_names).save(
        folder
    )


def train_teacher(sampler: Sampler, recipe: Recipe, work: Path, device: str) -> TextModel:
    """Fine-tuned on the labels, and exported: in int8 it reads twice as fast."""
    assert recipe.teacher
    folder, done = work / "teacher", work / "teacher.done"
    if not done.exists():
        log.info("training the teacher, %s", recipe.teacher)
        torch.manual_seed(recipe.seed)
        encoder, tokenizer = pretrained(recipe.teacher)
        layers = encoder.encoder.layer
        for part in (encoder.embeddings, *layers[: len(layers) // 3]):
            part.requires_grad_(False)
        network, inputs = Network(encoder), InputEncoder(tokenizer)
        rounds, size = rounds_of(recipe.teacher_examples, ROUND_EXAMPLES // 2)
        schedule = Schedule(rounds, TEACHER_RATE, TEACHER_TOKENS, 640, recipe.seed)
        trainer = Trainer(network, inputs, from_labels(sampler, size), schedule, device)
        trainer.run(work / "teacher.safetensors", log.info)
        folder.mkdir(exist_ok=True)
        ranges = input_ranges(network, inputs.encode(samples(sampler, recipe.seed), TEACHER_TOKENS))
        export(network, ranges, TEACHER_TOKENS, folder / WEIGHTS)
        stage(folder, tokenizer, TEACHER_TOKENS, strip_site_names=False)
        done.touch()
    return TextModel(folder)


def from_teacher(
    teacher: TextModel,
    sampler: Sampler,
    unlabelled: Sequence[Pair],
    size: int,
    seed: int,
    work: Path,
) -> Lessons:
    rng = random.Random(seed)
    pool: list[Pair] = []
    for title, text in unlabelled:
        pool += [(title, "")] if title else []
        pool += (
            [("" if rng.random() < DROP_TITLE else title, text[:LONGEST_SNIPPET])] if text else []
        )
    rng.shuffle(pool)
    extra = min(len(pool), round(UNLABELLED_SHARE * size))

    def lessons(number: int, _: random.Random) -> list[Lesson]:
        path = work / f"lesson{number:02}.json"
        if not path.exists():
            rng = random.Random(f"{seed}/lessons/{number}")
            drawn = [sampler.draw(rng) for _ in range(size - extra)]
            drawn += [
                (pool[i % len(pool)], -1) for i in range(number * extra, (number + 1) * extra)
            ]
            logits = teacher.logits([pair for pair, _ in drawn])[0].round(3).tolist()
            rows = [[*pair, label, z] for (pair, label), z in zip(drawn, logits, strict=True)]
            path.with_suffix(".partial").write_text(json.dumps(rows))
            path.with_suffix(".partial").replace(path)
        rows = json.loads(path.read_bytes())
        targets = softmax(np.array([row[3] for row in rows]))
        for target, (_title, _text, label, _logits) in zip(targets, rows, strict=True):
            if label >= 0:
                target[:] = TEACHER_SHARE * target + (1 - TEACHER_SHARE) * np.array(
                    _smoothed(label)
                )
        return [((row[0], row[1]), t) for row, t in zip(rows, targets.tolist(), strict=True)]

    return lessons
