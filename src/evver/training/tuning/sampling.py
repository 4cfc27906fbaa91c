"""Draws training examples so that no publisher, class, collection or length stands out."""

import random
import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import accumulate

from evver.labels import CREDIBLE, LABELS
from evver.model.inputs import CHARS_PER_TOKEN, HEAD_SHARE, Pair
from evver.training.corpus import SENTENCE_END, Row, passage

# A publisher with n rows is drawn in proportion to n ** PUBLISHER_POWER.
PUBLISHER_POWER = 0.55
DROP_TITLE = 0.12
ADD_SITE_NAME = 0.08
LONGEST_SNIPPET = 420
HARD_NEGATIVE = 3
"""How much more often credible news about fakes and hoaxes is drawn."""

_ABOUT_FAKES = re.compile(
    r"\b(?:fake|hoax|false|misinformation|disinformation|conspirac|rumou?r|myth|debunk|viral|scam)",
    re.IGNORECASE,
)
_RULING = re.compile(r"\b(?:rate[sd]?|rating|ruling|verdict|true|false|pants on fire)\b", re.I)
_YEAR = re.compile(r"\b20[012]\d\b")


class Sampler:
    """Picks a kind of example, then a class, then a row, and varies the row."""

    def __init__(self, rows: Sequence[Row], site_names: Sequence[str]) -> None:
        self._site_names = site_names
        titled = [row for row in rows if row.title]
        snippets = [row for row in rows if row.form == "snippet" and row.text]
        articles = [row for row in rows if row.form == "article" and row.text]
        kinds = [
            (0.37, titled, _title),
            (0.23, snippets, _snippet),
            (0.07, articles, _cut_snippet),
            (0.05, articles, _sentence),
            (0.16, articles, _passage),
            (0.12, articles, _article),
        ]
        self._pools: list[tuple[list[Row], list[float], Callable[[Row, random.Random], Pair]]] = []
        self._shares: list[float] = []
        for share, chosen, view in kinds:
            for label in range(len(LABELS)):
                if pool := [row for row in chosen if row.label == label]:
                    sizes = Counter(row.publisher for row in pool)
                    weights = (
                        _weight(r) * sizes[r.publisher] ** (PUBLISHER_POWER - 1) for r in pool
                    )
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
        # Only some collections have titles that a search engine cut.
        if title.endswith("..."):
            return title if rng.random() < 0.5 else title.rstrip(". ")
        if len(title) > 70 and rng.random() < 0.15:
            return _shorten(title, rng.randint(55, 68))
        if rng.random() < ADD_SITE_NAME:
            # A name after a dash or a bar never reaches the model. These ways do.
            name = rng.choice(self._site_names)
            return rng.choice([f"{name}: {title}", f"{name} - {title}", f"{title} ({name})"])
        return title


def _weight(row: Row) -> float:
    hard = row.label == CREDIBLE and _ABOUT_FAKES.search(f"{row.title} {row.text[:300]}")
    return HARD_NEGATIVE * row.weight if hard else row.weight


def _title(row: Row, rng: random.Random) -> Pair:
    return row.title, ""


def _snippet(row: Row, rng: random.Random) -> Pair:
    return row.title, _shorten(
        row.text, rng.randint(120, 220) if rng.random() < 0.25 else LONGEST_SNIPPET
    )


def _cut_snippet(row: Row, rng: random.Random) -> Pair:
    """An article as a search engine or a feed would show it."""
    if rng.random() < 0.5:
        return row.title, _shorten(row.text, rng.randint(130, 320))
    sentences = SENTENCE_END.split(row.text[:4000])
    picked = sorted(rng.sample(range(len(sentences)), min(len(sentences), rng.randint(2, 3))))
    return row.title, " ".join(_shorten(sentences[i], rng.randint(70, 150)) for i in picked)


def _sentence(row: Row, rng: random.Random) -> Pair:
    """Many a fact-check's title is a bare claim. Without these, so would any lone sentence seem."""
    return "", passage(row.text, rng.random(), 1, 300)


def _passage(row: Row, rng: random.Random) -> Pair:
    """An untitled chunk, as retrieval systems store them. Benchmarks often cut the verdict out."""
    place = 1.0 if rng.random() < 0.25 else rng.random()
    text = passage(row.text, place, rng.randint(2, 6), 800)
    if rng.random() < 0.5:
        text = " ".join(s for s in SENTENCE_END.split(text) if not _RULING.search(s)) or text
    return "", text


def _article(row: Row, rng: random.Random) -> Pair:
    """An article of varied length, at times without its own opening or end."""
    text = row.text
    if len(text) > 1500 and rng.random() < 0.35:
        text = text[: rng.randint(1000, len(text))]
    if len(text) > 1500 and rng.random() < 0.2:
        text = text[rng.randint(0, len(text) - 1000) :].partition(" ")[2]
    reach = rng.randint(100, 260) * CHARS_PER_TOKEN
    if len(text) > reach:
        head = int(reach * HEAD_SHARE)
        text = f"{text[:head].rpartition(' ')[0]} {text[head - reach :].partition(' ')[2]}"
    return row.title, text


def _shorten(text: str, length: int) -> str:
    return text if len(text) <= length else f"{text[:length].rpartition(' ')[0]} ..."


def _shift_years(text: str, rng: random.Random) -> str:
    return _YEAR.sub(lambda _: str(rng.randint(2005, 2029)), text)
