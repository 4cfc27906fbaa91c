"""From a corpus folder to a model folder."""

import logging
import random
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from evver.errors import EvverError
from evver.labels import LABELS
from evver.model.config import CARD, TOKENIZER, UNCALIBRATED, WEIGHTS, Array, ModelConfig
from evver.model.frozen import quiet_transformers
from evver.model.inputs import InputEncoder
from evver.model.runtime import TextModel
from evver.training import calibration
from evver.training.card import card
from evver.training.corpus import Row, held_out_publishers, load_corpus, require_classes
from evver.training.evaluation import Evaluation, evaluate
from evver.training.export import add_ngrams, export
from evver.training.fit import Trainer
from evver.training.masking import mask
from evver.training.network import Network, choose_device
from evver.training.ngrams import NGrams, fit_ngrams, scaled
from evver.training.recipe import ENCODER, ENCODER_REVISION, Recipe
from evver.training.sampling import Sampler
from evver.training.typicality import weighted
from evver.training.work import STAGED, model_name, publish, work_folder

QUANTISATION_SAMPLES = 400

log = logging.getLogger(__name__)


def train(corpus: Path, folder: Path, recipe: Recipe, device: str = "auto") -> Evaluation:
    """Train, export and calibrate. Run again after an interruption, it goes on where it was."""
    device = choose_device(device)
    fitting, held, publishers = _split(corpus, recipe)
    work = work_folder(folder, asdict(recipe), fitting)
    torch.manual_seed(recipe.seed)
    network, tokenizer = _pretrained(recipe)
    log.info(
        "training on %d rows on %s; %d publishers held out", len(fitting), device, len(publishers)
    )

    inputs = InputEncoder(tokenizer)
    masked, site_names = mask(fitting, recipe.seed)
    sampler = Sampler(weighted(masked, network, inputs, device), site_names)
    Trainer(network, inputs, sampler, recipe, device).run(work / "state.safetensors", log.info)

    log.info("exporting and calibrating")
    staged = work / STAGED
    rng = random.Random(recipe.seed)
    samples = [sampler.draw(rng)[0] for _ in range(QUANTISATION_SAMPLES)]
    export(network, inputs.encode(samples, recipe.max_tokens), recipe.max_tokens, staged / WEIGHTS)
    tokenizer.save(str(staged / TOKENIZER), pretty=False)
    training = asdict(recipe) | {"held_out_publishers": sorted(publishers)}
    config = _finish(staged, recipe, training, masked, held)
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


def _pretrained(recipe: Recipe) -> tuple[Network, Tokenizer]:
    library: Any = transformers
    quiet_transformers()
    revision = ENCODER_REVISION if recipe.encoder == ENCODER else "main"
    try:
        config = library.AutoConfig.from_pretrained(recipe.encoder, revision=revision)
        if (config.model_type, getattr(config, "hidden_act", "")) != ("bert", "gelu"):
            raise ValueError("only BERT's architecture is fine-tuned; add --input to use it frozen")
        # Dropout inside the encoder is slow on a CPU; tokens are dropped instead.
        config.hidden_dropout_prob = config.attention_probs_dropout_prob = 0.0
        encoder = library.AutoModel.from_pretrained(
            recipe.encoder,
            revision=revision,
            config=config,
            use_safetensors=True,
            attn_implementation="eager",
            add_pooling_layer=False,
            dtype=torch.float32,
        )
        tokenizer = library.AutoTokenizer.from_pretrained(recipe.encoder, revision=revision)
    except (OSError, ValueError) as error:
        raise EvverError(f"can't use the encoder {recipe.encoder}: {error}") from error
    return Network(encoder), tokenizer.backend_tokenizer


def _finish(
    folder: Path, recipe: Recipe, training: dict[str, Any], rows: Sequence[Row], held: Sequence[Row]
) -> ModelConfig:
    """Add the n-gram model and calibrate. Both use the export, to account for quantisation."""
    ModelConfig("", recipe.max_tokens, UNCALIBRATED, dict.fromkeys(LABELS, 1.0)).save(folder)
    model = TextModel(folder)
    data = calibration.held_out(held, model.logits)

    def logits_of(ngrams: NGrams) -> Array:
        return calibration.held_out(
            held, lambda pairs: ngrams.logits(model.inputs.encode(pairs, recipe.max_tokens))
        ).logits

    ngrams = fit_ngrams(rows, model.inputs, recipe.max_tokens)
    ngrams = scaled(ngrams, logits_of(ngrams), data)
    add_ngrams(folder / WEIGHTS, ngrams)
    data = data._replace(logits=data.logits + logits_of(ngrams))
    fitted = calibration.fit_calibration(data, [recipe.max_tokens // n for n in (12, 4, 1)])
    name = model_name("evver", folder / WEIGHTS)
    thresholds = calibration.fit_thresholds(data, fitted)
    config = ModelConfig(name, recipe.max_tokens, fitted, thresholds, training)
    config.save(folder)
    return config
