"""Labelled rows: loading them, and holding whole publishers out."""

import logging
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlsplit

from evver.errors import EvverError
from evver.fields import plain_name
from evver.labels import CREDIBLE, FACT_CHECKED, LABELS, UNRELIABLE, label_id
from evver.markup import plain_text
from evver.model.inputs import Pair
from evver.readers.base import ReadOptions, Record
from evver.readers.detect import open_reader

FORMS = ("title", "snippet", "article")
ARTICLE_CHARACTERS = 500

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


def load_rows(path: Path, options: ReadOptions | None = None) -> list[Row]:
    """The rows of any file that evver reads and that has a `label` column."""
    with open_reader(path, options) as reader:
        rows = [_row(record) for record in reader.records()]
    usable = [row for row in rows if row.title or row.text]
    if len(usable) < len(rows):
        log.warning("%s: %d row(s) have no text and are left out", path, len(rows) - len(usable))
    require_classes(usable, str(path))
    return usable


def require_classes(rows: Sequence[Row], what: str) -> None:
    present = {row.label for row in rows}
    if missing := [label for number, label in enumerate(LABELS) if number not in present]:
        raise EvverError(f"{what} has no rows labelled {' or '.join(missing)}")


def _row(record: Record) -> Row:
    cells = {
        _column_name(key): str(value).strip()
        for key, value in record.row.items()
        if value is not None
    }
    label = cells.get("label") or cells.get("labelencoded")
    if not label:
        raise EvverError(f"{record.place}: no label. Columns found: {', '.join(record.row)}")
    if (number := label_id(label)) is None:
        raise EvverError(f"{record.place}: unknown label {label!r}; use {', '.join(LABELS)}")
    title, text = plain_text(record.evidence.title), plain_text(record.evidence.text)
    form = cells.get("form", "").lower()
    if form not in FORMS:
        form = "article" if len(text) >= ARTICLE_CHARACTERS else "snippet" if text else "title"
    url = record.evidence.url or ""
    # A row of unknown origin counts as a publisher of its own.
    publisher = cells.get("publisher") or cells.get("domain") or _host(url) or record.place
    return Row(title, text, number, form, publisher.lower(), cells.get("source", ""), url)


_column_name = lru_cache(maxsize=1024)(plain_name)


def _host(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removeprefix("www.")
    except ValueError:
        return ""


def views(rows: Sequence[Row], form: str) -> tuple[list[Row], list[Pair]]:
    """The rows that a form is measured on, and what the model gets of each."""
    if form == "title":
        chosen = [row for row in rows if row.title]
        return chosen, [(row.title, "") for row in chosen]
    chosen = [row for row in rows if row.form == form]
    return chosen, [(row.title, row.text) for row in chosen]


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
