"""Balances the classes, and splits the articles."""

import random
from bisect import bisect
from collections import Counter, defaultdict

from evver.errors import EvverError
from evver.labels import LABELS
from evver.training.building.article import Article, Ledger
from evver.training.corpus import random_splits

TITLE_WORDS = (8, 12, 16)
"""Where one class of title length ends and the next begins."""
SHARES = {"train": 0.8, "validation": 0.1, "test": 0.1}


def balanced(articles: list[Article], by: list[str], seed: int, ledger: Ledger) -> list[Article]:
    """In each cell of year, topic and length, every class keeps as many as the scarcest has."""
    if not by:
        return articles
    cells: dict[tuple[object, ...], list[list[int]]] = defaultdict(lambda: [[] for _ in LABELS])
    for number, article in enumerate(articles):
        length = bisect(TITLE_WORDS, len(article.title.split()))
        values = {"year": article.year, "topic": article.topic_group, "title_length": length}
        cells[tuple(values[key] for key in by)][article.label].append(number)
    rng = random.Random(seed)
    kept = {
        n for cell in cells.values() for own in cell for n in rng.sample(own, min(map(len, cell)))
    }
    if not kept:
        raise EvverError(f"no {' and '.join(by)} has all three classes; balance by less")
    return ledger.keep(
        articles, [n in kept for n in range(len(articles))], "to balance the classes"
    )


def split(articles: list[Article], how: str, seed: int) -> None:
    if how == "random":
        names = random_splits([article.label for article in articles], seed)
    else:
        places = _by_publisher(articles, seed)
        names = [places[_publisher(article)] for article in articles]
    for article, name in zip(articles, names, strict=True):
        article.split = name
    present = {(article.split, article.label) for article in articles}
    for name in SHARES:
        for number, label in enumerate(LABELS):
            if (name, number) not in present:
                what = "rows" if how == "random" else "publishers"
                raise EvverError(f"there are too few {what} labelled {label} to fill three splits")


def _publisher(article: Article) -> str:
    """Rows of unknown origin may share one, so they stay together."""
    return article.publisher or article.source


def _by_publisher(articles: list[Article], seed: int) -> dict[str, str]:
    """The largest first, each to the split that lacks most of its main class."""
    sizes: dict[str, Counter[int]] = defaultdict(Counter)
    for article in articles:
        sizes[_publisher(article)][article.label] += 1
    totals = Counter(article.label for article in articles)
    names = sorted(sizes)
    random.Random(seed).shuffle(names)
    filled: dict[str, Counter[int]] = {name: Counter() for name in SHARES}
    places = {}
    for publisher in sorted(names, key=lambda name: -sizes[name].total()):
        [(label, _)] = sizes[publisher].most_common(1)
        # Measured against its share, an empty split always lacks most.
        place = min(SHARES, key=lambda name: filled[name][label] / (SHARES[name] * totals[label]))
        places[publisher] = place
        filled[place].update(sizes[publisher])
    return places
