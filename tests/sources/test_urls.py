import base64
import datetime as dt
from urllib.parse import quote

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evver.sources import directory
from evver.sources.address import parse, site_of
from evver.sources.index import entry_key
from evver.sources.lookup import Sources
from evver.sources.unwrap import unwrap

PAGE = "https://www.daily-post.example/news/Story?id=7"


def b64(data):
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


WRAPPERS = [
    lambda u: f"https://web.archive.org/web/20200314101500/{u}",
    lambda u: f"http://web.archive.org/web/20200314101500id_/{u}",
    lambda u: f"web.archive.org/web/2020*/{u.replace('://', ':/', 1)}",
    lambda u: f"https://web.archive.org/web/{u}",
    lambda u: f"https://web.archive.org/2020/{quote(u, safe='')}",
    lambda u: f"https://wayback.archive-it.org/123/20200314101500/{u}",
    lambda u: f"https://archive.ph/2020.03.14-101500/{u}",
    lambda u: f"https://archive.is/o/Ab3dE/{u}",
    lambda u: f"https://www.google.co.uk/url?sa=t&q={quote(u, safe='')}",
    lambda u: f"https://translate.google.com/translate?sl=en&u={quote(u, safe='')}",
    lambda u: f"https://www.bing.com/ck/a?!&&p=1&u=a1{b64(u.encode())}&ntb=1",
    lambda u: f"//duckduckgo.com/l/?uddg={quote(u, safe='')}&rut=1",
    lambda u: f"https://l.facebook.com/l.php?u={quote(u, safe='')}&h=x",
    lambda u: f"https://www.youtube.com/redirect?q={quote(u, safe='')}",
    lambda u: f"https://r.search.yahoo.com/_ylt=A/RV=2/RU={quote(u, safe='')}/RK=2",
]


@pytest.mark.parametrize(
    "url",
    [
        *(wrap(PAGE) for wrap in WRAPPERS),
        "https://www-daily--post-example.translate.goog/news/Story?id=7&_x_tr_sl=en",
        "https://x.cdn.ampproject.org/v/s/www.daily-post.example/news/Story?id=7",
        "https://www.google.com/amp/s/www.daily-post.example/news/Story?id=7",
        "https://webcache.googleusercontent.com/search?q=cache:" + quote(PAGE, safe="") + "+&cd=1",
        "https://news.google.com/rss/articles/" + b64(b'\x08\x13".' + PAGE.encode() + b"\xd2\x01"),
    ],
)
def test_unwrapping(url):
    origin = unwrap(url)
    assert origin.address[1:] == ("daily-post.example", "/news/story", "id=7")
    assert len(origin.via) == 1
    assert not origin.hidden


@given(st.lists(st.sampled_from(WRAPPERS), max_size=4))
def test_wrappers_nest(wrappers):
    url = PAGE
    for wrap in wrappers:
        url = wrap(f"https://{url.lstrip('/')}" if not url.startswith("http") else url)
    assert unwrap(url).address.host == "daily-post.example"


@given(
    st.sampled_from(["", "http://", *(w("") for w in WRAPPERS)]),
    st.text() | st.text("a.:/@[]%?#\\-*1é "),
)
def test_no_text_breaks_the_lookup(start, rest):
    known = Sources([]).look_up(start + rest)
    assert known is None or known.origin.address.host.endswith(known.site)


def test_only_a_full_time_stamp_is_a_capture_date():
    assert unwrap(WRAPPERS[0](PAGE)).captured == dt.date(2020, 3, 14)
    assert unwrap(WRAPPERS[2](PAGE)).captured is None


@pytest.mark.parametrize(
    "url",
    [
        "https://bit.ly/3abc",
        "t.co/x",
        "https://archive.today/Zz9",
        "https://news.google.com/articles/CBMiQUFV",
    ],
)
def test_hidden_origins(verifier, url):
    assert "unknown_origin" in verifier.check({"url": url}).flags


@pytest.mark.parametrize(
    ("url", "site"),
    [
        ("HTTPS://User:pw@WWW.BBC.CO.UK.:8080/x", "bbc.co.uk"),
        ("https://bücher.de/", "xn--bcher-kva.de"),
        ("https://snopes.com@evil.example/", "evil.example"),
        ("https://evil.example\\@snopes.com/", "evil.example"),
        ("a.b.notes.wordpress.com", "notes.wordpress.com"),
        ("https://me.github.io/x", "me.github.io"),
        ("https://www.gov.uk/x", "gov.uk"),
        ("http://10.1.2.3/x", "10.1.2.3"),
    ],
)
def test_sites(url, site):
    assert site_of(parse(url).host) == site


@pytest.mark.parametrize(
    "url",
    [
        "Metadata",
        "n/a",
        "http://",
        "http://[bad",
        "photo.jpg",
        "mailto:a@b.com",
        "a b.com",
        "javascript:alert(1)",
    ],
)
def test_a_broken_url_costs_nothing(verifier, url):
    assert verifier.check({"title": "Rain is due", "url": url}) == verifier.check("Rain is due")


@pytest.mark.parametrize(
    ("url", "leaked"),
    [
        ("m.snopes.com/news/x", True),
        ("reuters.com/Fact-Check/x", True),
        ("reuters.com/article/uk-factcheck-bridge-idUS1", True),
        ("herald.example/news/fact-check/bridge", True),
        ("herald.example/2021/fact-check-bridge-photo.html", True),
        ("herald.example/politics/mayor-speech-fact-check/", True),
        ("factcheck.herald.example/1", True),
        ("zeitung.example/faktencheck/1", True),
        ("reuters.com/world/bridge", False),
        ("reuters.com/fact-check/../world/bridge", False),
        ("apnews.com/article/platform-ends-fact-checking-1", False),
        ("herald.example/tech/platform-drops-fact-checkers", False),
        ("herald.example/how-to-fact-check", False),
        ("herald.example/a-reality-check-for-investors", False),
        ("en.wikipedia.org/wiki/Fact-checking", False),
        ("notsnopes.com/x", False),
        ("snopes.com.herald.example/x", False),
        ("herald.example/snopes.com?u=https://snopes.com/fact-check/", False),
    ],
)
def test_fact_checkers_by_address(verifier, url, leaked):
    assert (verifier.check({"url": url}).label == "fact_checked") is leaked


def test_every_directory_entry_matches_itself():
    lines = directory.DIRECTORY.read_text(encoding="utf-8").splitlines()
    patterns = [line.split()[0] for line in lines if line and line[0] not in "#!"]
    assert len(set(patterns)) == len(patterns) > 400
    for pattern in patterns:
        assert entry_key(pattern) == pattern
        assert directory.listed(parse("https://" + pattern.replace("*", "x"))), pattern
