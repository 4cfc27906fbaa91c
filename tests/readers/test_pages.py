import gzip
import json

import pytest
from support import read, write

STORY = "The café by the bridge reopened on Monday after a year of repairs, the council said. " * 8
REVIEW = '<script type="application/ld+json">{"@graph": [{"@type": ["ClaimReview"]}]}</script>'


def page(extra=""):
    return f"""<!DOCTYPE html><html><head><meta charset="windows-1252"><title>Bridge reopens</title>
    <link rel="canonical" href="https://herald.example/bridge">
    <meta property="article:published_time" content="2021-04-01T10:00:00Z">
    <meta property="article:modified_time" content="2021-06-01T10:00:00Z"></head>
    <body><nav><a href="/">Home</a></nav><article><p>{STORY}</p></article>{extra}</body></html>"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("p.html", page().encode("cp1252")),
        ("p", page().encode()),
        ("p.html.gz", gzip.compress(page().encode())),
        ("p.json", json.dumps({"page": page()})),
    ],
    ids=range(4),
)
def test_a_saved_page(tmp_path, name, content):
    [item] = read(write(tmp_path, name, content))
    assert (item.title, item.text, item.url) == (
        "Bridge reopens",
        STORY.strip(),
        "https://herald.example/bridge",
    )
    assert (item.date, item.updated[:10], item.claim_review) == ("2021-04-01", "2021-06-01", False)


@pytest.mark.parametrize(
    ("extra", "marked"),
    [
        (REVIEW, True),
        ('<div itemscope itemtype="http://schema.org/ClaimReview"></div>', True),
        ('<p>Use "@type": "ClaimReview"</p>', False),
    ],
)
def test_claim_review(verifier, tmp_path, extra, marked):
    [item] = read(write(tmp_path, "p.html", page(extra)))
    assert (verifier.check(item).label == "fact_checked") is marked


def test_a_folder_is_filtered_into_a_folder(evver, tmp_path):
    (pages := tmp_path / "pages").mkdir()
    for name, content in {
        "a.html": page(),
        "b.html": page(REVIEW),
        "empty.html": "",
        "notes.txt": "x",
    }.items():
        write(pages, name, content)
    run = evver("filter", pages, "-o", tmp_path / "kept", "--rejected", tmp_path / "rest")
    assert "1 file(s) are neither" in run.err
    assert {p.name for p in (tmp_path / "kept").iterdir()} == {"a.html", "empty.html"}
    assert (tmp_path / "rest/b.html").read_bytes() == (pages / "b.html").read_bytes()
    assert evver("filter", pages, "-o", pages).status == 2


def test_real_pages(evver, shared):
    checks, news = (
        evver("check", shared / "data/pages" / kind, "--json").objects
        for kind in ("factcheck", "news")
    )
    assert (len(checks), len(news)) == (25, 18)
    assert sum(o["label"] == "fact_checked" for o in checks) >= 24
    assert not any(o["label"] in ("fact_checked", None) for o in news)
