"""Finds the real address inside an archive's, a cache's, a proxy's or a redirect's. Offline."""

import base64
import datetime as dt
import re
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlencode

from evver.sources.address import Address, parse
from evver.sources.platforms import OPAQUE

MAX_LAYERS = 12
_GOOGLE = r"google\.(?:com?\.)?[a-z]{2,3}"
_STAMP = r"(?P<stamp>[\d.*-]{1,20})(?:[a-z]{2}_)?"
_ARCHIVE_TODAY = r"archive\.(?:today|ph|is|li|vn|fo|md)"

# Host, and a pattern for what follows it. `target` is the address inside.
_IN_PATH = [
    (
        r"(?:web\.|wayback\.|web-beta\.|web-wp\.)archive\.org",
        rf"/(?:web/|save/(?:_embed/)?)?(?:{_STAMP}/|[a-z]{{2}}_/)?(?P<target>.+)",
    ),
    (r"archive\.org", rf"/web/(?:{_STAMP}/)?(?P<target>.+)"),
    (r"wayback\.archive-it\.org", rf"/[\w-]+/{_STAMP}/(?P<target>.+)"),
    (
        r"webarchive\.loc\.gov|webarchive\.nationalarchives\.gov\.uk|webarchive\.org\.uk|arquivo\.pt",
        rf"/(?:[a-z/]+/)?{_STAMP}/(?P<target>.+)",
    ),
    (_ARCHIVE_TODAY, rf"/(?:o/\w+/|newest/|oldest/|latest/|{_STAMP}/)?(?P<target>.+)"),
    (
        r"(?:[\w-]+\.)?(?:cdn\.ampproject\.org|bing-amp\.com|ampcache\.com)",
        r"/(?:[a-z]{1,4}/)+(?P<target>.+)",
    ),
    (_GOOGLE, r"/amp/(?:story/)?(?:s/)?(?P<target>.+)"),
    (
        r"webcache\.googleusercontent\.com",
        r"/search\?.*?\bq=cache(?::|%3A)(?:[\w-]{12}(?::|%3A))?(?P<target>[^&+]+).*",
    ),
    (r"r\.search\.yahoo\.com", r".*?/RU=(?P<target>[^/]+).*"),
    (r"href\.li|anonym\.to", r"/?\?(?P<target>.+)"),
    (r"12ft\.io|r\.jina\.ai|outline\.com|removepaywalls?\.com", r"/(?P<target>https?(?::|%3A).+)"),
    (r"urldefense\.com", r"/v3/__(?P<target>.+?)__;.*"),
]
# Host, path, and the query keys that may hold the address.
_IN_QUERY = [
    (rf"(?:news\.|images\.)?{_GOOGLE}", r"(?:/news)?/url|/imgres", "imgrefurl url q"),
    (rf"translate\.(?:{_GOOGLE}|googleusercontent\.com)", r"/translate\w*|/website", "u"),
    (r"translatetheweb\.com|microsofttranslator\.com", r".*", "a"),
    (r"translate\.yandex\.[a-z]+", r"/translate", "url"),
    (r"bing\.com", r"/ck/a|/news/apiclick\.aspx", "u url"),
    (r"(?:html\.|lite\.)?duckduckgo\.com", r"/l", "uddg"),
    (r"(?:l\.|lm\.|m\.)?(?:facebook|messenger)\.com", r"/l\.php|/flx/warn", "u"),
    (r"l\.(?:instagram\.com|threads\.net|threads\.com)", r".*", "u"),
    (r"(?:m\.)?youtube\.com", r"/redirect", "q"),
    (r"out\.reddit\.com|[\w.]+\.safelinks\.protection\.outlook\.com", r".*", "url"),
    (r"linkedin\.com", r"/redir/.*|/safety/go", "url"),
    (r"(?:away\.|m\.)?vk\.com", r"/away\.php", "to"),
    (
        r"t\.umblr\.com|go\.bsky\.app|slack-redir\.net|12ft\.io",
        r"/redirect|/link|/proxy",
        "z u url q",
    ),
    (r"tiktok\.com", r"/link(?:/v2)?", "target"),
    (r"t\.me", r"/iv", "url"),
    (_ARCHIVE_TODAY, r"|/submit", "url"),
]
# Wrappers whose target may be an id that only they can look up.
_HIDING = re.compile(
    rf"(?:{_ARCHIVE_TODAY}|web\.archive\.org|r\.search\.yahoo\.com|webcache\.googleusercontent\.com)/.*"
    rf"|news\.{_GOOGLE}/(?:rss/|__i/rss/rd/)?(?:articles|read)/.*|{_GOOGLE}/(?:url|goto)"
    r"|baidu\.com/link|bing\.com/ck/a|cc\.bingj\.com/.*"
)
_ANY_WRAPPER = re.compile("|".join(rule[0] for rule in (*_IN_PATH, *_IN_QUERY)))


