"""One row of a corpus that is being built, and the count of the rows that each step dropped."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from evver.sources.scale import Rating


@dataclass(slots=True)
class Article:
    label: int
    title: str = ""
    text: str = ""
    url: str = ""
    date: str = ""
    """As its collection has it, and after cleaning YYYY-MM-DD or the start of that."""
    publisher: str = ""
    id: str = ""
    source: str = ""
    topic: str = ""
    topic_group: str = ""
    rating: Rating | None = None
    split: str = ""

    @property
    def year(self) -> str:
        return self.date[:4]


class Ledger:
    def __init__(self) -> None:
        self.read: Counter[str] = Counter()
        self.dropped: dict[str, Counter[str]] = defaultdict(Counter)
        """By reason, then by collection."""
        self.notes: list[str] = []

    def drop(self, reason: str, source: str) -> None:
        self.dropped[reason][source] += 1

    def keep(self, articles: list[Article], kept: list[bool], reason: str) -> list[Article]:
        for article, stays in zip(articles, kept, strict=True):
            if not stays:
                self.drop(reason, article.source)
        return [article for article, stays in zip(articles, kept, strict=True) if stays]
