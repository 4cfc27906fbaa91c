"""Runs the steps that build a corpus."""

import logging
from pathlib import Path

from evver.errors import EvverError
from evver.labels import LABELS
from evver.sources.lookup import Sources
from evver.support.output import whole_folder
from evver.training.building.article import Article, Ledger
from evver.training.building.cleaning import read_articles
from evver.training.building.crawler import Crawler
from evver.training.building.duplicates import without_copied_bodies, without_duplicates
from evver.training.building.fill import describe
from evver.training.building.outputs import write_corpus
from evver.training.building.plan import Plan
from evver.training.building.selection import balanced, split
from evver.training.building.topics import Topics

log = logging.getLogger(__name__)


def build(plan: Plan, folder: Path) -> int:
    """Returns the number of articles."""
    ledger, crawler = Ledger(), Crawler(plan.fetching)
    sources = Sources([p for pattern in plan.ratings for p in plan.paths(pattern)] or None)
    with whole_folder(folder) as staged:
        topics = Topics(plan.paths(plan.topics)[0]) if plan.topics else None
        articles = read_articles(plan, ledger)
        _require_classes(articles, ledger)
        log.info("removing duplicates among %d articles", len(articles))
        articles = without_duplicates(articles, ledger)
        _require_classes(articles, ledger)
        if topics:
            topics.assign(articles)
            ledger.notes.append(topics.note)
        articles = balanced(articles, plan.balance, plan.seed, ledger)
        if plan.bodies:
            split(articles, plan.split, plan.seed)  # fails now if it would fail after the download
            articles = _with_bodies(articles, crawler, ledger)
        _rate(articles, sources, ledger)
        split(articles, plan.split, plan.seed)
        write_corpus(articles, staged, plan, ledger)
    return len(articles)


def _require_classes(articles: list[Article], ledger: Ledger) -> None:
    present = {article.label for article in articles}
    if missing := [label for number, label in enumerate(LABELS) if number not in present]:
        dropped = "; ".join(f"{why}: {rows.total():,}" for why, rows in ledger.dropped.items())
        raise EvverError(f"no rows labelled {' or '.join(missing)}. Dropped: {dropped or 'none'}")


def _with_bodies(articles: list[Article], crawler: Crawler, ledger: Ledger) -> list[Article]:
    bodies = crawler.bodies(a.url for a in articles if "://" in a.url and not a.text)
    for article in articles:
        article.text = article.text or bodies.get(article.url, "")
    ledger.notes.append(f"{len(bodies):,} bodies were downloaded. {describe(crawler)}".strip())
    log.info("%s", ledger.notes[-1])
    return without_copied_bodies(articles, ledger)


def _rate(articles: list[Article], sources: Sources, ledger: Ledger) -> None:
    for article in articles:
        known = sources.look_up(article.url or article.publisher)
        article.rating = known.opinion.rating if known and known.opinion else None
    share = sum(article.rating is not None for article in articles) / len(articles)
    tables = ", ".join(map(str, sources.tables)) or "no table"
    ledger.notes.append(f"{share:.1%} of the articles have a rating, from {tables}.")
