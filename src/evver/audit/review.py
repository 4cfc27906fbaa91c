"""Measures an audit's own errors: a stratified sample goes out, and corrections come back."""

import logging
import re
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from evver.audit import folder as files
from evver.audit.folder import CORRECTIONS, EVIDENCE, REVIEW, Json
from evver.audit.report import write_report
from evver.audit.sheet import write_sheet
from evver.audit.statistics import Counts
from evver.errors import EvverError
from evver.fields import Fields, plain_name
from evver.labels import LABELS, label_id
from evver.markup import plain_text
from evver.readers.base import ReadOptions
from evver.readers.detect import open_reader
from evver.support.output import whole_file

# A stratum is a label, confident or not: errors gather in the doubtful ones.
STRATA = [(label, confident) for label in LABELS for confident in (True, False)]
MOST_ROWS = 20_000
_SHOWN_CHARACTERS = 2000
_AGREED = ("ok", "correct", "agree")
_DRAWS = 20_000

log = logging.getLogger(__name__)


def export_sample(folder: Path, sheet: Path, size: int = 200, seed: int = 0) -> int:
    """Write as many items of each stratum as there is room for. Returns the number of rows."""
    audit_id, strata = files.load_summary(folder)["id"], _strata(folder)
    members = sorted((np.flatnonzero(strata == s) for s in range(len(STRATA))), key=len)
    members = [numbers for numbers in members if len(numbers)]
    if not members:
        raise EvverError("the audit has no judged items to review")
    if not len(members) <= size <= MOST_ROWS:
        raise EvverError(f"the sample's size must be from {len(members)} to {MOST_ROWS:,}")
    rng = np.random.default_rng(seed)
    chosen: list[int] = []
    for position, numbers in enumerate(members):
        room = (size - len(chosen)) // (len(members) - position)
        chosen += rng.choice(numbers, min(room, len(numbers)), replace=False).tolist()
    shown = ("label", "title", "text", "url", "claim")
    rows = [
        [
            f"item-{audit_id}-{row['item']}",
            "",
            *(plain_text(row[key])[:_SHOWN_CHARACTERS] for key in shown),
            "; ".join(row["reasons"]),
        ]
        for row in files.pick_rows(folder / EVIDENCE, chosen)
    ]
    # Shuffled, so that a review that stops half way is still a random sample.
    rows = [rows[i] for i in rng.permutation(len(rows))]
    header = ["item", "your_label", "evver_label", *shown[1:], "reasons"]
    write_sheet(sheet, [header, *rows], ["ok", *LABELS], header.index("your_label"))
    return len(rows)


def apply_corrections(folder: Path, sheet: Path) -> Json:
    """Write review.json and the corrected rows, and add the result to the report."""
    summary, strata = files.load_summary(folder), _strata(folder)
    answers = _answers(sheet, summary["id"], strata)
    sizes = np.bincount(strata[strata >= 0], minlength=len(STRATA))
    found = np.zeros((len(STRATA), len(LABELS)), int)
    for number, label in answers.items():
        found[strata[number], label] += 1
    for (name, confident), size, counts in zip(STRATA, sizes, found, strict=True):
        if size and not counts.any():
            sure = "confidently" if confident else "doubtfully"
            raise EvverError(
                f"{sheet}: no item {sure} labelled {name} is reviewed; do at least one"
            )
    review = {"format_version": files.FORMAT_VERSION, "audit": summary["id"]}
    review |= {"reviewed": len(answers), **estimates(sizes, found)}
    rows = [
        {key: row[key] for key in ("title", "text", "url")}
        | {"label": LABELS[answers[row["item"]]]}
        for row in files.pick_rows(folder / EVIDENCE, answers)
    ]
    with whole_file(folder / CORRECTIONS) as out:
        schema = pa.schema(dict.fromkeys(rows[0], pa.string()))
        pq.write_table(pa.Table.from_pylist(rows, schema), out)
    files.write_json(folder / REVIEW, review)
    write_report(folder, summary)
    return review


def estimates(sizes: Counts, found: Counts) -> Json:
    """From each stratum's size and its reviewed labels. Only unreviewed items are uncertain."""
    rng = np.random.default_rng(0)
    reviewed = found.sum(axis=1, keepdims=True)
    expected = found / np.maximum(reviewed, 1) * sizes[:, None]
    rates = rng.beta(found + 0.5, reviewed - found + 0.5, (_DRAWS, *found.shape))
    drawn = found + rng.binomial(sizes[:, None] - reviewed, rates)

    def share(label: int, strata: list[int]) -> Json:
        if not (total := sizes[strata].sum()):
            return {"share": None, "low": None, "high": None}
        value = expected[strata, label].sum() / total
        low, high = np.quantile(drawn[:, strata, label].sum(axis=1) / total, [0.025, 0.975])
        figures = {"share": value, "low": min(low, value), "high": max(high, value)}
        return {key: round(float(figure), 5) for key, figure in figures.items()}

    every = list(range(len(STRATA)))
    return {
        "corrected": {name: share(n, every) for n, name in enumerate(LABELS)},
        "precision": {name: share(n, [2 * n, 2 * n + 1]) for n, name in enumerate(LABELS)},
        "precision_when_confident": {name: share(n, [2 * n]) for n, name in enumerate(LABELS)},
    }


def _strata(folder: Path) -> Counts:
    """Each item's stratum, or -1 where it was not judged."""
    numbers = {stratum: number for number, stratum in enumerate(STRATA)}
    rows = files.read_rows(folder / EVIDENCE, ["label", "confident"])
    return np.fromiter((numbers.get((r["label"], r["confident"]), -1) for r in rows), np.int8)


def _answers(sheet: Path, audit_id: str, strata: Counts) -> dict[int, int]:
    fields = Fields({"title": "item", "answer": "your_label"}, {"title": "", "answer": ""})
    answers: dict[int, int] = {}
    skipped = 0
    with open_reader(sheet, ReadOptions(fields)) as reader:
        for place, evidence, row in reader.records():
            name = re.fullmatch(r"item-(\w+)-(\d{1,12})", (evidence.title or "").lower())
            if not name or name[1] != audit_id or strata[int(name[2]) :][:1].max(initial=-1) < 0:
                raise EvverError(f"{place}: {evidence.title!r} is not an item of this audit")
            if not (answer := fields.values(row).get("answer")):
                skipped += 1
                continue
            number = int(name[2])
            label = int(strata[number]) // 2 if plain_name(answer) in _AGREED else label_id(answer)
            if label is None:
                raise EvverError(f"{place}: unknown label {answer!r}; use ok, {', '.join(LABELS)}")
            if answers.setdefault(number, label) != label:
                raise EvverError(f"{place}: this item stands twice, with different labels")
    if not answers:
        raise EvverError(f"{sheet}: your_label is empty. Fill in ok, or {', '.join(LABELS)}")
    if skipped:
        log.warning("%s: %d row(s) have no your_label and count as not reviewed", sheet, skipped)
    return answers
