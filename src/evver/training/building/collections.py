"""Reads each of CREDULE's collections, with the paper's selection (its section 3.2).

A reader gives an article, or the reason why a row is not one.
"""

import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from evver.errors import EvverError
from evver.fields import ALIASES
from evver.flags.dates import settled
from evver.labels import CREDIBLE, FACT_CHECKED, UNRELIABLE
from evver.readers.base import ReadOptions, located
from evver.readers.datasets.multifc import claim_rows
from evver.readers.datasets.table import DatasetFields
from evver.readers.detect import open_reader
from evver.readers.file import input_file
from evver.training.building.addresses import date_from_url, title_from_url
from evver.training.building.article import Article
from evver.training.building.plan import Collection
from evver.training.corpus import read_label

Read = Iterator[Article | str]
GRAFN_TYPES = ("bs", "conspiracy", "satire", "junksci", "fake")
_WIRE = re.compile(r"\((?:AP|Reuters(?: Health)?)\)|\b(?:apnews|reuters)\.com")
_MASKED = re.compile(r"@(?: ?@)+")
_NOT_SELECTED = "not of a type that the paper takes"


def _rows(
    path: Path, collection: Collection, aliases: Mapping[str, str] | None = None, **required: str
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each row's place and values. The `required` columns must exist."""
    names = dict.fromkeys([*ALIASES, *required], "") | dict(aliases or {})
    fields = DatasetFields(required | collection.columns, names)
    with open_reader(path, ReadOptions(fields)) as reader:
        dates = settled(lambda: (record.evidence for record in reader.records()))
        for record, dated in zip(reader.records(), dates, strict=True):
            yield record.place, fields.values(record.row) | {"date": dated.date or ""}


def _article(label: int, row: Mapping[str, Any]) -> Article:
    keys = ("title", "text", "url", "date", "publisher", "id")
    return Article(label, **{key: str(row.get(key) or "") for key in keys})  # type: ignore[arg-type]


def _multifc(path: Path, collection: Collection) -> Read:
    with input_file(path) as file:
        for row in claim_rows(file):
            title, url, date = row["articleTitle"], row["claimURL"], row["publishDate"]
            yield Article(FACT_CHECKED, title, url=url, date=date, id=row["claimID"])


def _pubhealth(path: Path, collection: Collection) -> Read:
    """It has no titles, so the claim stands in. Its news stories are not fact-checks."""
    aliases = {"id": "claim_id", "verdict": "label", "sources": "sources", "by": "fact_checkers"}
    columns = {"title": "claim", "text": "main_text", "date": "date_published"}
    for _, row in _rows(path, collection, aliases, **columns):
        unsourced = not re.search(r"\w", row.get("sources", ""))
        # The news was added as true claims, and cites nothing.
        if (unsourced and row.get("verdict", "").lower() == "true") or _WIRE.search(
            row.get("text", "")[:120]
        ):
            yield "news, not a fact-check"
        else:
            yield _article(FACT_CHECKED, row)


def _politifact(path: Path, collection: Collection) -> Read:
    for _, row in _rows(path, collection, url="factcheck_analysis_link", date="factcheck_date"):
        yield _article(FACT_CHECKED, row)


def _nela_gt(path: Path, collection: Collection) -> Read:
    labels_file = Path(collection.labels) if collection.labels else path.with_name("labels.csv")
    plain = Collection("table", "")
    columns = {"title": "source", "label": "label aggregated_label"}
    verdicts = {}
    for place, row in _rows(labels_file, plain, columns):
        if (verdict := row.get("label", "").removesuffix(".0")) not in ("0", "1", "2", "-1", ""):
            raise EvverError(f"{place}: unknown label {verdict!r}; NELA-GT's are 0, 1 and 2")
        verdicts[row.get("title", "").lower()] = {"0": CREDIBLE, "1": UNRELIABLE}.get(verdict)
    if not any(verdicts.values()):
        raise EvverError(f"{labels_file} labels no source 0 or 1 in a column named label")
    query = "SELECT id, date, source, title, content, url FROM newsdata"
    try:
        with closing(sqlite3.connect(f"{path.as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = lambda data: data.decode(errors="replace")
            for cells in database.execute(query):
                name, date, source, title, text, url = (str(cell or "") for cell in cells)
                if (label := verdicts.get(source.lower())) is None:
                    yield "from a mixed or unlabelled source"
                    continue
                # Later years mask words with runs of @, from which a model would learn the year.
                title, text = _MASKED.sub(" ", title), _MASKED.sub(" ", text)
                yield Article(label, title, text, url, date, "" if url else source, name)
    except sqlite3.DatabaseError as error:
        raise EvverError(f"{path} is not NELA-GT's database: {error}") from error


def _fakenewscorpus(path: Path, collection: Collection) -> Read:
    """Its own titles are often wrong and its dates are those of the crawl, so URLs come first."""
    aliases = {"id": "id", "publisher": "domain", "title": "title", "text": "content"}
    for _, row in _rows(path, collection, aliases, url="url", type="type"):
        if row.get("type", "").lower() != "reliable":
            yield _NOT_SELECTED
            continue
        url = row.get("url", "")
        found = {"title": title_from_url(url) or row.get("title"), "date": date_from_url(url)}
        yield _article(CREDIBLE, row | found)


def _grafn(path: Path, collection: Collection) -> Read:
    aliases = {"id": "uuid", "publisher": "site_url", "text": "text", "language": "language"}
    for _, row in _rows(path, collection, aliases, title="title", date="published", type="type"):
        if row.get("type", "").lower() not in GRAFN_TYPES:
            yield _NOT_SELECTED
        elif row.get("language", "english").lower() != "english":
            yield "not in English"
        else:
            yield _article(UNRELIABLE, row)


def _table(path: Path, collection: Collection) -> Read:
    aliases = ALIASES | {"label": "label label_encoded", "publisher": "publisher domain"}
    for place, row in _rows(path, collection, aliases):
        with located(place):
            if not (label := collection.label or row.get("label")):
                raise EvverError("no label. Add a label column, or give the collection a `label`")
            article = _article(read_label(label), row)
        yield article


READERS: dict[str, Callable[[Path, Collection], Read]] = {
    "multifc": _multifc,
    "pubhealth": _pubhealth,
    "politifact": _politifact,
    "nela-gt": _nela_gt,
    "fakenewscorpus": _fakenewscorpus,
    "grafn": _grafn,
    "table": _table,
}
