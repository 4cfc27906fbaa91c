"""Finds evidence that comes from the fact-check of its own claim."""

import re
from functools import lru_cache
from urllib.parse import parse_qsl

from evver.sources.unwrap import unwrap

SHINGLE = 4
LEAST_SHARED = 8
LEAST_SHARE = 0.5
REASONS = {
    "page": "it is the fact-check of its own claim",
    "ruling": "it is a near copy of the ruling on its own claim",
}

_WORD = re.compile(r"\w+")
_APOSTROPHE = re.compile("['’]")
_QUOTATION = re.compile(r'["“][^"“”]{0,2000}["”]')
_TRACKING = re.compile(r"utm_.*|fbclid|gclid|amp|ref|outputtype|noredirect", re.IGNORECASE)

Shingles = frozenset[tuple[str, ...]]


def own(url: str | None, text: str, claim: str, page: str, ruling: str) -> str | None:
    """`page` or `ruling`: which of the fact-check an item is."""
    if url and page and (address := page_key(url)) and address == page_key(page):
        return "page"
    if ruling:
        rulings, claims = _ruling(ruling, claim)
        items = _shingles(text) - claims
        shared = len(items & rulings)
        if shared >= LEAST_SHARED and shared >= LEAST_SHARE * min(len(items), len(rulings)):
            return "ruling"
    return None


@lru_cache(maxsize=256)
def page_key(url: str) -> tuple[str, str, frozenset[tuple[str, str]]] | None:
    """The same for all spellings of a page's address. A site's front page is no fact-check."""
    if not (origin := unwrap(url)):
        return None
    _, host, path, query = origin.address
    keys = frozenset(pair for pair in parse_qsl(query) if not _TRACKING.fullmatch(pair[0]))
    path = re.sub(r"^/amp(?=/)|/(?:amp|print)$|\.amp$", "", path)
    return (re.sub(r"^(?:m|amp)\.", "", host), path, keys) if path or keys else None


@lru_cache(maxsize=16)
def _ruling(ruling: str, claim: str) -> tuple[Shingles, Shingles]:
    # A page that holds the claim, or words that the ruling quotes, is its source and no copy.
    claims = _shingles(claim)
    own_words = frozenset[tuple[str, ...]]().union(*map(_shingles, _QUOTATION.split(ruling)))
    return own_words - claims, claims


def _shingles(text: str) -> Shingles:
    words = _WORD.findall(_APOSTROPHE.sub("", text.casefold()))
    return frozenset(zip(*(words[i:] for i in range(SHINGLE)), strict=False))
