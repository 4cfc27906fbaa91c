"""Removes exact and near duplicates, so that none can stand in two splits."""

import re
from collections.abc import Callable, Hashable

from datasketch import MinHash, MinHashLSH

from evver.audit.own import page_key
from evver.training.building.article import Article, Ledger

SIMILAR = 0.8
"""The Jaccard similarity from which two titles, or the starts of two bodies, are one."""
_PERMUTATIONS = 48
_BODY_WORDS = 300
_WORD = re.compile(r"\w+")


def without_duplicates(articles: list[Article], ledger: Ledger) -> list[Article]:
    """Of each group the first stays, or the first that has a body."""
    articles = sorted(articles, key=lambda article: not article.text)
    seen: set[Hashable] = set()
    first = []
    for article in articles:
        keys = {tuple(_words(article.title)), article.url and page_key(article.url)} - {"", None}
        first.append(seen.isdisjoint(keys))
        seen |= keys
    articles = ledger.keep(articles, first, "the same title or page as another")
    articles = ledger.keep(articles, _unlike(articles, _title), "nearly the title of another")
    return without_copied_bodies(articles, ledger)


def without_copied_bodies(articles: list[Article], ledger: Ledger) -> list[Article]:
    return ledger.keep(articles, _unlike(articles, _body), "nearly the body of another")


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _title(article: Article) -> set[bytes]:
    return {word.encode() for word in _words(article.title)}


def _body(article: Article) -> set[bytes]:
    words = _words(article.text[: 10 * _BODY_WORDS])[:_BODY_WORDS]
    return {" ".join(words[i : i + 3]).encode() for i in range(len(words) - 2)}


def _unlike(articles: list[Article], parts: Callable[[Article], set[bytes]]) -> list[bool]:
    # The index only proposes pairs, generously. Their true similarity decides.
    index, blank = MinHashLSH(num_perm=_PERMUTATIONS, params=(12, 4)), MinHash(_PERMUTATIONS)
    kept = []
    for number, article in enumerate(articles):
        if not (own := parts(article)):
            kept.append(True)
            continue
        sketch = blank.copy()
        sketch.update_batch(own)
        others = (parts(articles[n]) for n in index.query(sketch))
        kept.append(not any(len(own & x) >= SIMILAR * len(own | x) for x in others))
        if kept[-1]:
            index.insert(number, sketch, check_duplication=False)
    return kept
