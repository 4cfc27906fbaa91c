"""NewsCLIPpings+: a list of captions, each with the pages that two searches found."""

import logging
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from evver.errors import EvverError
from evver.readers.datasets.base import Claim, Entry, Glance, Target, item, text_of
from evver.readers.datasets.documents import Document, Found, JsonPart, an_object, slots
from evver.readers.file import InputFile

SEARCHES = {"direct_path": "direct_annotation.json", "inv_path": "inverse_annotation.json"}

log = logging.getLogger(__name__)


def _is_search(path: Path) -> bool:
    return path.name in SEARCHES.values()


class NewsClippings(JsonPart):
    """The list of captions, or without one, a single search."""

    name, title, spread = "newsclippings", "NewsCLIPpings+", True

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        first = next(iter(glance.value.values()), None) if isinstance(glance.value, dict) else None
        lists_searches = isinstance(first, dict) and not SEARCHES.keys().isdisjoint(first)
        return lists_searches or _is_search(glance.path)

    def entries(self) -> Iterator[Entry]:
        for claim, files in self._claims:
            yield Entry(claim)
            for path in files:
                for entry in self.entries_of(self.beside(path)):
                    yield entry._replace(claim=claim)

    def copy(self, keep: Iterator[bool], target: Target) -> None:
        if not _is_search(self.file.path):
            with self.file.open() as source, target(self.file.path) as out:
                shutil.copyfileobj(source, out)
        for _, files in self._claims:
            for path in files:
                self.copy_of(self.beside(path), keep, target)

    def companions(self) -> list[Path]:
        return [path for _, files in self._claims for path in files if path != self.file.path]

    def find(self, value: Any, number: int, file: InputFile) -> Iterator[Found]:
        for key, pages in an_object(value).items():
            if isinstance(pages, list) and all(isinstance(page, dict) for page in pages):
                for slot in slots(value, key):
                    page = slot.item
                    captions = page.get("caption")
                    captions = captions.values() if isinstance(captions, dict) else [captions]
                    title = page.get("title") or page.get("page_title") or page.get("snippet")
                    text = list(dict.fromkeys(map(text_of, captions)))
                    yield Found(Claim(), slot, item(title, text, page.get("page_link")))

    @cached_property
    def _claims(self) -> list[tuple[Claim, list[Path]]]:
        path = self.file.path
        if _is_search(path):
            return [(Claim(path.parent.name), [path])]
        claims, missing = [], 0
        for element in Document(self.file).elements():
            for name, row in an_object(element.value).items():
                named = [
                    path.parent / text_of(row[key]) / search
                    for key, search in SEARCHES.items()
                    if an_object(row).get(key)
                ]
                if outside := [p for p in named if ".." in p.parts or path.parent not in p.parents]:
                    raise EvverError(f"{self.file.name}: {outside[0]} is outside its folder")
                files = list(filter(Path.is_file, named))
                missing += len(named) - len(files)
                label = text_of(row.get("label", row.get("falsified")))
                claims.append((Claim(name, text_of(row.get("caption")), label), files))
        if missing:
            log.warning("%s: %d of the searches that it names are missing", self.file.name, missing)
        return claims
