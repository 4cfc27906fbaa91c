"""Draws training examples so that no publisher, class, collection or length stands out."""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate

from evver.labels import LABELS
from evver.model.inputs import CHARS_PER_TOKEN, HEAD_SHARE, Pair
from evver.training.corpus import Row

# A publisher with n rows is drawn in proportion to n ** PUBLISHER_POWER.
PUBLISHER_POWER = 0.55
DROP_TITLE = 0.12
ADD_SITE_NAME = 0.2

_YEAR = re.compile(r"\b20[012]\d\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")


class Sampler:
    """Picks a kind of example, then a class, then a row, and varies the row."""

    def __init__(self, rows: Sequence[Row], site_names: Sequence[str]) -> None:
        self._site_names = site_names
        titled = [row for row in rows if row.title]
        snippets = [row for row in rows if row.form == "snippet" and row.text]
        articles = [row for row in rows if row.form == "article" and row.text]
        kinds = [
            (0.38, titled, _title),
            (0.34, snippets, _snippet),
            (0.10, articles, _cut_snippet),
            (0.05, articles, _passage),
            (0.13, articles, _article),
        ]
        self._pools: list[tuple[list[Row], list[float], Callable[[Row, random.Random], Pair]]] = []
        self._shares: list[float] = []
        for share, chosen, view in kinds:
            for label in range(len(LABELS)):
                if pool := [row for row in chosen if row.label == label]:
                    sizes = Counter(row.publisher for row in pool)
                    weights = (r.weight * sizes[r.publisher] ** (PUBLISHER_POWER - 1) for r in pool)
                    self._pools.append((pool, list(accumulate(weights)), view))
                    self._shares.append(share)

    def draw(self, rng: random.Random) -> tuple[Pair, int]:
        pool, weights, view = rng.choices(self._pools, self._shares)[0]
        row = rng.choices(pool, cum_weights=weights)[0]
        title, text = view(row, rng)
        if text and rng.random() < DROP_TITLE:
            title = ""
        if title:
            title = self._vary_title(title, rng)
        return (_shift_years(title, rng), _shift_years(text, rng)), row.label

    def _vary_title(self, title: str, rng: random.Random) -> str:
        # Only some collections have titles that a search engine cut, or that end in a site's name.
        if title.endswith("..."):
            return title if rng.random() < 0.5 else title.rstrip(". ")
        if len(title) > 70 and rng.random() < 0.15:
            return _shorten(title, rng.randint(55, 68))
        if rng.random() < ADD_SITE_NAME:
            return f"{title} {rng.choice('-|')} {rng.choice(self._site_names)}"
        return title


def _title(row: Row, rng: random.Random) -> Pair:
    return row.title, ""


def _snippet(row: Row, rng: random.Random) -> Pair:
    return row.title, _shorten(row.text, rng.randint(120, 220) if rng.random() < 0.25 else 420)


def _cut_snippet(row: Row, rng: random.Random) -> Pair:
    """An article as a search engine or a feed would show it."""
    if rng.random() < 0.5:
        return row.title, _shorten(row.text, rng.randint(130, 320))
    sentences = _SENTENCE_END.split(row.text)
    picked = sorted(rng.sample(range(len(sentences)), min(len(sentences), rng.randint(2, 3))))
    return row.title, " ".join(_shorten(sentences[i], rng.randint(70, 150)) for i in picked)


def _passage(row: Row, rng: random.Random) -> Pair:
    """An untitled chunk, as retrieval systems store them."""
    sentences = _SENTENCE_END.split(row.text)
    count = rng.randint(3, 5)
    last_start = max(0, len(sentences) - count)
    start = last_start if rng.random() < 0.3 else rng.randint(0, last_start)
    return "", _shorten(" ".join(sentences[start : start + count]), 600)


def _article(row: Row, rng: random.Random) -> Pair:
    """An article of varied length, at times without its own opening or end."""
    text = row.text
    if len(text) > 1500 and rng.random() < 0.35:
        text = text[: rng.randint(1000, len(text))]
    if len(text) > 1500 and rng.random() < 0.2:
        text = text[rng.randint(0, len(text) - 1000) :].partition(" ")[2]
    reach = rng.randint(80, 220) * CHARS_PER_TOKEN
    if len(text) > reach:
        head = int(reach * HEAD_SHARE)
        text = f"{text[:head].rpartition(' ')[0]} {text[head - reach :].partition(' ')[2]}"
    return row.title, text


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length].rpartition(' ')[0]} ..."


def _shift_years(text: str, rng: random.Random) -> str:
    return _YEAR.sub(lambda _: str(rng.randint(2005, 2029)), text)
