import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import HOAX, LEAK, NEWS, mbfc, write

from evver import EvverError, Verifier
from evver.sources import download, lookup, store
from evver.sources.formats import read_table
from evver.sources.lookup import Sources
from evver.sources.reprints import fact_check_wording
from evver.sources.scale import NEUTRAL_SCORE, Rating

CRED1 = "domain,category,credibility_score,iffy_factual\n"
CRED1 += "good.example,fake,0.1,\nb.example,unreliable,0.1,M\n"


@pytest.fixture(autouse=True)
def data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("EVVER_DATA_DIR", str(tmp_path / "data"))


@pytest.fixture
def table(tmp_path):
    sites = {
        "good": "high",
        "bad": "low",
        "joke": "satire",
        "so-so": "mixed",
        "good.example/rants": "very-low",
        "wordpress.com": "high",
        "facebook.com": "high",
        "facebook.com/liars": "low",
        "snopes.com": "very-high",
    }
    return write(tmp_path, "m.json", mbfc(aliases={"gd.example": "good.example"}, **sites))


def test_the_papers_domain_score():
    points = {
        "satire": -3,
        "very-low": -2,
        "low": -1,
        "mostly-factual": 2,
        "high": 3,
        "very-high": 4,
    }
    for level, value in points.items():
        assert Rating(level).score == Rating(level, "low").score == (value + 3) / 7
    assert [Rating("mixed", c).score * 7 - 3 for c in ("low", "medium", "high")] == [-1, 1, 2]
    assert NEUTRAL_SCORE == 3 / 7


@pytest.mark.parametrize(
    ("url", "rating"),
    [
        ("news.good.example/a", "high"),
        ("gd.example/a", "high"),
        ("good.example/rants/1", "very-low"),
        ("good.example/rants-and-raves", "high"),
        ("joke.example", "satire"),
        ("notgood.example", None),
        ("me.wordpress.com", None),
        ("facebook.com/someone", None),
        ("m.facebook.com/liars/posts/1", "low"),
    ],
)
def test_matching(table, url, rating):
    assert Sources(table).look_up(url).source().rating == rating


def test_the_join(table):
    verifier, plain = Verifier(ratings=table), Verifier(sources=False)

    def at(site, text):
        return verifier.check({"title": text, "url": f"https://{site}/1"})

    assert (at("bad.example", NEWS).label, at("bad.example", NEWS).keep) == ("unreliable", False)
    assert at("bad.example", NEWS).reasons[0] == "bad.example is rated low by MBFC (2024-05-01)"
    assert at("bad.example", LEAK).label == "unreliable"
    assert at("good.example", HOAX).keep
    assert at("good.example", LEAK).label == at("snopes.com", NEWS).label == "fact_checked"
    assert at("good.example", None).label == "credible"
    assert at("so-so.example", None).label is None
    for site in ("so-so.example", "unrated.example"):
        for text in (NEWS, HOAX):
            assert at(site, text).probabilities == plain.check(text).probabilities
    alone = plain.check({"title": NEWS, "url": "snopes.com"})
    assert (alone.source, alone.label) == (None, "credible")


def test_tables_that_disagree_and_the_users_entry(table, tmp_path):
    item, cred1 = {"title": NEWS, "url": "good.example"}, write(tmp_path, "c.csv", CRED1)
    assessment = Verifier(ratings=[cred1, table]).check(item)
    assert assessment.keep
    assert "uncertain" in assessment.flags
    assert (
        "high by MBFC (2024-05-01), but good.example is rated very-low by CRED-1"
        in assessment.reasons[0]
    )
    own = write(
        tmp_path,
        "own.csv",
        "Site;Rating\ngood.example;Block\nsnopes.com;allow\nnew.example;fact-checker\n*.wordpress.com;low",
    )
    verifier = Verifier(ratings=[cred1, table, own])
    assert (verifier.check(item).label, verifier.check(item).flags) == ("unreliable", ())
    labels = [
        verifier.check({"url": u}).label for u in ("snopes.com", "new.example", "me.wordpress.com")
    ]
    assert labels == ["fact_checked", "fact_checked", "unreliable"]


@pytest.mark.parametrize(
    ("name", "content", "entries"),
    [
        (
            "l.csv",
            "domain,pc1\na.example,0.9\nb.example,0\n",
            {"a.example": "high", "b.example": "very-low"},
        ),
        ("c.csv", CRED1, {"good.example": "very-low", "b.example": "mixed (low credibility)"}),
        ("s.txt", "\n# note\nHTTPS://WWW.A.example/ # why\n \n", {"a.example": "very-low"}),
        ("s.txt", "# allow\na.example\n", {"a.example": "high"}),
        ("allowlist.csv", "domain\na.example\n", {"a.example": "high"}),
        ("disallowed.txt", "a.example\n", {"a.example": "very-low"}),
        ("r.csv", "a.example,Mostly Factual\n", {"a.example": "mostly-factual"}),
        (
            "r.csv",
            "Our sites\nDomain\tRating\n\na.example\tLOW\n".encode("utf-16"),
            {"a.example": "low"},
        ),
        ("s.txt", "# sites that we don't allow\na.example\n", {"a.example": "very-low"}),
        ("not-trusted.txt", "a.example\n", {"a.example": "very-low"}),
        ("s.txt", "\n\n", {}),
    ],
)
def test_formats(tmp_path, name, content, entries):
    assert {
        k: str(v) for k, v in read_table(write(tmp_path, name, content)).entries.items()
    } == entries


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("site,rating\na.example,great\n", "line 2: 'great' is not a rating"),
        ("site,rating\n,low\n", "line 2: '' is not a site"),
        ("site,stars\na.example,5\n", "no `rating` column"),
        ("site,rating\na.example,low\nwww.a.example,high\n", "both low and high"),
        ('{"sources": 3}', "not MBFC"),
    ],
)
def test_bad_tables(tmp_path, content, message):
    with pytest.raises(EvverError, match=message):
        read_table(write(tmp_path, "r.csv", content))


