"""From a corpus to a fine-tuned model folder."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch

from evver.markup import plain_text
from evver.model.config import CARD, UNCALIBRATED, WEIGHTS, Array, ModelConfig
from evver.model.inputs import InputEncoder, Pair
from evver.model.runtime import TextModel
from evver.readers.detect import open_reader
from evver.training import calibration, teaching
from evver.training.card import card
from evver.training.cascade import choose_bars, exit_taken
from evver.training.corpus import (
    Row,
    held_out_publishers,
    load_corpus,
    publisher_of,
    require_classes,
)
from evver.training.devices import choose_device
from evver.training.evaluation import Evaluation, evaluate
from evver.training.export import Cascade, export, input_ranges
from evver.training.fit import Schedule, Trainer
from evver.training.graph import Ranges
from evver.training.masking import mask
from evver.training.network import Network
from evver.training.ngrams import NGrams, fit_ngrams, scaled
from evver.training.pretrained import pretrained
from evver.training.recipe import Recipe
from evver.training.sampling import Sampler
from evver.training.typicality import weighted
from evver.training.work import STAGED, model_name, publish, work_folder

BATCH_TOKENS = 768

log = logging.getLogger(__name__)


def train(corpus: Path, folder: Path, recipe: Recipe, device: str = "auto") -> Evaluation:
    """Train, export and calibrate. Run again after an interruption, it goes on where it was."""
    device = choose_device(device)
    fitting, held, publishers = _split(corpus, recipe)
    whole, tokenizer = pretrained(recipe.encoder)
    work = work_folder(folder, asdict(recipe), fitting)
    log.info(
        "training on %d rows on %s; %d publishers held out", len(fitting), device, len(publishers)
    )
    torch.manual_seed(recipe.seed)
    masked, site_names = mask(fitting, recipe.seed)
    sampler = Sampler(weighted(masked, whole, InputEncoder(tokenizer), device), site_names)

    rounds, size = teaching.rounds_of(recipe.examples, teaching.ROUND_EXAMPLES)
    lessons = teaching.from_labels(sampler, size)
    if recipe.teacher:
        unlabelled = _unlabelled(corpus, publishers, recipe)
        teacher = teaching.train_teacher(sampler, recipe, work, device)
        lessons = teaching.from_teacher(teacher, sampler, unlabelled, size, recipe.seed, work)
    torch.manual_seed(recipe.seed)
    network = Network(pretrained(recipe.encoder, recipe.layers)[0], recipe.early_exits)
    inputs = InputEncoder(tokenizer, strip_site_names=True)
    schedule = Schedule(rounds, recipe.learning_rate, recipe.max_tokens, BATCH_TOKENS, recipe.seed)
    Trainer(network, inputs, lessons, schedule, device).run(work / "state.safetensors", log.info)

    log.info("exporting and calibrating")
    staged = work / STAGED
    teaching.stage(staged, tokenizer, recipe.max_tokens, strip_site_names=True)
    samples = inputs.encode(teaching.samples(sampler, recipe.seed), recipe.max_tokens)
    ngrams = fit_ngrams(masked, inputs, recipe.max_tokens)
    config = _finish(
        staged, network, input_ranges(network, samples), ngrams, held, recipe.max_tokens
    )
    training = asdict(recipe) | config.training | {"held_out_publishers": sorted(publishers)}
    config = replace(config, training=training)
    config.save(staged)
    figures = evaluate(TextModel(staged), held)
    (staged / CARD).write_text(card(config, fitting, figures, corpus / "sources.csv"), "utf-8")
    publish(work, folder)
    return figures


def _split(corpus: Path, recipe: Recipe) -> tuple[list[Row], list[Row], set[str]]:
    """The rows to train on, the rows of held-out publishers, and those publishers."""
    loaded = load_corpus(corpus, wanted=("train", "validation"))
    everything, validation = (
        [row for row in rows if row.source not in recipe.excluded_sources]
        for rows in (loaded.train, loaded.validation)
    )
    publishers = held_out_publishers(everything)
    fitting = [row for row in everything if row.publisher not in publishers]
    seen = {row.publisher for row in fitting}
    held = [row for row in (*everything, *validation) if row.publisher not in seen]
    require_classes(fitting, "the training part of the corpus")
    require_classes(held, "the held-out part (each class needs at least two publishers)")
    return fitting, held, publishers


def _unlabelled(corpus: Path, held_out: set[str], recipe: Recipe) -> list[Pair]:
    pairs = []
    for path in sorted(corpus.glob("unlabelled.*")):
        with open_reader(path) as reader:
            pairs += [
                (plain_text(item.title), plain_text(item.text))
                for _, item, row in reader.records()
                if publisher_of(item.url or "") not in held_out
                and row.get("source") not in recipe.excluded_sources
            ]
    return pairs


def _finish(
    folder: Path, network: Network, ranges: Ranges, ngrams: NGrams, held: Sequence[Row], tokens: int
) -> ModelConfig:
    """Scale the n-grams, set the exits and calibrate: all on exports, as users will run them."""
    exits = []
    for number in range(len(network.exits)):
        only = Cascade(UNCALIBRATED, [2.0 * (n != number) for n in range(len(network.exits) - 1)])
        export(network, ranges, tokens, folder / WEIGHTS, cascade=only)
        model = TextModel(folder)
        exits.append((data := calibration.held_out(held, model.logits)).logits)

    def logits_of(ngrams: NGrams) -> Array:
        return calibration.held_out(
            held, lambda pairs: ngrams.logits(model.inputs.encode(pairs, tokens))
        ).logits

    ngrams = scaled(ngrams, logits_of(ngrams), data)
    joined = np.array(exits) + logits_of(ngrams)
    lengths = [tokens // part for part in (12, 4, 1)]
    first = calibration.fit_calibration(data._replace(logits=joined[-1]), lengths)
    bars = choose_bars(list(joined), network.depths, data, first)
    export(network, ranges, tokens, folder / WEIGHTS, ngrams, Cascade(first, bars))
    taken = exit_taken(np.array([first.apply(logits, data.lengths) for logits in joined]), bars)
    data = data._replace(logits=joined[taken, np.arange(len(taken))])
    fitted = calibration.fit_calibration(data, lengths)
    shares = (np.bincount(taken, minlength=len(joined)) / len(taken)).round(3).tolist()
    return replace(
        model.config,
        name=model_name("evver", folder / WEIGHTS),
        calibration=fitted,
        thresholds=calibration.fit_thresholds(data, fitted),
        training={"exits": {"layers": network.depths, "sure": bars, "shares": shares}},
    )
