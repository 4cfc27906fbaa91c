"""VERITE: captions with the titles that a search by image found, and the raw search results."""

import ast
import json
import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from evver.errors import EvverError
from evver.fields import Fields
from evver.readers.base import located
from evver.readers.datasets.base import Claim, Entry, Glance, Part, Target, item, text_of
from evver.readers.datasets.documents import Document, Found, JsonPart, items_in
from evver.readers.datasets.table import rows_of
from evver.readers.delimited import DelimitedReader, Row, find_layout, join_row
from evver.readers.file import InputFile
from evver.readers.json_files import json_evidence

ARTICLES, RESULTS = "VERITE_articles.csv", "external_evidence"
_IMAGE = re.compile(r"(true|false)_(\d+)\.\w+$")
_SEARCH = re.compile(r"(true|false)_(direct|inverse)_(\d+)\.json")
_PLAIN = Fields()
# `url` makes the table usable without its cells being taken for evidence.
_COLUMNS = Fields(
    aliases={
        "url": "image_path",
        "claim": "caption",
        "titles": "captions",
        "count": "len_text_info",
        "label": "label",
    }
)
_ARTICLE_COLUMNS = Fields(
    aliases={"id": "id", "true": "true_caption", "false": "false_caption", "url": "snopes_url"}
)


@lru_cache(maxsize=2)
def _read_articles(path: Path, changed: int) -> dict[str, dict[str, Any]]:
    rows = rows_of(InputFile(path, str(path)), _ARTICLE_COLUMNS)
    return {str(row.get("id")): row for row in rows}


def _articles(path: Path) -> dict[str, dict[str, Any]]:
    return _read_articles(path, path.stat().st_mtime_ns) if path.is_file() else {}


def _titles(cell: str) -> list[str]:
    try:
        titles = ast.literal_eval(cell.strip() or "[]")
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        titles = None
    if not isinstance(titles, list) or not all(isinstance(title, str) for title in titles):
        raise EvverError(f"captions must be a list such as ['a', 'b'], not {cell[:40]!r}")
    return titles


class Verite(Part):
    name, title = "verite", "VERITE"
    note = (
        "An item is the title of a page that a search by image found. A true and a miscaptioned "
        "claim share their image, and so their evidence."
    )

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        return bool(glance.rows) and {"caption", "captions", "imagepath"} <= glance.names

    def entries(self) -> Iterator[Entry]:
        articles = _articles(self.file.path.with_name(ARTICLES))
        for number, record in enumerate(self._reader.records()):
            row = _COLUMNS.values(record.row)
            image = _IMAGE.search(row.get("url", ""))
            page = articles.get(image[2], {}).get("url", "") if image else ""
            claim = Claim(str(number), row.get("claim", ""), row.get("label", ""), page=page)
            yield Entry(claim)
            urls = self._urls(self._results(row.get("url", "")))
            with located(record.place):
                titles = _titles(row.get("titles", ""))
            for n, title in enumerate(titles):
                url = urls[title].pop(0) if urls.get(title) else None
                yield Entry(claim, f"{record.place}, captions[{n}]", item(title, url=url))

    def copy(self, keep: Iterator[bool], target: Target) -> None:
        def change(row: Row, header: list[str], separator: str) -> str:
            at = {field: header.index(keys[0]) for field, keys in _COLUMNS.match(header).items()}
            cells = row.cells + [""] * (len(header) - len(row.cells))
            titles = _titles(cells[at["titles"]])
            if len(kept := [title for title in titles if next(keep)]) == len(titles):
                return row.raw
            as_json = cells[at["titles"]] == json.dumps(titles) != repr(titles)
            cells[at["titles"]] = json.dumps(kept) if as_json else repr(kept)
            if "count" in at:
                cells[at["count"]] = str(len(kept))
            return join_row(cells, separator, row.raw)

        with target(self.file.path) as out:
            self._reader.edit(change, out)

    def companions(self) -> list[Path]:
        images = (_COLUMNS.values(r.row).get("url", "") for r in self._reader.records())
        files = {self.file.path.with_name(ARTICLES), *filter(None, map(self._results, images))}
        return sorted(filter(Path.is_file, files))

    @cached_property
    def _reader(self) -> DelimitedReader:
        layout = find_layout(self.file, _COLUMNS)
        if layout.header is None or "titles" not in _COLUMNS.match(layout.rows[layout.header]):
            raise EvverError(f"{self.file.name} lacks VERITE's column `captions` or `image_path`")
        return DelimitedReader(self.file, _COLUMNS)

    def _results(self, image: str) -> Path | None:
        found = _IMAGE.search(image)
        folder = self.file.path.with_name(RESULTS)
        return folder / f"{found[1]}_inverse_{found[2]}.json" if found else None

    def _urls(self, results: Path | None) -> dict[str, list[str | None]]:
        """The table has titles only. Their pages are in the raw results, if present."""
        urls: dict[str, list[str | None]] = {}
        if results and results.is_file():
            for element in Document(self.beside(results)).elements():
                for slot in items_in(element.value, _PLAIN):
                    if isinstance(slot.item, dict):
                        url = _PLAIN.evidence(slot.item).url
                        urls.setdefault(str(slot.item.get("title")), []).append(url)
        return urls


class VeriteSearch(JsonPart):
    name, title = "verite-search", "VERITE's search results"
    note = (
        "Results for a true image are counted once, under its true claim, though the miscaptioned "
        "claim shares them."
    )

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        return bool(_SEARCH.fullmatch(glance.path.name))

    def companions(self) -> list[Path]:
        return [self._articles_file] if self._articles_file.is_file() else []

    def entries(self) -> Iterator[Entry]:
        yield Entry(self._claim)
        yield from super().entries()

    def find(self, value: Any, number: int, file: InputFile) -> Iterator[Found]:
        for slot in items_in(value, _PLAIN):
            yield Found(self._claim, slot, json_evidence(slot.item, _PLAIN))

    @property
    def _articles_file(self) -> Path:
        return self.file.path.parent.parent / ARTICLES

    @cached_property
    def _claim(self) -> Claim:
        if not (name := _SEARCH.fullmatch(self.file.path.name)):
            raise EvverError(f"{self.file.name} is not named like true_inverse_7.json")
        by_caption = name[2] == "direct"
        label = "true" if name[1] == "true" else "miscaptioned" if by_caption else "out-of-context"
        article = _articles(self._articles_file).get(name[3], {})
        text = text_of(article.get("false" if label == "miscaptioned" else "true"))
        return Claim(f"{label}-{name[3]}", text, label, page=article.get("url", ""))