@pytest.mark.parametrize(
    ("title", "text", "found"),
    [
        ("AP FACT CHECK: The mayor's jobs figure", "", True),
        ("Old bridge photo resurfaces | Fact check", "", True),
        ("Fact-checking the mayor's speech", "", True),
        ("Bridge photo", "By Reuters Fact Check. Posts say so.", True),
        ("Bridge", "Long story. " * 900 + "We rate this claim Mostly False.", True),
        ("Bridge", "This story was originally published by PolitiFact.", True),
        ("Platform ends its fact-check programme", "", False),
        ("Fact-checking is under attack", "Snopes and PolitiFact objected.", False),
        ("Verdict: guilty on all counts", "We rate this phone highly.", False),
    ],
    ids=range(9),
)
def test_reprints(title, text, found):
    assert bool(fact_check_wording(title, text)) is found


def test_add_list_show_remove(evver, table, tmp_path):
    sites = write(tmp_path, "sites.txt", "bad.example\nother.example\n")
    assert (
        evver("ratings", "add", table).status
        == evver("ratings", "add", sites, "--as", "allow").status
        == 0
    )
    assert [line.split(":")[0] for line in evver("ratings", "list").out.splitlines()] == [
        "sites",
        "m",
    ]
    shown = evver("ratings", "show", "bad.example").out.splitlines()
    assert shown[0] == "bad.example: high, score 0.857"
    assert shown[1].endswith("[applies]")
    assert "low by MBFC (2024-05-01)" in shown[2]
    check = ("check", "--url", "bad.example", "--json")
    assert evver(*check).objects[0]["keep"]
    assert not evver(*check, "--ratings", table).objects[0]["keep"]
    sites.write_text("new.example\n")
    assert "--replace" in evver("ratings", "add", sites).err
    assert evver("ratings", "remove", "sites").status == 0
    assert not evver(*check).objects[0]["keep"]


def test_it_says_once_how_to_get_ratings(evver, tmp_path):
    lookup._say_how_to_get_ratings.cache_clear()
    run = evver("check", write(tmp_path, "e.csv", "url\na.example\nb.example\n"))
    assert run.err.count("evver ratings update") == 1


def test_stored_format_1_opens():
    group = {"level": "mixed", "credibility": "low", "sites": ["a.example"]}
    stored = {
        "format_version": 1,
        "name": "m",
        "kind": "mbfc",
        "date": "2024-05-01",
        "aliases": {},
        "ratings": [group],
    }
    store.folder().mkdir(parents=True)
    store.path_of("m").write_text(json.dumps(stored))
    assert Sources().look_up("a.example").source().score == 0.286
    store.path_of("m").write_text(json.dumps(stored | {"format_version": 2}))
    with pytest.raises(EvverError, match="later evver"):
        Sources()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    files = {"mbfc": mbfc(a="high", b="high", c="low"), "cred1": CRED1, "ifcn": "outlet.example\n"}

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            body = files[
                next(k for k, path in download.PUBLISHED.items() if self.path == f"/{path}")
            ]
            self.send_response(404 if body == "missing" else 200)
            if body in ("huge", "cut"):
                self.send_header("Content-Length", 10**10 if body == "huge" else 99)
            self.end_headers()
            for _ in range(15 if body == "slow" else 1):
                self.wfile.write(body.encode())
                time.sleep(0.1 * (body == "slow"))

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as httpd:
        httpd.handle_error = lambda *arguments: None
        threading.Thread(target=httpd.serve_forever, args=(0.01,)).start()
        yield (
            files,
            (
                "ratings",
                "update",
                "--mirror",
                f"http://127.0.0.1:{httpd.server_port}",
                "--timeout",
                1,
            ),
        )
        httpd.shutdown()


def test_update_lists_the_largest_changes(evver, server):
    files, update = server
    assert evver(*update).status == 0
    files["mbfc"] = mbfc("2026-01-01", a="mostly-factual", b="very-low", c="low")
    lines = evver(*update).out.splitlines()
    assert lines[1:3] == ["  b.example: high -> very-low", "  a.example: high -> mostly-factual"]
    # IFCN names whole outlets, whose news is no fact-check.
    assert Verifier().check({"url": "outlet.example"}).label is None


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("missing", "404"),
        ("huge", "limit"),
        ("cut", "broke off"),
        ("slow", "timed out"),
        ("<html>Log in</html>", "combined.json"),
        (CRED1, "does not hold"),
        (mbfc(a="high"), "1 sites"),
    ],
    ids=range(7),
)
def test_a_failed_update_keeps_the_old_copy(evver, server, body, message):
    files, update = server
    evver(*update)
    before = {path: path.read_bytes() for path in store.folder().iterdir()}
    files["mbfc"] = body
    run = evver(*update)
    assert run.status == 2
    assert message in run.err
    assert {path: path.read_bytes() for path in store.folder().iterdir()} == before


def test_reference_cases(evver, shared):
    path = shared / "cases/evidence.jsonl"
    run = evver("check", path, "--json", "--ratings", shared / "data/ratings/mbfc-2024-05-01.json")
    for line, result in zip(path.read_text().splitlines(), run.objects, strict=True):
        for key, value in json.loads(line)["expect"].items():
            if key == "flag":
                assert value in result["flags"], line
            elif key == "not_label":
                assert result["label"] != value, line
            else:
                assert (result | (result["source"] or {}))[key] == value, line
