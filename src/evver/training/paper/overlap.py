"""Finds the items of a dataset that a model may have seen in its training corpus."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from evver.audit.own import page_key
from evver.training.corpus import Row

SHINGLE = 8
_NOT_WORDS = re.compile(r"[^a-z0-9 ]+")


class Seen:
    def __init__(self, rows: Sequence[Row]) -> None:
        self._pages = {page_key(row.url) for row in rows if row.url} - {None}
        self._titles = {tuple(words) for row in rows if len(words := _words(row.title)) > 3}
        # Every fourth run of words is enough to find a copied passage, in a quarter of the memory.
        runs = (run for row in rows for run in _runs(row.text, 4))
        self._runs = np.unique(np.fromiter(runs, np.int64))

    def holds(self, title: str, text: str, *urls: str) -> bool:
        """Whether the corpus has one of the pages, the title, or half of the text."""
        if any(url and page_key(url) in self._pages for url in urls):
            return True
        runs = np.fromiter(_runs(text, 1), np.int64)
        found = self._runs.searchsorted(runs, "right") - self._runs.searchsorted(runs)
        return tuple(_words(title)) in self._titles or bool(found.sum() > max(1, len(runs) / 8))


def _words(text: str) -> list[str]:
    return _NOT_WORDS.sub("", text.lower()).split()


def _runs(text: str, step: int) -> Iterator[int]:
    words = _words(text)
    return (hash(tuple(words[i : i + SHINGLE])) for i in range(0, len(words) - SHINGLE + 1, step))
