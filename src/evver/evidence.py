"""One piece of evidence."""

import datetime as dt
from dataclasses import dataclass

from evver.errors import EvverError

MAX_CHARACTERS = 1_000_000
"""The most that an item's title, text and URL may hold together: some 150,000 words."""
LONGEST_TEXT = 200_000

DateLike = str | dt.date | None


@dataclass(frozen=True, slots=True)
class Evidence:
    """Any one of `title`, `text` and `url` is enough."""

    title: str | None = None
    text: str | None = None
    url: str | None = None
    date: DateLike = None
    claim: str | None = None
    claim_date: DateLike = None
    id: str | int | None = None
    updated: DateLike = None
    """When the page was last changed."""
    claim_review: bool = False
    """Whether the page carries ClaimReview markup."""

    def __post_init__(self) -> None:
        size = 0
        for name in ("title", "text", "url"):
            value = getattr(self, name)
            if not isinstance(value, str | None):
                raise EvverError(f"{name} must be text, not {type(value).__name__}")
            size += len(value or "")
        if size > MAX_CHARACTERS:
            raise EvverError(
                f"the item has {size:,} characters; the limit for one is {MAX_CHARACTERS:,}"
            )


def clipped(text: str) -> str:
    """A long page's two ends, which are all that a model reads. For where refusing helps nobody."""
    half = LONGEST_TEXT // 2
    return text if len(text) <= LONGEST_TEXT else f"{text[:half]} ... {text[-half:]}"
