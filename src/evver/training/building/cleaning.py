"""Reads a plan's collections into clean articles."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace

from evver.flags.dates import read_date
from evver.flags.junk import junk
from evver.flags.language import not_english
from evver.markup import plain_text
from evver.model.base import load_model
from evver.support.progress import counter
from evver.training.building.addresses import date_from_url, title_from_url
from evver.training.building.article import Article, Ledger
from evver.training.building.collections import READERS
from evver.training.building.plan import Collection, Plan
from evver.training.corpus import publisher_of
from evver.training.tuning.masking import without_site_name

LONGEST_BODY = 30_000
"""Characters: more than a long encoder's 4,096 tokens."""


def read_articles(plan: Plan, ledger: Ledger) -> list[Article]:
    # A wrong column in the last file should not wait for millions of rows in the first.
    for collection in plan.collections:
        next(_rows(plan, collection), None)
    articles = [a for collection in plan.collections for a in _sampled(plan, collection, ledger)]
    by_publisher: dict[str, list[Article]] = defaultdict(list)
    for article in articles:
        article.text = plain_text(article.text)
        by_publisher[article.publisher].append(article)
    by_publisher.pop("", None)
    for publisher, own in by_publisher.items():
        for article, title in zip(
            own, without_site_name(publisher, [a.title for a in own]), strict=True
        ):
            article.title = title
    knows = load_model().knows
    for reason, is_bad in _faults(knows).items():
        articles = ledger.keep(articles, [not is_bad(a) for a in articles], reason)
    return articles


def _faults(knows: Callable[[str], bool]) -> dict[str, Callable[[Article], object]]:
    return {
        "an error page, a wall or the like": lambda a: junk(a.title, a.text),
        "not in English": lambda a: not_english(a.title, a.text, knows),
    }


def _rows(plan: Plan, collection: Collection) -> Iterator[Article | str]:
    if collection.labels:
        collection = replace(collection, labels=str(plan.paths(collection.labels)[0]))
    for path in plan.paths(collection.path):
        yield from READERS[collection.kind](path, collection)


def _sampled(plan: Plan, collection: Collection, ledger: Ledger) -> list[Article]:
    """A reservoir: each usable row is as likely to stay, in one pass."""
    name, rng = collection.name or collection.kind, random.Random(plan.seed)
    kept: list[Article] = []
    usable = 0
    with counter(f"reading {name}") as advance:
        for row in _rows(plan, collection):
            advance(1)
            ledger.read[name] += 1
            if isinstance(row := row if isinstance(row, str) else _cleaned(row, plan), str):
                ledger.drop(row, name)
                continue
            row.source, usable = name, usable + 1
            if len(kept) < collection.limit:
                kept.append(row)
                continue
            ledger.drop("over the collection's limit", name)
            if (place := rng.randrange(usable)) < len(kept):
                kept[place] = row
    return kept


def _cleaned(article: Article, plan: Plan) -> Article | str:
    article.title = plain_text(article.title[:1000]) or title_from_url(article.url)
    if not article.title:
        return "no title"
    when = read_date(article.date) if article.date else None
    if when and not when.relative:
        # Where the day and the month can't be told apart, the year is still known.
        article.date = str(when.first.year) if when.ambiguous else when.written
    else:
        article.date = date_from_url(article.url)
    if plan.years and not article.date:
        return "no date"
    if plan.years and not plan.years[0] <= int(article.year) <= plan.years[1]:
        return "outside the years"
    named = article.publisher.lower()
    article.publisher = publisher_of(named) or publisher_of(article.url) or named
    article.text = article.text[:LONGEST_BODY]
    return article
