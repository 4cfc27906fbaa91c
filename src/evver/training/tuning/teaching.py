"""Trains the network: on the labels, or on what larger networks make of them."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from evver.model.config import Array
from evver.model.inputs import InputEncoder
from evver.support.output import whole_file
from evver.training.recipe import Recipe
from evver.training.tuning.fit import Trainer
from evver.training.tuning.lessons import Labelled, Taught, rounds_of
from evver.training.tuning.network import Network
from evver.training.tuning.packing import Lessons, Rounds
from evver.training.tuning.pretrained import pretrained

LABELLED_BATCH, TAUGHT_BATCH = 128, 256
LEAST_STEPS = 300
DROPOUT = 0.1
TEACHER_RATE = 2e-5

log = logging.getLogger(__name__)


def trained(taught: Taught, recipe: Recipe, work: Path, device: str) -> Network:
    count, size = rounds_of(recipe.examples)
    lessons: Lessons = Labelled(taught.sampler, size, recipe.seed)
    if recipe.teacher:
        numbers = range(recipe.teachers)
        readings = [_reading(taught, recipe, number, work, device) for number in numbers]
        lessons = replace(taught, logits=np.mean(readings, axis=0, dtype=float))
        count *= recipe.passes
    log.info("training %s", recipe.encoder)
    torch.manual_seed(recipe.seed)
    encoder, tokenizer = pretrained(recipe.encoder, DROPOUT / 2)
    network, inputs = Network(encoder, recipe.early_exits), InputEncoder(tokenizer, True)
    batch = _batch(count * size, TAUGHT_BATCH if recipe.teacher else LABELLED_BATCH)
    rounds = Rounds(lessons, count, inputs, recipe.max_tokens, batch)
    Trainer(network, recipe.learning_rate, recipe.seed, device).run(rounds, work / "state")
    return network


def _reading(taught: Taught, recipe: Recipe, number: int, work: Path, device: str) -> Array:
    """One teacher's logits for every lesson. Only they are kept, not the teacher."""
    assert recipe.teacher
    path, checkpoint = work / f"teacher{number}.npy", work / f"teacher{number}"
    if not path.exists():
        log.info("training teacher %d of %d, %s", number + 1, recipe.teachers, recipe.teacher)
        torch.manual_seed(seed := recipe.seed + 1000 * (number + 1))
        encoder, tokenizer = pretrained(recipe.teacher, DROPOUT)
        # Words that the corpus lacks must still lie near their neighbours.
        encoder.get_input_embeddings().requires_grad_(False)
        network, inputs = Network(encoder), InputEncoder(tokenizer, True)
        count, size = rounds_of(recipe.teacher_examples)
        lessons, batch = Labelled(taught.sampler, size, seed), _batch(count * size, LABELLED_BATCH)
        rounds = Rounds(lessons, count, inputs, recipe.max_tokens, batch)
        Trainer(network, TEACHER_RATE, seed, device).run(rounds, checkpoint)
        count, logits = rounds_of(recipe.examples)[0], []
        for batches in Rounds(taught, count, inputs, recipe.max_tokens, TAUGHT_BATCH).read(device):
            logits.append(network.logits(batch for batch, _ in batches)[-1])
            log.info("the teacher has read round %d of %d", len(logits), count)
        with whole_file(path) as out:
            np.save(out, np.array(logits, np.float16))
        checkpoint.unlink(missing_ok=True)
    reading: Array = np.load(path)
    return reading


def _batch(examples: int, most: int) -> int:
    """A short run takes smaller batches, to get enough steps."""
    return min(most, max(8, examples // LEAST_STEPS))
