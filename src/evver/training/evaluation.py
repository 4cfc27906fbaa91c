"""A model's figures on labelled rows, from text alone. Needs no torch."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evver.labels import LABELS
from evver.model.base import Model
from evver.model.config import Array
from evver.support.markdown import markdown_table
from evver.training import metrics
from evver.training.corpus import VIEWS, Row, views
from evver.training.metrics import Estimate


@dataclass(frozen=True)
class FormFigures:
    rows: int
    confusion: list[list[int]]
    measures: dict[str, Estimate]
    """Empty when the form lacks a class."""


@dataclass(frozen=True)
class Evaluation:
    forms: dict[str, FormFigures]
    rejected: dict[str, Estimate]
    """By true label, the share that the default policy rejects, each row in its own form."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "forms": {
                name: {"rows": form.rows, "confusion": form.confusion}
                | {key: value._asdict() for key, value in form.measures.items()}
                for name, form in self.forms.items()
            },
            "rejected": {label: value._asdict() for label, value in self.rejected.items()},
        }

    def to_markdown(self) -> str:
        forms = self.forms.values()
        figures = [["Text alone, % (95% interval)", *map(str.title, self.forms)]]
        figures.append(["Rows", *(f"{form.rows:,}" for form in forms)])
        for key in _MEASURES:
            name = key.replace("_", " ").capitalize()
            figures.append(
                [name, *(str(form.measures.get(key, "lacks a class")) for form in forms)]
            )
        matrix = [["Form", "True label", *(f"as {label}" for label in LABELS)]]
        for name, form in self.forms.items():
            for label, counts in zip(LABELS, form.confusion, strict=True):
                matrix.append([name, label, *(f"{count:,}" for count in counts)])
        rejected = [
            ["Default policy, text alone", *self.rejected],
            ["Rejected, %", *map(str, self.rejected.values())],
        ]
        return "\n\n".join(map(markdown_table, (figures, rejected, matrix)))


_MEASURES = {
    "accuracy": metrics.balanced_accuracy,
    "leaks_caught": metrics.leaks_caught,
    "calibration_error": metrics.calibration_error,
}


def evaluate(model: Model, rows: Sequence[Row]) -> Evaluation:
    forms = {}
    own_form: dict[int, Array] = {}
    for form in VIEWS:
        chosen, pairs = views(rows, form)
        if not chosen:
            continue
        parts = (pairs[start : start + 2048] for start in range(0, len(pairs), 2048))
        probabilities = np.concatenate([model.predict(part) for part in parts])
        own_form |= {id(r): p for r, p in zip(chosen, probabilities, strict=True) if r.form == form}
        labels = np.array([row.label for row in chosen])
        publishers = [row.publisher for row in chosen]
        measures = {
            key: metrics.over_publishers(measure, labels, probabilities, publishers)
            for key, measure in _MEASURES.items()
            if len(set(labels)) == len(LABELS)
        }
        matrix = metrics.confusion(labels, probabilities).tolist()
        forms[form] = FormFigures(len(chosen), matrix, measures)
    judged = [row for row in rows if id(row) in own_form]
    bars = [np.inf if x == "credible" else model.config.thresholds[x] for x in LABELS]
    rejected = (np.array([own_form[id(row)] for row in judged]) >= bars).any(axis=1)
    return Evaluation(forms, rejection_rates(judged, np.ravel(rejected)))


def rejection_rates(rows: Sequence[Row], rejected: Iterable[bool]) -> dict[str, Estimate]:
    labels, values = np.array([row.label for row in rows]), np.fromiter(rejected, float)
    publishers = [row.publisher for row in rows]

    def rate(label: int) -> Estimate:
        return metrics.over_publishers(
            lambda labels, values: float(values[labels == label].mean()), labels, values, publishers
        )

    return {name: rate(label) for label, name in enumerate(LABELS)}
