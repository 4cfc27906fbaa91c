import csv
import gzip
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import write

from evver.training.building.crawler import Crawler
from evver.training.building.plan import Fetching
from evver.training.building.web import is_allowed

BODY = "The council met on Tuesday and voted to repair the harbour bridge next spring. " * 8
PAGE = f"<html><title>Bridge</title><body><article><p>{BODY}</p></article></body></html>".encode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.seen.append((self.path, time.monotonic()))
        answers = self.server.answers.get(self.path) or [
            (404, {}, b"") if "robots" in self.path else (200, {}, PAGE)
        ]
        status, headers, body = answers.pop(0) if len(answers) > 1 else answers[0]
        self.send_response(status)
        for name, value in ({"Content-Type": "text/html"} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        with suppress(OSError):
            for part in body() if callable(body) else [body]:
                self.wfile.write(part)

    def log_message(self, *_):
        pass


@pytest.fixture
def serve():
    servers = []

    def start(answers=None, host="127.0.0.1"):
        server = ThreadingHTTPServer((host, 0), Handler)
        server.answers, server.seen = answers or {}, []
        server.url = f"http://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def crawler(**settings):
    return Crawler(Fetching(**{"delay": 0, "allow_private": ["127.0.0.1"]} | settings))


def paths(server):
    return [path for path, _ in server.seen]


def test_private_addresses_are_refused_after_a_redirect_too(serve):
    inner = serve(host="127.0.0.2")
    outer = serve({"/a": [(302, {"Location": f"{inner.url}/b"}, b"")]})
    for refusing in (crawler(allow_private=[]), crawler()):
        assert refusing.bodies([f"{outer.url}/a"]) == {}
        assert refusing.failures == {"a private address": 1}
    assert (paths(outer), paths(inner)) == (["/robots.txt", "/a"], [])
    assert list(crawler(allow_private=["127.0.0.0/30"]).bodies([f"{outer.url}/a"]).values()) == [
        BODY.strip()
    ]


@pytest.mark.parametrize(
    "address", ["127.0.0.1", "::1", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::"]
)
def test_loopback_is_private_in_every_spelling(address):
    assert not is_allowed(address)


def test_robots_txt_is_obeyed_and_one_that_fails_allows_nothing(serve):
    rules = (200, {}, b"User-agent: *\nDisallow: /*secret\n")
    server = serve({"/robots.txt": [rules], "/moved": [(301, {"Location": "/a/secret"}, b"")]})
    broken, polite = serve({"/robots.txt": [(503, {}, b"")]}), crawler(retries=0)
    urls = [f"{server.url}/{path}" for path in ("open", "secret", "moved")]
    assert list(polite.bodies([*urls, f"{broken.url}/a"])) == urls[:1]
    assert polite.failures == {"forbidden by robots.txt": 2, "robots.txt: HTTP 503": 1}
    assert (paths(server), paths(broken)) == (["/robots.txt", "/open", "/moved"], ["/robots.txt"])


def test_a_host_gets_its_pauses_and_retry_after_is_honoured(serve):
    server = serve({"/a": [(429, {"Retry-After": "1"}, b""), (200, {}, PAGE)]})
    assert len(crawler(delay=0.05).bodies([f"{server.url}/a", f"{server.url}/b"])) == 2
    times = [when for _, when in server.seen]
    assert paths(server) == ["/robots.txt", "/a", "/a", "/b"]
    assert (times[2] - times[1] >= 1, times[3] - times[2] >= 0.05) == (True, True)


def test_hosts_are_fetched_at_the_same_time(serve):
    both = threading.Barrier(2, timeout=10)
    answers = {"/a": [(200, {}, lambda: [PAGE] * (both.wait() >= 0))]}
    urls = [f"{serve(answers, f'127.0.0.{n}').url}/a" for n in (1, 2)]
    assert len(crawler(allow_private=["127.0.0.0/30"], retries=0).bodies(urls)) == 2


def test_each_failure_is_counted_and_only_what_may_change_is_asked_again(serve):
    def drip():
        while True:
            time.sleep(0.02)
            yield b"x"

    answers = {
        "/slow": [(200, {}, drip)],
        "/packed": [(200, {"Content-Encoding": "gzip"}, gzip.compress(b"x" * 10**6))],
        "/gone": [(404, {}, b"")],
        "/loop": [(302, {"Location": "/loop"}, b"")],
        "/file": [(200, {"Content-Type": "application/pdf"}, b"%PDF")],
        "/ok": [(200, {}, PAGE)],
        "/later": [(503, {"Retry-After": "3600"}, b"")],
    }
    server = serve(answers)
    urls = ["mailto:x", *(server.url + path for path in answers)]
    first = crawler(timeout=0.5, max_bytes=10_000, retries=1)
    assert list(first.bodies(urls)) == [f"{server.url}/ok"]
    assert list(first.failures) == [
        "not a web address",
        "timed out",
        "over the size limit",
        "HTTP 404",
        "too many redirects",
        "not a web page",
        "the host asks to come back later",
    ]
    server.seen.clear()
    assert len(crawler(timeout=0.5, max_bytes=10_000, retries=0).bodies(urls)) == 1
    assert paths(server) == ["/robots.txt", "/slow", "/packed", "/later"]


def test_fetch_fills_in_a_table_and_keeps_its_rows(evver, serve, tmp_path):
    server = serve()
    path = write(
        tmp_path,
        "a.csv",
        f",article_title,domain,article_url\n0,One,,{server.url}/a\n1,Two,a.example,\n",
    )
    done = evver(
        "corpus",
        "fetch",
        path,
        "-o",
        tmp_path / "b.csv",
        "--allow-private",
        "127.0.0.1",
        "--delay",
        0,
    )
    assert "1 of 2 rows got a body" in done.err
    before, after = (
        list(csv.reader((tmp_path / n).read_text().splitlines())) for n in ("a.csv", "b.csv")
    )
    assert after == [
        [*row, text] for row, text in zip(before, ["text", BODY.strip(), ""], strict=True)
    ]


def test_build_downloads_bodies_only_when_asked(evver, serve, tmp_path):
    server = serve({f"/{n}": [(404, {}, b"")] for n in range(1, 9)})
    lines = [f"Story {'x' * (n + 1)},{server.url}/{n},{n % 3}" for n in range(9)]
    write(tmp_path, "rows.csv", "\n".join(["title,url,label", *lines]))
    text = 'years = []\nbalance = []\nfetching = {delay = 0, allow_private = ["127.0.0.1"]}\n'
    text += 'collection = [{kind = "table", path = "rows.csv"}]\n'
    assert (
        evver("corpus", "build", write(tmp_path, "a.toml", text), "-o", tmp_path / "a").status == 0
    )
    assert not server.seen
    evver(
        "corpus", "build", write(tmp_path, "b.toml", f"{text}bodies = true"), "-o", tmp_path / "b"
    )
    assert (
        "1 bodies were downloaded. Pages not fetched: HTTP 404 (8)"
        in (tmp_path / "b/card.md").read_text()
    )