class Origin(NamedTuple):
    address: Address
    via: tuple[str, ...] = ()
    """The hosts that it was wrapped in, outermost first."""
    captured: dt.date | None = None
    """The page existed by this day."""
    hidden: bool = False
    """`address` is still a wrapper, whose target can't be read."""


def unwrap(url: str) -> Origin | None:
    if not (address := parse(url)):
        return None
    via: list[str] = []
    captures: list[dt.date] = []
    while (inner := _inner(address)) and (target := _parse_target(inner[0])):
        if len(via) == MAX_LAYERS:
            return Origin(address, tuple(via), hidden=True)
        via.append(address.host)
        captures += filter(None, [_capture_day(inner[1])])
        address = target
    hidden = address.host in OPAQUE or bool(_HIDING.fullmatch(address.host + address.path))
    return Origin(address, tuple(via), min(captures, default=None), hidden)


def _parse_target(target: str) -> Address | None:
    for _ in range(2):
        if re.match(r"(?:https?%(?:25)?3A|[\w.-]+%(?:25)?2F)", target, re.IGNORECASE):
            target = unquote(target)
    return parse(target)


def _inner(address: Address) -> tuple[str, str | None] | None:
    """The address one layer down, and an archive's time stamp."""
    host = address.host
    if host.endswith(".translate.goog"):
        # Dots became hyphens, and hyphens were doubled.
        name = re.sub(
            "--?", lambda m: "." if m[0] == "-" else "-", host.removesuffix(".translate.goog")
        )
        query = urlencode([p for p in parse_qsl(address.query) if not p[0].startswith("_x_tr_")])
        return f"https://{name}{_after_host(address).partition('?')[0]}{query and '?'}{query}", None
    if host == "translated.turbopages.org":
        return re.sub(r"^.*?/(https?)/", r"\1://", _after_host(address)), None
    if host.startswith("news.google.") and (link := _google_news(address)):
        return link, None
    if not _ANY_WRAPPER.fullmatch(host):
        return None
    for hosts, paths, keys in _IN_QUERY:
        if re.fullmatch(hosts, host) and re.fullmatch(paths, address.path):
            values = dict(parse_qsl(address.query.replace("&amp;", "&")))
            if target := next((values[key] for key in keys.split() if key in values), None):
                encoded = host == "bing.com" and target.startswith("a1")
                return _base64(target[2:]) if encoded else target, None
    for hosts, pattern in _IN_PATH:
        if re.fullmatch(hosts, host) and (m := re.fullmatch(pattern, _after_host(address), re.I)):
            return m["target"], m.groupdict().get("stamp")
    return None


def _after_host(address: Address) -> str:
    """The path and query as they were written."""
    return re.sub(r"^\w+:/*[^/?#]*", "", address.url)


def _google_news(address: Address) -> str | None:
    """Older article ids hold the address; newer ones do not."""
    found = re.search(r"/articles/([\w-]+)", address.url)
    link = found and re.search(r"https?://[!-~]+", _base64(found[1]))
    return link[0] if link else None


def _base64(text: str) -> str:
    try:
        return base64.urlsafe_b64decode(text + "==").decode(errors="replace")
    except ValueError:
        return ""


def _capture_day(stamp: str | None) -> dt.date | None:
    # A shorter stamp asks for the nearest capture, which may be of any year.
    digits = re.sub(r"\D", "", stamp or "")
    try:
        return dt.date.fromisoformat(digits[:8]) if len(digits) >= 12 else None
    except ValueError:
        return None
