"""Downloads article bodies: several hosts at a time, each politely, with a cache."""

import json
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from urllib.parse import urljoin

import urllib3
from bs4.dammit import UnicodeDammit
from protego import Protego

from evver.errors import EvverError
from evver.flags.junk import junk
from evver.markup import plain_text
from evver.readers.pages import read_page
from evver.support.cache import open_cache
from evver.support.progress import counter
from evver.training.building import web
from evver.training.building.cleaning import LONGEST_BODY
from evver.training.building.plan import Fetching
from evver.training.building.web import Refused, Response, Unavailable

MOST_REDIRECTS = 5
LONGEST_WAIT = 120.0
"""A host that asks for a longer pause is left for the next run."""
_ROBOTS_BYTES = 1_000_000
# These depend on the user's settings or on the day, so the next run asks again.
_NOT_CACHED = ("a private address", "over the size limit", "forbidden by robots.txt")


@dataclass
class _Host:
    lock: threading.Lock = field(default_factory=threading.Lock)
    ready: float = 0.0
    delay: float = 0.0


class Crawler:
    def __init__(self, settings: Fetching) -> None:
        if (
            min(settings.workers, settings.timeout, settings.max_bytes) <= 0
            or min(settings.delay, settings.retries) < 0
        ):
            raise EvverError(
                "workers, timeout and max_bytes must be above 0; the others, not below"
            )
        self._settings, self._private = settings, web.networks(settings.allow_private)
        self._hosts: dict[str, _Host] = {}
        self._robots: dict[str, Protego | Exception] = {}
        self._stopped = threading.Event()
        self.failures: Counter[str] = Counter()

    def bodies(self, urls: Iterable[str]) -> dict[str, str]:
        """The main text of each page that could be had. `failures` counts the rest, by cause."""
        wanted, bodies = list(dict.fromkeys(urls)), {}
        with open_cache("pages") as cache, counter("fetching", len(wanted)) as advance:

            def note(url: str, text: str, failure: str) -> None:
                advance(1)
                if failure:
                    self.failures[failure] += 1
                else:
                    bodies[url] = text

            missing = []
            for url in wanted:
                if stored := cache.get(url):
                    note(url, *json.loads(stored))
                else:
                    missing.append(url)
            for url, result in self._fetch_all(missing):
                text, failure = (result, "") if isinstance(result, str) else ("", str(result))
                if not isinstance(result, Unavailable) and failure not in _NOT_CACHED:
                    cache.put([(url, json.dumps([text, failure]).encode())])
                note(url, text, failure)
        return bodies

    def _fetch_all(self, urls: list[str]) -> Iterator[tuple[str, str | Exception]]:
        """Each host has one page in the pool at a time, so a large one can't hold every worker."""
        queues: dict[str, deque[str]] = defaultdict(deque)
        for url in urls:
            try:
                queues[str(web.parsed(url).host)].append(url)
            except Refused as refusal:
                yield url, refusal
        waiting = deque(queues.values())
        running: dict[Future[str | Exception], deque[str]] = {}
        with ThreadPoolExecutor(self._settings.workers) as pool:
            try:
                while waiting or running:
                    while waiting and len(running) < self._settings.workers:
                        queue = waiting.popleft()
                        running[pool.submit(self._body, queue[0])] = queue
                    for future in wait(running, return_when=FIRST_COMPLETED).done:
                        queue = running.pop(future)
                        yield queue.popleft(), future.result()
                        if queue:
                            waiting.append(queue)
            except BaseException:
                self._stopped.set()  # wakes the workers that are waiting their turn
                raise

    def _body(self, url: str) -> str | Exception:
        try:
            response = self._follow(url, self._settings.max_bytes, obey=True)
        except (Refused, Unavailable) as failure:
            return failure
        if response.status != 200:
            return Refused(f"HTTP {response.status}")
        kind = response.headers.get("Content-Type", "text/html").lower()
        if "html" not in kind:
            return Refused("not a web page")
        declared = [name.strip(' "') for name in kind.split("charset=")[1:]]
        html = UnicodeDammit(
            response.body or b" ", declared, is_html=True, user_encodings=["utf-8"]
        )
        page = read_page(html.unicode_markup or "")
        text = plain_text(page.get("text"))[:LONGEST_BODY]
        return (
            text
            if text and not junk(plain_text(page.get("title")), text)
            else Refused("no article on the page")
        )

    def _follow(self, url: str, max_bytes: int, obey: bool) -> Response:
        for _ in range(MOST_REDIRECTS + 1):
            if obey and not self._rules(url).can_fetch(url, web.AGENT):
                raise Refused("forbidden by robots.txt")
            response = self._request(url, max_bytes)
            if response.status not in (301, 302, 303, 307, 308):
                return response
            try:
                url = urljoin(url, response.headers.get("Location", ""))
            except ValueError as error:
                raise Refused("not a web address") from error
        raise Refused("too many redirects")

    def _rules(self, url: str) -> Protego:
        """As RFC 9309 says: a missing robots.txt allows all, and one that fails allows nothing."""
        parts = web.parsed(url)
        address = f"{parts.scheme}://{parts.netloc}/robots.txt"
        if address not in self._robots:
            try:
                body = self._follow(address, _ROBOTS_BYTES, obey=False).body
                self._robots[address] = found = Protego.parse(body.decode("utf-8-sig", "replace"))
                host = self._host(url)
                host.delay = found.crawl_delay(web.AGENT) or 0.0
                host.ready = max(host.ready, time.monotonic() + host.delay)
            except (Refused, Unavailable) as failure:
                self._robots[address] = failure
        if isinstance(rules := self._robots[address], Exception):
            raise Unavailable(str(rules) if str(rules) in _NOT_CACHED else f"robots.txt: {rules}")
        return rules

    def _host(self, url: str) -> _Host:
        return self._hosts.setdefault(str(web.parsed(url).host), _Host())

    def _request(self, url: str, max_bytes: int) -> Response:
        settings, host = self._settings, self._host(url)
        with host.lock:
            for attempt in range(settings.retries + 1):
                pause = host.ready - time.monotonic()
                if pause > max(LONGEST_WAIT, settings.delay) or self._stopped.wait(max(0, pause)):
                    raise Unavailable("the host asks to come back later")
                backoff = settings.delay * 2 ** (attempt + 1)
                try:
                    response = web.get(url, settings.timeout, max_bytes, self._private)
                    if response.status not in (408, 429) and response.status < 500:
                        backoff = 0
                        return response
                    failure = Unavailable(f"HTTP {response.status}")
                    backoff = max(backoff, _retry_after(response))
                except Unavailable as error:
                    failure = error
                finally:
                    host.ready = time.monotonic() + max(settings.delay, host.delay, backoff)
        raise failure


def _retry_after(response: Response) -> float:
    try:
        return urllib3.Retry().parse_retry_after(response.headers.get("Retry-After", "0"))
    except (urllib3.exceptions.InvalidHeader, ValueError, OverflowError):
        return 0.0
