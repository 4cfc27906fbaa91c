import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import copied, read, write

from evver import Evidence, EvverError

A, B = ({"title": t, "url": f"https://a.example/{t}", "snippet": f"About {t}"} for t in "AB")
EXPECTED = [Evidence(title=i["title"], text=i["snippet"], url=i["url"]) for i in (A, B)]
PANEL = [{"title": "Panel", "link": "https://a.example/panel"}]


def named(**names):
    return [{names.get(key, key): value for key, value in item.items()} for item in (A, B)]


DOCUMENTS = {
    "list": [A, B],
    "google": {
        "kind": "customsearch#search",
        "url": {},
        "queries": {"request": [{"title": "q"}]},
        "items": named(url="link"),
    },
    "bing": {"webPages": {"value": named(title="name")}, "videos": {"value": PANEL}},
    "brave": {"web": {"results": named(snippet="description")}, "videos": {"results": PANEL}},
    "tavily": {"images": [{"url": "x", "description": "y"}], "results": named(snippet="content")},
    "serpapi": {"inline_videos": PANEL, "organic_results": named(url="link")},
    "serper": {"organic": named(url="link"), "peopleAlsoAsk": PANEL},
    "own keys": {"first": [A], "second": [B]},
    "wrapper with a name": {"name": "My export", "rows": [A, B]},
    "wrapper with a title": {"title": "My export", "evidence": [A, B]},
    "responses": [{"query": "a", "results": [A]}, {"query": "z", "results": []}, {"results": [B]}],
}


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("kind", DOCUMENTS)
def test_documents(tmp_path, kind, indent):
    text = json.dumps(DOCUMENTS[kind], indent=indent)
    path = write(tmp_path, "e.json", text)
    assert read(path) == EXPECTED
    assert copied(path, [True, True]).decode() == text
    assert read(write(tmp_path, "k.json", copied(path, [False, True]))) == EXPECTED[1:]
    assert read(write(tmp_path, "n.json", copied(path, [False, False]))) == []


def test_panels_are_copied_and_reported(tmp_path, caplog):
    path = write(tmp_path, "e.json", json.dumps(DOCUMENTS["serper"]))
    assert json.loads(copied(path, [False, False])) == {"organic": [], "peopleAlsoAsk": PANEL}
    assert "without being judged: peopleAlsoAsk" in caplog.text


def test_fact_check_tools(tmp_path):
    review = {"title": "T", "url": "https://a.example/", "textualRating": "False"}
    claims = [
        {"text": "One", "claimReview": [review, review]},
        {"text": "Two", "claimReview": [review]},
    ]
    path = write(tmp_path, "e.json", json.dumps({"claims": claims}))
    assert [e.text for e in read(path)] == [
        f"Claim: {c} Rating: False" for c in ("One", "One", "Two")
    ]
    kept = json.loads(copied(path, [True, False, False]))
    assert kept == {"claims": [{"text": "One", "claimReview": [review]}]}


def test_an_item_with_a_list_of_its_own(tmp_path):
    path = write(tmp_path, "e.json", json.dumps({**A, "sitelinks": PANEL}))
    assert read(path) == EXPECTED[:1]


@pytest.mark.parametrize("name", ["e.jsonl", "e.json", "e"])
def test_json_lines(tmp_path, name):
    second = json.dumps(B, separators=(" , ", " : ")) + "\r\n"
    path = write(tmp_path, name, f"\ufeff{json.dumps(A)}\n\n{second}")
    assert read(path) == EXPECTED
    assert copied(path, [False, True]).decode() == "\ufeff" + second


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"title": "a"}\n\n{"title": \n', r"e\.json, line 3: not valid JSON"),
        ('{"title": "a\n{"title": "b"}\n', r"e\.json, line 1: not valid JSON"),
        ('[\n{"title": "a"},\n{"title" "b"}]', r"e\.json, line 3: not valid JSON"),
        ('{"title": "a"}\n7\n', "line 2: expected an object"),
        ('[{"title": {"rendered": "a"}}]', r"\[0\]: title must be text"),
        ('{"rows": [{"foo": "a", "bar": "b"}]}', r"'foo', 'bar'.*--column"),
        ("[" * 100_000, r"e\.json"),
    ],
    ids=range(7),
)
def test_errors(tmp_path, content, message):
    with pytest.raises(EvverError, match=message):
        read(write(tmp_path, "e.json", content))


def test_nested_and_missing_keys(tmp_path):
    path = write(tmp_path, "e.json", '[{"id": 1}, {"id": 2, "doc": {"head": "A"}}]')
    assert read(path, {"title": "doc.head"}) == [Evidence(id=1), Evidence(id=2, title="A")]


KEYS = st.sampled_from(
    [
        "title",
        "url",
        "name",
        "results",
        "items",
        "claims",
        "claimReview",
        "organic",
        "metadata",
        "kind",
        "x",
    ]
)
VALUES = st.recursive(
    st.none() | st.integers(0, 9) | st.sampled_from(["", "a", "é", "\ud800"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
)


@given(st.lists(VALUES, min_size=1, max_size=2))
def test_any_json_is_read_or_refused(tmp_path_factory, values):
    path = write(tmp_path_factory.getbasetemp(), "any.json", "\n".join(map(json.dumps, values)))
    try:
        items = read(path)
    except EvverError as error:
        assert "any.json" in str(error)
    else:
        assert copied(path, [True] * len(items)) == path.read_bytes()
        for line in copied(path, [False] * len(items)).splitlines():
            json.loads(line)


def test_real_responses(shared):
    found = {
        p.name.split("_")[0]: read(p)
        for p in (shared / "data/search_responses").glob("*.json")
        if "factcheck" not in p.name
    }
    counts = {
        "bing": 10,
        "brave": 10,
        "exa": 55,
        "google": 4,
        "searxng": 6,
        "serpapi": 8,
        "serper.json": 10,
        "tavily": 4,
    }
    assert {name: len(items) for name, items in found.items()} == counts
    assert all(e.url and (e.title or e.text) for items in found.values() for e in items)
