"""Labelled rows: loading them, splitting them, and holding whole publishers out."""

import logging
import random
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from pathlib import Path

from evver.errors import EvverError
from evver.fields import Fields
from evver.labels import CREDIBLE, FACT_CHECKED, LABELS, UNRELIABLE, label_id
from evver.markup import plain_text
from evver.model.inputs import Pair
from evver.readers.base import ReadOptions, Record, located
from evver.readers.detect import open_reader
from evver.sources.address import parse, site_of
from evver.sources.lookup import Sources

FORMS = ("title", "snippet", "article")
VIEWS = (*FORMS, "passage")
ARTICLE_CHARACTERS = 500
SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
SEED = 42
_COLUMNS = Fields(
    aliases={
        "label": "label label_encoded",
        "form": "form",
        "publisher": "publisher domain",
        "source": "source source_dataset",
        "split": "split",
        "score": "score domain_score MBFC_domain_score",
    }
)
_SPLITS = {
    "training": "train",
    "val": "validation",
    "valid": "validation",
    "dev": "validation",
    "testing": "test",
}

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Row:
    title: str
    text: str
    label: int
    form: str
    publisher: str
    source: str = ""
    url: str = ""
    weight: float = 1.0
    split: str = ""
    score: float | None = None
    """The paper's domain score, from 0 to 1."""


@dataclass(frozen=True)
class Corpus:
    train: list[Row]
    validation: list[Row]
    test: list[Row]
    unseen: list[Row]
    """Rows of publishers that occur in no other split."""

    def splits(self) -> Iterator[tuple[str, list[Row]]]:
        return ((field.name, getattr(self, field.name)) for field in fields(self))


def load_corpus(
    path: Path, options: ReadOptions | None = None, wanted: Sequence[str] | None = None
) -> Corpus:
    """A folder with a file for each split, or one file, which may have a `split` column."""
    parts: dict[str, list[Row]] = {field.name: [] for field in fields(Corpus)}
    if path.is_dir():
        for name in wanted or parts:
            paths = sorted(path.glob(f"{name}.*"))
            if len(paths) > 1:
                raise EvverError(f"{path} has several files named {name}; keep one")
            parts[name] = load_rows(paths[0], options) if paths else []
        if not parts["train"]:
            raise EvverError(f"{path} is not a corpus folder: it needs train.parquet or train.csv")
        return Corpus(**parts)
    rows = load_rows(path, options)
    if not any(row.split for row in rows):
        log.info("%s has no split column; splitting 80/10/10 with seed %d", path, SEED)
        names = random_splits([row.label for row in rows])
        rows = [replace(row, split=name) for row, name in zip(rows, names, strict=True)]
    for row in rows:
        if row.split not in parts:
            raise EvverError(
                f"{path}: the row {(row.title or row.text)[:60]!r} has the split {row.split!r}; "
                f"use {', '.join(parts)}"
            )
        parts[row.split].append(row)
    require_classes(parts["train"], f"the train split of {path}")
    return Corpus(**parts)


def load_rows(path: Path, options: ReadOptions | None = None) -> list[Row]:
    """The rows of any file that evver reads and that has a `label` column."""
    with open_reader(path, options) as reader:
        rows = [_row(record) for record in reader.records()]
    usable = [row for row in rows if row.title or row.text]
    if len(usable) < len(rows):
        log.warning("%s: %d row(s) have no text and are left out", path, len(rows) - len(usable))
    require_classes(usable, str(path))
    if any(row.score is not None and not 0 <= row.score <= 1 for row in usable):
        # The scores are the paper's points, from -3 to 4, before it scales them.
        return [r if r.score is None else replace(r, score=(r.score + 3) / 7) for r in usable]
    return usable


def require_classes(rows: Sequence[Row], what: str) -> None:
    present = {row.label for row in rows}
    if missing := [label for number, label in enumerate(LABELS) if number not in present]:
        raise EvverError(f"{what} has no rows labelled {' or '.join(missing)}")


def read_label(written: str) -> int:
    if (number := label_id(written)) is None:
        raise EvverError(f"unknown label {written!r}; use {', '.join(LABELS)}")
    return number


def form_of(text: str) -> str:
    return "article" if len(text) >= ARTICLE_CHARACTERS else "snippet" if text else "title"


def publisher_of(url: str) -> str:
    address = parse(url)
    return site_of(address.host) if address else ""


