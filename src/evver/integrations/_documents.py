"""What the RAG frameworks share: a document is a text and its metadata."""

import datetime as dt
from collections.abc import Iterable, Mapping
from typing import Any

from evver import Assessment, Evidence, Verifier
from evver.evidence import DateLike, clipped
from evver.fields import ALIASES, Fields
from evver.readers.pages import HTML_START, MAX_PAGE_BYTES, with_page

KEY = "evver"
"""Where a document's metadata gets its assessment."""

# From the frameworks' own loaders and retrievers. `source` counts when it holds a URL.
_METADATA = Fields(
    aliases={
        "title": "title headline page_title og_title document_title",
        "url": "url link href source_url page_url article_url canonical_url og_url loc entry_id",
        "date": ALIASES["date"],
        "updated": f"{ALIASES['updated']} lastmod modified_time",
        "claim_date": "claim_date",
    }
)


def assess(
    verifier: Verifier,
    documents: Iterable[tuple[str | None, Mapping[str, Any], str | None]],
    claim_date: DateLike,
) -> list[Assessment]:
    """Each document is its text, its metadata and its id."""
    return list(verifier.check_many((_evidence(*document) for document in documents), claim_date))


def _evidence(text: str | None, metadata: Mapping[str, Any], name: str | None) -> Evidence:
    plain = {k: v for k, v in metadata.items() if isinstance(v, str | int | float | dt.date)}
    values: dict[str, Any] = _METADATA.values(plain) | {"id": name}
    # Several loaders hand over a page's HTML as it came.
    if text and HTML_START.match(text.lstrip()):
        page = with_page({"html": text[:MAX_PAGE_BYTES]}, Evidence(**values))
        if page:
            return page
    return Evidence(text=clipped(text or ""), **values)
