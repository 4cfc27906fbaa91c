"""Adapts an exported model to a user's own labelled rows.

A few hundred rows can't retrain a network. They fit a linear correction on its pooled vector, held
near zero by as much as cross-validation advises.
"""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
import torch

from evver.errors import EvverError
from evver.labels import LABELS
from evver.model.config import CARD, TOKENIZER, WEIGHTS, Array, ModelConfig
from evver.model.inputs import Pair
from evver.model.runtime import TextModel
from evver.support.markdown import markdown_table
from evver.support.output import whole_folder
from evver.training.calibration import minimise
from evver.training.corpus import SEED, Row
from evver.training.exporting.export import add_correction, pooled_name
from evver.training.metrics import balanced_accuracy
from evver.training.work import model_name

FOLDS = 5
PENALTIES = (1000.0, 100.0, 10.0, 1.0)
CARD_TEMPLATE = """\
# Model card: {name}

`{base}` with a linear correction, fitted to {rows:,} rows of a user's own.

{figures}

The adapted figure is cross-validated. The thresholds are the base model's, so measure the adapted
model with `evver evaluate` before you rely on its rejections. The base model's card follows.

"""


def adapt(rows: Sequence[Row], base: Path | None, folder: Path) -> str:
    """Write the adapted model, and return a table of its accuracy."""
    if base and ModelConfig.load(base).frozen:
        raise EvverError(f"{base} is an EVVER-Net; add your rows to its corpus and train it again")
    labels = np.array([row.label for row in rows])
    for label, count in zip(LABELS, np.bincount(labels), strict=True):
        if count < FOLDS:
            raise EvverError(f"adapting needs {FOLDS} rows of each class; {label} has {count}")
    model = TextModel(base)
    with whole_folder(folder) as staged:
        problem = _Problem(model, [(row.title, row.text) for row in rows], labels)
        folds = np.empty(len(rows), int)
        shuffled = np.random.default_rng(SEED).permutation(len(rows))
        folds[shuffled[labels[shuffled].argsort(kind="stable")]] = np.arange(len(rows)) % FOLDS
        trials = {penalty: problem.cross_validated(folds, penalty) for penalty in PENALTIES}
        penalty = min(trials, key=lambda penalty: problem.loss(trials[penalty]).item())
        for name in (WEIGHTS, TOKENIZER):
            shutil.copyfile(model.folder / name, staged / name)
        add_correction(staged / WEIGHTS, *problem.correction(penalty))
        name = model_name("evver-adapted", staged / WEIGHTS)
        training = model.config.training | {"adapted_from": model.config.name, "penalty": penalty}
        replace(model.config, name=name, training=training).save(staged)
        scores = (balanced_accuracy(labels, x.numpy()) for x in (problem.logits, trials[penalty]))
        figures = markdown_table(
            [["Accuracy, %", "Base", "Adapted"], ["Your rows", *(f"{100 * s:.1f}" for s in scores)]]
        )
        card = CARD_TEMPLATE.format(
            name=name, base=model.config.name, rows=len(rows), figures=figures
        )
        old = (model.folder / CARD).read_text("utf-8") if (model.folder / CARD).exists() else ""
        (staged / CARD).write_text(card + old, "utf-8")
    return figures


class _Problem:
    def __init__(self, model: TextModel, pairs: list[Pair], labels: Array) -> None:
        graph = onnx.load(model.folder / WEIGHTS)
        graph.graph.output.add().name = pooled = pooled_name(graph)
        session = onnxruntime.InferenceSession(graph.SerializeToString())
        encoded = model.inputs.encode(pairs, model.config.max_tokens)
        vectors = np.concatenate(
            [session.run([pooled], {"ids": np.array([i])})[0] for i in encoded]
        )
        self._mean, self._spread = vectors.mean(0), max(float(vectors.std(0).mean()), 1e-3)
        self._features = torch.tensor((vectors - self._mean) / self._spread).double()
        # The correction is added before the calibration, which scales it.
        calibration, lengths = (
            model.config.calibration,
            np.array([len(ids) for ids in encoded], float),
        )
        self._scales = torch.tensor(calibration.blend(lengths) @ calibration.scales)[:, None]
        self.logits = torch.tensor(model.predict(pairs)).clamp(min=1e-9).log()
        self._labels = torch.tensor(labels)
        self._weights = len(labels) / len(LABELS) / self._labels.bincount()[self._labels]

    def loss(self, logits: torch.Tensor, rows: torch.Tensor | None = None) -> torch.Tensor:
        losses = torch.nn.functional.cross_entropy(logits, self._labels, reduction="none")
        return (losses * self._weights * (1 if rows is None else rows)).sum()

    def cross_validated(self, folds: Array, penalty: float) -> torch.Tensor:
        logits = torch.empty_like(self.logits)
        for fold in range(FOLDS):
            out = torch.tensor(folds == fold)
            logits[out] = self._corrected(self._fit(~out, penalty))[out].detach()
        return logits

    def correction(self, penalty: float) -> tuple[Array, Array]:
        """Weights and a bias for the pooled vector as the network gives it."""
        fitted = self._fit(torch.ones(len(self._labels)), penalty).detach().numpy()
        weights = fitted[1:] / self._spread
        return weights, fitted[0] - self._mean @ weights

    def _corrected(self, values: torch.Tensor) -> torch.Tensor:
        return self.logits + self._scales * (values[0] + self._features @ values[1:])

    def _fit(self, rows: torch.Tensor, penalty: float) -> torch.Tensor:
        values = torch.zeros(
            1 + self._features.shape[1], len(LABELS), dtype=torch.float64, requires_grad=True
        )

        def loss() -> torch.Tensor:
            size = penalty * values[1:].square().sum() + values[0].square().sum()
            return (self.loss(self._corrected(values), rows) + size) / len(rows)

        minimise(loss, [values], steps=60)
        return values
