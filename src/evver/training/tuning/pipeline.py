"""From a corpus to a fine-tuned model folder."""

import copy
import logging
import random
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch

from evver.labels import LABELS
from evver.model.config import CARD, TOKENIZER, UNCALIBRATED, WEIGHTS, Array, ModelConfig
from evver.model.inputs import InputEncoder
from evver.model.runtime import TextModel
from evver.training import calibration
from evver.training.devices import choose_device
from evver.training.evaluation import Evaluation, evaluate
from evver.training.exporting.cascade import choose_cascade
from evver.training.exporting.export import export, input_ranges
from evver.training.exporting.restore import restore
from evver.training.recipe import Recipe
from evver.training.tuning.card import card
from evver.training.tuning.exits import teach_exits
from evver.training.tuning.fit import Trainer
from evver.training.tuning.lessons import Rounds, new_text
from evver.training.tuning.material import Material, gather
from evver.training.tuning.network import Network
from evver.training.tuning.ngrams import NGrams, fit_ngrams, scaled
from evver.training.tuning.packing import pack_all
from evver.training.tuning.pretrained import pretrained
from evver.training.tuning.sampling import Sampler
from evver.training.tuning.typicality import weighted
from evver.training.work import STAGED, model_name, publish, work_folder

QUANTISATION_SAMPLES = 400
MOST_EXIT_EXAMPLES = 40_960

log = logging.getLogger(__name__)


def train(
    corpus: Path, folder: Path, recipe: Recipe, device: str = "auto", start: Path | None = None
) -> Evaluation:
    """Train, export and calibrate. Run again after an interruption, it goes on where it was."""
    device, material = choose_device(device), gather(corpus, recipe)
    torch.manual_seed(recipe.seed)
    encoder, tokenizer = pretrained(recipe.encoder)
    network = Network(copy.deepcopy(encoder), recipe.early_exits)
    settings = asdict(recipe)
    if start:
        restore(network, start)
        settings["continues"] = ModelConfig.load(start).name
    work = work_folder(folder, settings, material.fitting)
    counts = len(material.fitting), device, len(material.held_publishers)
    log.info("training on %d rows on %s; %d publishers held out", *counts)
    inputs = InputEncoder(tokenizer, strip_site_names=True)
    sampler = Sampler(weighted(material.fitting, encoder, inputs, device), material.site_names)
    trainer = Trainer(network, recipe.learning_rate, device)
    trainer.run(Rounds(sampler, inputs, recipe), work / "state.safetensors")
    rng, count = random.Random(recipe.seed), min(recipe.examples, MOST_EXIT_EXAMPLES)
    texts = [new_text(sampler, material.unlabelled, rng) for _ in range(count)]
    teach_exits(network, pack_all(texts, inputs, recipe.max_tokens, 64))

    log.info("exporting and calibrating")
    staged = work / STAGED
    tokenizer.save(str(staged / TOKENIZER), pretty=False)
    config = _finish(staged, network, inputs, sampler, material, recipe)
    config = replace(config, training=settings | config.training)
    config.save(staged)
    figures = evaluate(TextModel(staged), material.held)
    text = card(config, material.fitting, figures, corpus / "sources.csv")
    (staged / CARD).write_text(text, "utf-8")
    publish(work, folder)
    return figures


def _finish(
    folder: Path,
    network: Network,
    inputs: InputEncoder,
    sampler: Sampler,
    material: Material,
    recipe: Recipe,
) -> ModelConfig:
    """Add the n-grams, set the exits, export, and calibrate the export as users will run it."""
    tokens, held = recipe.max_tokens, material.held
    lengths = [tokens // part for part in (12, 4, 1)]
    ngrams = fit_ngrams(material.fitting, inputs, tokens)

    def read(ngrams: NGrams) -> calibration.HeldOut:
        return calibration.held_out(held, lambda pairs: ngrams.logits(inputs.encode(pairs, tokens)))

    data = read(ngrams)
    exits: Array = network.logits(pack_all(calibration.pairs_of(held), inputs, tokens, 64))
    ngrams = scaled(ngrams, data.logits, data._replace(logits=exits[-1]))
    exits += read(ngrams).logits
    whole = calibration.fit_calibration(data._replace(logits=exits[-1]), lengths)
    cascade = choose_cascade(exits, network.depths, data, whole)

    rng = random.Random(recipe.seed)
    samples = [sampler.draw(rng)[0] for _ in range(QUANTISATION_SAMPLES)]
    ranges = input_ranges(network, inputs.encode(samples, tokens))
    export(network, ranges, tokens, folder / WEIGHTS, ngrams, cascade)

    taken = np.bincount(cascade.exit_taken(exits, data.lengths), minlength=len(exits))
    training = {
        "exit_shares": dict(zip(network.depths, (taken / taken.sum()).round(3), strict=True)),
        "held_out_publishers": material.held_publishers,
    }
    name, never = model_name("evver", folder / WEIGHTS), dict.fromkeys(LABELS, 1.0)
    config = ModelConfig(name, tokens, UNCALIBRATED, never, training, strip_site_names=True)
    config.save(folder)
    data = calibration.held_out(held, TextModel(folder).logits)
    fitted = calibration.fit_calibration(data, lengths)
    thresholds = calibration.fit_thresholds(data, fitted)
    return replace(config, calibration=fitted, thresholds=thresholds)
