"""From a corpus to an EVVER-Net folder."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import save_file

from evver.errors import EvverError
from evver.labels import LABELS, Label
from evver.model.config import CARD, HEADS, UNCALIBRATED, Frozen, ModelConfig, softmax
from evver.model.evver_net import Head, with_scores
from evver.model.frozen import FrozenEncoder
from evver.sources.scale import NEUTRAL_SCORE
from evver.support.markdown import markdown_table
from evver.training import calibration
from evver.training.corpus import Corpus, Row, require_classes, with_validation
from evver.training.devices import choose_device
from evver.training.metrics import Estimate, accuracy_of
from evver.training.paper.embeddings import embed
from evver.training.paper.heads import Labelled, fit_head, require_folds, search
from evver.training.recipe import BEST, MAX_TOKENS, HeadSettings, PaperRecipe
from evver.training.work import STAGED, model_name, publish, work_folder

CARD_TEMPLATE = """\
# Model card: {name}

EVVER-Net on `{encoder}`, frozen: a GELU MLP on its {token} token, for {input} input of up to
{max_tokens} tokens. It was trained on {rows:,} rows, with {settings}.

{figures}

The validation rows stopped the training and set the probabilities and thresholds. Where their
publishers are also in training, the model is surer than it should be of new ones. If the labels
come from site ratings, accuracy with the domain score is partly circular. The folder holds the
encoder's weights, under their own licence.
"""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Fitted:
    heads: dict[str, Head]
    settings: HeadSettings
    thresholds: dict[Label, float]
    accuracy: dict[str, dict[str, Estimate]]
    """By head, then by split."""

    def to_markdown(self) -> str:
        names = {"text": "Text alone", "scored": "With the domain score"}
        rows = [[names[head], *map(str, splits.values())] for head, splits in self.accuracy.items()]
        return markdown_table([["Accuracy, % (95% interval)", *self.accuracy["text"]], *rows])


def train(corpus: Corpus, folder: Path, recipe: PaperRecipe, device: str = "auto") -> Fitted:
    device, corpus = choose_device(device), usable(corpus, recipe)
    encoder = load_encoder(recipe)
    work = work_folder(folder, asdict(recipe), corpus.train)
    fitted = fit(corpus, encoder, recipe, device, work / "search.json")
    staged = work / STAGED
    encoder.save(staged)
    save_file(torch.nn.ModuleDict(fitted.heads).state_dict(), staged / HEADS)
    hidden = list(fitted.settings.hidden)
    config = ModelConfig(
        model_name("evver-net", staged / HEADS),
        encoder.max_tokens,
        UNCALIBRATED,
        fitted.thresholds,
        asdict(recipe) | {"head": asdict(fitted.settings)},
        Frozen(recipe.input, encoder.token, hidden, "scored" in fitted.heads),
    )
    config.save(staged)
    card = CARD_TEMPLATE.format(
        name=config.name,
        encoder=recipe.encoder,
        token=encoder.token,
        input=recipe.input,
        max_tokens=encoder.max_tokens,
        rows=len(corpus.train),
        settings=", ".join(f"{key} {value}" for key, value in asdict(fitted.settings).items()),
        figures=fitted.to_markdown(),
    )
    (staged / CARD).write_text(card, "utf-8")
    publish(work, folder)
    return fitted


def load_encoder(recipe: PaperRecipe) -> FrozenEncoder:
    return FrozenEncoder.pretrained(recipe.encoder, recipe.max_tokens or MAX_TOKENS[recipe.input])


def has_input(row: Row, kind: str) -> bool:
    return bool(row.title) if kind == "short" else row.form == "article" and bool(row.text)


def usable(corpus: Corpus, recipe: PaperRecipe) -> Corpus:
    """The rows that have the recipe's input. Fails now on what would fail after the embedding."""
    what = "a title" if recipe.input == "short" else "an article's body"
    parts = {n: [r for r in rows if has_input(r, recipe.input)] for n, rows in corpus.splits()}
    if not parts["train"]:
        advice = ". `evver corpus fetch` downloads them" * (recipe.input == "long")
        raise EvverError(
            f"--input {recipe.input} needs {what}, and no training row has one{advice}"
        )
    if left := sum(len(rows) - len(parts[name]) for name, rows in corpus.splits()):
        log.warning("%d row(s) lack %s and are left out", left, what)
    require_classes(parts["train"], f"the part of the training split that has {what}")
    corpus = with_validation(Corpus(**parts))
    if recipe.domain_score and not has_scores(corpus.train):
        raise EvverError(
            "the corpus has no domain scores: fill in MBFC_domain_score, or give --ratings"
        )
    if recipe.search:
        require_folds(np.array([row.label for row in corpus.train]))
    return corpus


def has_scores(rows: Sequence[Row]) -> bool:
    return len(set(scores_of(rows))) > 1


def scores_of(rows: Sequence[Row]) -> list[float]:
    return [NEUTRAL_SCORE if row.score is None else row.score for row in rows]


def fit(
    corpus: Corpus, encoder: FrozenEncoder, recipe: PaperRecipe, device: str, record: Path
) -> Fitted:
    """A head for text alone and, where there are scores, one with the domain score."""
    splits = {n: rows for n, rows in corpus.splits() if len({r.label for r in rows}) == len(LABELS)}
    log.info(
        "embedding %d rows with %s on %s", sum(map(len, splits.values())), recipe.encoder, device
    )
    text = {
        name: Labelled(
            embed(encoder, rows, recipe.input, device), np.array([r.label for r in rows])
        )
        for name, rows in splits.items()
    }
    inputs = {"text": text}
    if recipe.domain_score is not False and has_scores(corpus.train):
        inputs["scored"] = {
            name: Labelled(with_scores(data.features, scores_of(splits[name])), data.labels)
            for name, data in text.items()
        }
    settings = BEST[recipe.input]
    if recipe.search:
        settings = search(text["train"], settings, recipe.search, recipe.seed, device, record)
    heads, accuracy = {}, {}
    for name, data in inputs.items():
        log.info("training the MLP%s", " with the domain score" * (name == "scored"))
        heads[name] = head = fit_head(
            data["train"], data["validation"], settings, recipe.seed, device
        )
        _calibrate(head, data["validation"], corpus.validation)
        accuracy[name] = {
            split: accuracy_of(rows, softmax(head.logits(data[split].features)))
            for split, rows in splits.items()
            if split != "train"
        }
    held = _held_out(heads["text"], text["validation"], corpus.validation)
    return Fitted(heads, settings, calibration.fit_thresholds(held, UNCALIBRATED), accuracy)


def _held_out(head: Head, data: Labelled, rows: Sequence[Row]) -> calibration.HeldOut:
    weights = calibration.balancing_weights(rows)
    return calibration.HeldOut(head.logits(data.features), np.ones(len(rows)), data.labels, weights)


def _calibrate(head: Head, data: Labelled, rows: Sequence[Row]) -> None:
    fitted = calibration.fit_calibration(_held_out(head, data, rows), [1])
    head.output.weight.data *= fitted.scales[0]
    head.output.bias.data = head.output.bias * fitted.scales[0] + torch.tensor(fitted.biases[0])
