"""From a corpus folder to a model folder."""

import hashlib
import json
import logging
import random
import shutil
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer

from evver.errors import EvverError
from evver.labels import LABELS
from evver.model.config import CARD, CONFIG, TOKENIZER, WEIGHTS, Array, Calibration, ModelConfig
from evver.model.inputs import InputEncoder
from evver.model.runtime import TextModel
from evver.training import calibration
from evver.training.card import card
from evver.training.corpus import Row, held_out_publishers, load_rows, require_classes
from evver.training.evaluation import Evaluation, evaluate
from evver.training.export import add_ngrams, export
from evver.training.fit import Trainer
from evver.training.masking import mask
from evver.training.network import Network
from evver.training.ngrams import NGrams, fit_ngrams, scaled
from evver.training.recipe import ENCODER, ENCODER_REVISION, Recipe
from evver.training.sampling import Sampler
from evver.training.typicality import weighted

QUANTISATION_SAMPLES = 400

log = logging.getLogger(__name__)


def train(corpus: Path, folder: Path, recipe: Recipe, device: str = "auto") -> Evaluation:
    """Train, export and calibrate. Run again after an interruption, it goes on where it was."""
    device = _device(device)
    fitting, held, publishers = _split(corpus, recipe)
    work = _work_folder(folder, recipe, fitting)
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
    staged = work / "model"
    staged.mkdir(exist_ok=True)
    rng = random.Random(recipe.seed)
    samples = [sampler.draw(rng)[0] for _ in range(QUANTISATION_SAMPLES)]
    export(network, inputs.encode(samples, recipe.max_tokens), recipe.max_tokens, staged / WEIGHTS)
    tokenizer.save(str(staged / TOKENIZER), pretty=False)
    training = asdict(recipe) | {"held_out_publishers": sorted(publishers)}
    config = _finish(staged, recipe, training, masked, held)
    figures = evaluate(TextModel(staged), held)
    (staged / CARD).write_text(card(config, fitting, figures, corpus / "sources.csv"), "utf-8")
    # The config goes last: without it, the folder does not load as a model.
    for name in (WEIGHTS, TOKENIZER, CARD, CONFIG):
        (staged / name).replace(folder / name)
    shutil.rmtree(work)
    return figures


def _device(name: str) -> str:
    if name == "cuda" and not torch.cuda.is_available():
        raise EvverError("--device cuda: PyTorch finds no CUDA device")
    return name if name != "auto" else "cuda" if torch.cuda.is_available() else "cpu"


def _split(corpus: Path, recipe: Recipe) -> tuple[list[Row], list[Row], set[str]]:
    """The rows to train on, the rows of held-out publishers, and those publishers."""

    def rows(split: str) -> list[Row]:
        paths = sorted(corpus.glob(f"{split}.*"))
        if len(paths) > 1:
            raise EvverError(f"{corpus} has several files named {split}; keep one")
        loaded = load_rows(paths[0]) if paths else []
        return [row for row in loaded if row.source not in recipe.excluded_sources]

    if not (everything := rows("train")):
        raise EvverError(f"{corpus} is not a corpus folder: it needs train.parquet or train.csv")
    publishers = held_out_publishers(everything)
    fitting = [row for row in everything if row.publisher not in publishers]
    seen = {row.publisher for row in fitting}
    held = [row for row in (*everything, *rows("validation")) if row.publisher not in seen]
    require_classes(fitting, "the training part of the corpus")
    require_classes(held, "the held-out part (each class needs at least two publishers)")
    return fitting, held, publishers


def _work_folder(folder: Path, recipe: Recipe, rows: Sequence[Row]) -> Path:
    """Where the checkpoint lives. It is resumed only by the same recipe on the same rows."""
    digest = hashlib.sha256()
    for row in rows:
        digest.update(repr(row).encode())
    run = json.dumps(asdict(recipe) | {"rows": digest.hexdigest()})
    work = folder / "checkpoint"
    stamp = work / "run.json"
    if (folder / CONFIG).exists():
        raise EvverError(f"{folder} holds a model already; choose another folder")
    if stamp.exists() and stamp.read_text("utf-8") != run:
        raise EvverError(f"{work} is from other settings or data; remove it to start again")
    if not stamp.exists() and folder.is_dir() and any(folder.iterdir()):
        raise EvverError(f"{folder} is not empty; choose another folder")
    work.mkdir(parents=True, exist_ok=True)
    stamp.write_text(run, "utf-8")
    return work


def _pretrained(recipe: Recipe) -> tuple[Network, Tokenizer]:
    library: Any = transformers
    library.logging.set_verbosity_error()
    library.logging.disable_progress_bar()
    revision = ENCODER_REVISION if recipe.encoder == ENCODER else "main"
    try:
        config = library.AutoConfig.from_pretrained(recipe.encoder, revision=revision)
        if (config.model_type, getattr(config, "hidden_act", "")) != ("bert", "gelu"):
            raise ValueError("only encoders of BERT's architecture can be fine-tuned")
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
    neutral = Calibration([1], [1.0], [[0.0] * len(LABELS)])
    ModelConfig("", recipe.max_tokens, neutral, dict.fromkeys(LABELS, 1.0)).save(folder)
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
    fitted = calibration.fit_calibration(data, recipe.max_tokens)
    name = f"evver-{hashlib.sha256((folder / WEIGHTS).read_bytes()).hexdigest()[:8]}"
    thresholds = calibration.fit_thresholds(data, fitted)
    config = ModelConfig(name, recipe.max_tokens, fitted, thresholds, training)
    config.save(folder)
    return config