def _row(record: Record) -> Row:
    cells = _COLUMNS.values(record.row)
    with located(record.place):
        if "label" not in cells:
            raise EvverError(f"no label. Columns found: {', '.join(map(str, record.row))}")
        label, score = read_label(cells["label"]), _score(cells.get("score"))
    title, text = plain_text(record.evidence.title), plain_text(record.evidence.text)
    form, split = (cells.get(name, "").lower() for name in ("form", "split"))
    url = record.evidence.url or ""
    # A row of unknown origin counts as a publisher of its own.
    publisher = cells.get("publisher") or publisher_of(url) or record.place.rpartition("/")[2]
    return Row(
        title,
        text,
        label,
        form if form in FORMS else form_of(text),
        publisher.lower(),
        cells.get("source", ""),
        url,
        split=_SPLITS.get(split, split),
        score=score,
    )


def _score(written: str | None) -> float | None:
    if written is None or written.lower() in ("nan", "none", "n/a", "na"):
        return None
    try:
        if -3 <= (score := float(written.replace(",", "."))) <= 4:
            return score
    except ValueError:
        pass
    raise EvverError(f"the domain score {written!r} is not from 0 to 1, or from -3 to 4")


def rated(corpus: Corpus, sources: Sources) -> Corpus:
    """With a domain score for each row that has none and whose site is rated."""

    def scored(row: Row) -> Row:
        known = row.score is None and sources.tables and sources.look_up(row.url or row.publisher)
        return replace(row, score=known.opinion.rating.score) if known and known.opinion else row

    return Corpus(**{name: list(map(scored, rows)) for name, rows in corpus.splits()})


def random_splits(labels: Sequence[int], seed: int = SEED) -> list[str]:
    """80/10/10 in each class."""
    names, rng = ["train"] * len(labels), random.Random(seed)
    for label in range(len(LABELS)):
        members = [i for i, own in enumerate(labels) if own == label]
        rng.shuffle(members)
        tenth = max(round(len(members) / 10), len(members) > 2)
        for position, member in enumerate(members[: 2 * tenth]):
            names[member] = "validation" if position < tenth else "test"
    return names


def with_validation(corpus: Corpus) -> Corpus:
    """A corpus whose validation split lacks a class takes a tenth of its training rows."""
    if len({row.label for row in corpus.validation}) == len(LABELS):
        return corpus
    names = random_splits([row.label for row in corpus.train])
    moved = [row for row, name in zip(corpus.train, names, strict=True) if name == "validation"]
    train = [row for row, name in zip(corpus.train, names, strict=True) if name != "validation"]
    require_classes([*corpus.validation, *moved], "the corpus is too small: its validation split")
    return replace(corpus, train=train, validation=[*corpus.validation, *moved])


def views(rows: Sequence[Row], form: str) -> tuple[list[Row], list[Pair]]:
    """The rows that a form is measured on, and what the model gets of each."""
    if form == "title":
        chosen = [row for row in rows if row.title]
        return chosen, [(row.title, "") for row in chosen]
    if form == "passage":
        chosen = [row for row in rows if row.form == "article"]
        return chosen, [("", passage(row.text, 0.5, 4, 600)) for row in chosen]
    chosen = [row for row in rows if row.form == form]
    return chosen, [(row.title, row.text) for row in chosen]


def passage(text: str, place: float, sentences: int, characters: int) -> str:
    """Whole sentences from a text's start (`place` 0), its end (1), or anywhere between."""
    start = round(place * max(0, len(text) - characters))
    found = SENTENCE_END.split(text[start : start + characters])
    whole = found[start > 0 : len(found) - (start + characters < len(text))] or found
    return " ".join(whole[-sentences:] if place == 1 else whole[:sentences])


def held_out_publishers(rows: Sequence[Row], every: int = 6) -> set[str]:
    """One publisher in `every`, by falling size, for each class and main form.

    A random draw would leave some of these groups empty: there are few fact-checkers. The largest
    of each group stay in training, since one of them would outweigh all the others held out.
    """
    cells: dict[str, Counter[tuple[int, str]]] = defaultdict(Counter)
    for row in rows:
        cells[row.publisher][row.label, row.form] += 1
    groups: dict[tuple[int, str], list[tuple[int, str]]] = defaultdict(list)
    for publisher, counts in cells.items():
        # A newsroom with a fact-check desk counts under the scarcer class.
        present = {label for label, _ in counts}
        label = next(x for x in (FACT_CHECKED, UNRELIABLE, CREDIBLE) if x in present)
        form = max(FORMS, key=lambda form: counts[label, form])
        groups[label, form].append((-counts[label, form], publisher))
    held: set[str] = set()
    for group in groups.values():
        first = min(3, len(group) - 1)
        if first:
            held.update(publisher for _, publisher in sorted(group)[first::every])
    return held
