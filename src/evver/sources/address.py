"""A web address in the one spelling that tables are matched in."""

import posixpath
import re
from functools import cache, lru_cache
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from evver.sources.platforms import HOSTING

MAX_URL_CHARACTERS = 16_000
_HOST = re.compile(r"(?:[\w-]{1,63}\.)+(?:[a-z]{2,63}|xn--[a-z0-9-]+)|\d+\.\d+\.\d+\.\d+", re.ASCII)
_SCHEME = re.compile(r"(?:https?:/*|//)", re.IGNORECASE)
_WWW = re.compile(r"www?\d?\.(?=.+\.)")


class Address(NamedTuple):
    url: str
    host: str
    """Lower-case ASCII, without `www.`"""
    path: str
    """Lower-case and decoded, with no final slash."""
    query: str


def parse(url: str) -> Address | None:
    """None for a placeholder or anything else that is not a web address."""
    url = url.strip().strip("<>\"'")
    if len(url) > MAX_URL_CHARACTERS:
        return None
    # Browsers read a backslash as a slash, so "a.example\@b.example" is on a.example.
    rest = url.replace("\\", "/")
    scheme = _SCHEME.match(rest)
    try:
        parts = urlsplit(f"//{rest[scheme.end() :] if scheme else rest}")
        host = unquote(parts.hostname or "")
        host = (host if host.isascii() else host.encode("idna").decode()).lower().rstrip(".")
        _ = parts.port  # raises if it is no number
    except ValueError:
        return None
    if len(host) > 253 or not _HOST.fullmatch(host):
        return None
    if not scheme and (parts.username is not None or not _is_domain(host)):
        return None  # an e-mail address, or a file's name
    path = posixpath.normpath("/" + unquote(parts.path).lstrip("/")).lower().rstrip("/")
    if www := _WWW.match(host):
        host = host[www.end() :]
    return Address(
        url if scheme and scheme[0] != "//" else f"https://{rest.lstrip('/')}",
        host,
        path,
        parts.query,
    )


def _is_domain(host: str) -> bool:
    ending = host.rpartition(".")[2]
    return ending in ("com", "org", "net", "example", "test") or bool(
        _suffixes().publicsuffix(ending, accept_unknown=False)
    )


@lru_cache(maxsize=4096)
def site_of(host: str) -> str:
    """The part of a host that one owner controls: a registered domain, or a platform's tenant."""
    if host[-1].isdigit():
        return host
    site: str = _suffixes().privatesuffix(host) or host
    if site != host and (site in HOSTING or site.startswith("blogspot.")):
        return ".".join(host.split(".")[-site.count(".") - 2 :])
    return site


def parents(host: str) -> list[str]:
    """The host, and each domain above it."""
    labels = host.split(".")
    return [".".join(labels[i:]) for i in range(len(labels))]


@cache
def _suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
