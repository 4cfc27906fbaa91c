"""Saved web pages: one HTML file, or a folder of them."""

import logging
import re
import shutil
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from bs4.dammit import UnicodeDammit

from evver.errors import EvverError
from evver.evidence import Evidence
from evver.readers.base import Record, located
from evver.readers.file import InputFile

MAX_PAGE_BYTES = 16_000_000
HTML_SUFFIXES = (".html", ".htm", ".xhtml")
HTML_START = re.compile(
    r"\ufeff?\s*(?><\?xml[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype html|html|head)\b",
    re.I | re.S,
)
_CLAIM_REVIEW = re.compile(r'"@type"\s*:\s*(?:\[[^\]]{0,200})?"(?:[^"]{0,30}[/:])?ClaimReview"')
_SAVED_FROM = re.compile(r"<!-- saved from url=\(\d+\)(http\S+)")

log = logging.getLogger(__name__)


def read_page(html: str) -> dict[str, Any]:
    """A page's title, main text, canonical URL and dates, and whether it has ClaimReview markup."""
    # Imported here because it is slow to load and most runs meet no page.
    with warnings.catch_warnings(action="ignore"):  # about proxies, which it is not asked to use
        import trafilatura
        from htmldate import find_date
    from lxml.etree import ParserError
    from lxml.html import HTMLParser, document_fromstring

    try:
        tree = document_fromstring(html.encode(errors="replace"), HTMLParser(encoding="utf-8"))
    except ParserError:  # an empty page
        return {}

    def first(*paths: str) -> str | None:
        return next(
            (str(x).strip() for path in paths for x in tree.xpath(path) if str(x).strip()), None
        )

    linked_data = " ".join(tree.xpath("//script[contains(@type, 'ld+json')]/text()"))

    def date(key: str, *paths: str) -> str | None:
        found = re.search(rf'"{key}"\s*:\s*"(\d{{4}}-\d\d-\d\d)', linked_data)
        return found[1] if found else first(*paths)

    saved_from = _SAVED_FROM.search(html[:2000])
    page = {
        "title": first("//meta[@property='og:title']/@content", "//title/text()", "//h1//text()"),
        "url": first(
            "//link[@rel='canonical'][contains(@href, '//')]/@href",
            "//meta[@property='og:url'][contains(@content, '//')]/@content",
        )
        or (saved_from and saved_from[1]),
        # A wider search takes any date in the text, and a wrong one would reject the page.
        "date": date("datePublished")
        or find_date(tree, original_date=True, extensive_search=False),
        "updated": date(
            "dateModified",
            "//meta[@property='article:modified_time' or @property='og:updated_time']/@content",
            "//*[@itemprop='dateModified']/@content | //*[@itemprop='dateModified']/@datetime",
        ),
        "claim_review": bool(
            _CLAIM_REVIEW.search(linked_data)
            or tree.xpath("//*[contains(@itemtype, '/ClaimReview')]")
        ),
    }
    page["text"] = trafilatura.extract(tree, include_comments=False) or first(
        "//meta[@name='description' or @property='og:description']/@content"
    )
    return page


def page_html(item: dict[str, Any]) -> str | None:
    html = item.get("page") or item.get("html")
    return html if isinstance(html, str) and html.lstrip("\ufeff \t\r\n").startswith("<") else None


def with_page(item: dict[str, Any], own: Evidence) -> Evidence | None:
    """The evidence of a JSON object that holds a page's HTML. Its own fields come first."""
    if not (html := page_html(item)):
        return None
    if len(html) > MAX_PAGE_BYTES:
        raise EvverError(f"the page is over the limit of {MAX_PAGE_BYTES:,} characters")
    given = {
        name: value
        for name in Evidence.__slots__
        if (value := getattr(own, name)) not in (None, False)
    }
    values: dict[str, Any] = read_page(html) | given | {"id": own.id}
    return Evidence(**values)


class PageReader:
    def __init__(self, file: InputFile) -> None:
        self._file = file

    def records(self) -> Iterator[Record]:
        with located(self._file.name):
            data = self._file.head(MAX_PAGE_BYTES + 1)
            if len(data) > MAX_PAGE_BYTES:
                raise EvverError(f"the page is over the limit of {MAX_PAGE_BYTES:,} bytes")
            named = [self._file.encoding] if self._file.named_encoding else []
            # After UTF-8 it tries the encoding that the page declares.
            html = UnicodeDammit(data or b" ", named, is_html=True, user_encodings=["utf-8"])
            evidence = Evidence(**read_page(html.unicode_markup or ""), id=self._file.name)
        yield Record(self._file.name, evidence, {})

    def copy(self, keep: Iterator[bool], out: IO[bytes]) -> None:
        if next(keep):
            with self._file.open() as stream:
                shutil.copyfileobj(stream, out)


def pages_in(folder: Path) -> list[Path]:
    """The HTML and JSON files under a folder, bar hidden ones and the parts of a saved page."""
    files = [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(
            p.startswith(".") or p.endswith("_files") for p in path.relative_to(folder).parts
        )
    ]
    pages = [
        p for p in files if p.name.lower().removesuffix(".gz").endswith((*HTML_SUFFIXES, ".json"))
    ]
    if not pages:
        raise EvverError(f"{folder} holds no .html or .json file; name the files to read")
    if skipped := len(files) - len(pages):
        log.warning("%s: %d file(s) are neither HTML nor JSON and are not read", folder, skipped)
    return pages
