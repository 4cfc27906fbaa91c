"""Looks an address up among entries that are hosts, or hosts with a path."""

import re
from collections import defaultdict
from collections.abc import Mapping
from functools import lru_cache
from typing import Generic, TypeVar
from urllib.parse import parse_qsl

from evver.sources.address import Address, parents, parse, site_of

T = TypeVar("T")

_CLEAN_HOST = re.compile(r"(?!ww)(?:[a-z0-9-]+\.)+[a-z]{2,}")


def entry_key(text: str) -> str | None:
    """The spelling under which an entry is kept, or None if it names no site."""
    if _CLEAN_HOST.fullmatch(text):
        return text
    if text.startswith(("*.", ".")):
        below = parse(f"https://x.{text.lstrip('*.')}")
        return below and f"*{below.host[1:]}{below.path}"
    address = parse(text if "//" in text else f"https://{text}")
    return address and address.host + address.path + (f"?{address.query}" if address.query else "")


class SiteIndex(Generic[T]):
    """A host covers its subdomains, but never a tenant: `*.host` does that.

    In a path, `*` stands for any part of one segment and `**` for several segments.
    """

    def __init__(self, entries: Mapping[str, T]) -> None:
        self._entries = entries
        self._paths: dict[str, list[str]] = defaultdict(list)
        for key in sorted((key for key in entries if "/" in key), key=len, reverse=True):
            self._paths[key.partition("/")[0]].append(key)

    def find(self, address: Address, whole_hosts: bool = True) -> tuple[str, T] | None:
        """The most specific entry: one with a path, and then the one with the longest host."""
        hosts = _covering_hosts(address.host)
        for host in hosts:
            for key in self._paths.get(host, ()):
                path, _, query = key[len(host) :].partition("?")
                if _path_pattern(path).match(address.path) and (
                    not query or set(parse_qsl(query)) <= set(parse_qsl(address.query))
                ):
                    return key, self._entries[key]
        for host in hosts if whole_hosts else ():
            if host in self._entries:
                return host, self._entries[host]
        return None


@lru_cache(maxsize=4096)
def _covering_hosts(host: str) -> list[str]:
    site = site_of(host)
    hosts = []
    for parent in parents(host):
        if len(parent) >= len(site):
            # Blogger serves one blog under many countries' endings.
            hosts.append(re.sub(r"\.blogspot\.[a-z.]+$", ".blogspot.com", parent))
        hosts.append(f"*.{parent}")
    return hosts


@lru_cache(maxsize=4096)
def _path_pattern(path: str) -> re.Pattern[str]:
    pattern = re.escape(path).replace(r"\*\*", ".{0,300}").replace(r"\*", "[^/]{0,300}")
    return re.compile(rf"{pattern}(?:/|\.\w{{3,4}}$|$)")
