import csv
import json
import random
import re
import sqlite3
from collections import Counter
from contextlib import closing

import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import ROOT, write

from evver import EvverError
from evver.training.building.addresses import date_from_url, title_from_url
from evver.training.building.article import Article, Ledger
from evver.training.building.cleaning import read_articles
from evver.training.building.duplicates import without_duplicates
from evver.training.building.plan import load_plan
from evver.training.corpus import load_corpus

WORDS = re.findall(
    r"\w+",
    "council river market teacher window garden bridge winter museum engine harbour letter doctor "
    "island forest budget station village festival contract",
)


def table(path, rows, separator=","):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="") as stream:
        csv.writer(stream, delimiter=separator).writerows(rows)


def test_each_collection_gets_the_papers_selection_and_clean_up(tmp_path):
    data = tmp_path / "data"
    claim = [
        "pomt-1",
        "c",
        "false",
        "/ohio/statements/2017/aug/19/a-b/tax-bill-doubles-rates/",
        *["None"] * 9,
    ]
    old = [
        "snes-1",
        "c",
        "false",
        "https://a.example/x",
        *["None"] * 5,
        "An old story",
        "2 May 2011",
        "None",
        "[]",
    ]
    table(data / "multi_fc_publicdata/all.tsv", [claim, old], "\t")
    table(
        data / "PUBHEALTH/train.tsv",
        [
            ["claim_id", "claim", "date_published", "main_text", "sources", "label"],
            [
                1,
                "Garlic cures colds",
                "April 26, 2018",
                "It does not.",
                "https://a.example",
                "false",
            ],
            [2, "Clinic opens", "April 26, 2018", "A clinic opened.", "", "true"],
            [3, "Trial ends", "April 26, 2018", "LONDON (Reuters) - A trial ended.", "x", "true"],
        ],
        "\t",
    )
    link = "https://www.politifact.com/factchecks/2021/jun/11/a-b/politifact-checks-the-jobs-claim/"
    write(
        data,
        "politifact_factcheck_data.json",
        json.dumps({"factcheck_analysis_link": link, "factcheck_date": "6/13/2021"}),
    )
    url = "https://www.herald.example/2016/11/02/world/ferry-service-returns-to-island.html"
    table(
        data / "news_cleaned_2018_02_13.csv",
        [
            ["id", "domain", "type", "url", "content", "title"],
            [1, "herald.example", "reliable", url, "word " * 300_000, "Home"],
            [2, "", "fake", url, "", ""],
        ],
    )
    table(
        data / "nela-gt-2020/labels.csv",
        [["source", "label"], ["planet", 0], ["awake", 1], ["half", 2]],
    )
    with closing(sqlite3.connect(data / "nela-gt-2020/a.db")) as database, database:
        database.execute("CREATE TABLE newsdata (id, date, source, title, content, url)")
        for source in ("planet", "awake", "half"):
            row = [source, f"Rates rise again | {source.title()}", f"https://{source}.example/a"]
            database.execute(
                "INSERT INTO newsdata VALUES (1, '2020-01-05', ?, ?, 'One @ @ @ @ two', ?)", row
            )
    rows = [("bs", "english"), ("bias", "english"), ("bs", "german")]
    table(
        data / "fake.csv",
        [["uuid", "published", "title", "text", "language", "site_url", "type"]]
        + [
            [1, "2016-10-26T21:41:00.000+03:00", "They hide it", "", language, "x.example", kind]
            for kind, language in rows
        ],
    )
    write(data, "topics.parquet", "")
    ledger = Ledger()
    articles = read_articles(
        load_plan(write(tmp_path, "a.toml", (ROOT / "examples/credule.toml").read_text())), ledger
    )
    assert [(a.source, a.label, a.title, a.date, a.publisher) for a in articles] == [
        ("multifc", 0, "Tax bill doubles rates", "2017-08-19", "politifact.com"),
        ("pubhealth", 0, "Garlic cures colds", "2018-04-26", ""),
        ("politifact", 0, "Checks the jobs claim", "2021-06-13", "politifact.com"),
        ("fakenewscorpus", 1, "Ferry service returns to island", "2016-11-02", "herald.example"),
        ("nela-gt", 1, "Rates rise again", "2020-01-05", "planet.example"),
        ("nela-gt", 2, "Rates rise again", "2020-01-05", "awake.example"),
        ("grafn", 2, "They hide it", "2016-10-26", "x.example"),
    ]
    assert articles[4].text == "One two"
    assert (
        ledger.read.total()
        == len(articles) + sum(rows.total() for rows in ledger.dropped.values())
        == 14
    )


def test_exact_and_near_duplicates_go_and_a_body_stays():
    title, body = " ".join(WORDS[:12]), " ".join(random.Random(0).choices(WORDS, k=200))
    articles = [
        Article(0, title),
        Article(1, f"{title.upper()}!", body, "https://a.example/x"),
        Article(1, f"{title} again"),
        Article(1, "Another title", f"By a writer. {body}"),
        Article(1, "A third title", url="http://www.a.example/x/"),
        Article(2, " ".join(WORDS[6:])),
    ]
    assert without_duplicates(articles, Ledger()) == [articles[1], articles[5]]


@pytest.fixture
def plan(tmp_path):
    rng = random.Random(0)
    rows = [["Headline", "URL", "Date", "Label"]]
    for n in range(900):
        title = " ".join(
            [["football", "election"][n % 2], *rng.choices(WORDS, k=rng.choice([5, 9]))]
        )
        label = rng.choice([0, 1, 1, 2])
        rows.append(
            [
                title,
                f"https://site{label}{n % 9}.example/{n}",
                f"{rng.choice([2017, 2018])}-01-01",
                label,
            ]
        )
    table(tmp_path / "rows.csv", rows, ";")
    table(
        tmp_path / "topics.csv",
        [["title", "category"], *[["football", "SPORTS"], ["election", "POLITICS"]] * 10],
    )
    write(tmp_path, "ratings.csv", "site,rating\nsite20.example,low\n")
    text = 'topics = "topics.csv"\nratings = ["ratings.csv"]\n'
    text += '[[collection]]\nkind = "table"\npath = "rows.csv"\n'
    return write(tmp_path, "plan.toml", text)


def test_a_built_corpus_is_balanced_split_rated_and_loads(evver, plan, tmp_path):
    done = evver("corpus", "build", plan, "-o", tmp_path / "a")
    assert done.status == 0, done.err
    rows = [
        r for path in (tmp_path / "a").glob("*.parquet") for r in pq.read_table(path).to_pylist()
    ]
    cells = Counter(
        (r["date"], r["topic_group"], len(r["title"].split()), r["label"]) for r in rows
    )
    assert len(cells) == 24
    assert all(count == cells[(*cell[:3], "credible")] for cell, count in cells.items())
    assert {r["score"] for r in rows if r["publisher"] == "site20.example"} == {2 / 7}
    for corpus in (load_corpus(tmp_path / "a"), load_corpus(tmp_path / "a/CREDULE.csv")):
        assert len(corpus.test) == len(corpus.validation) == pytest.approx(len(rows) / 10, abs=2)
    assert "to balance the classes" in (tmp_path / "a/card.md").read_text()
    assert (tmp_path / "a/years.png").read_bytes().startswith(b"\x89PNG")
    evver("corpus", "build", plan, "-o", tmp_path / "b")
    assert (tmp_path / "a/CREDULE.csv").read_bytes() == (tmp_path / "b/CREDULE.csv").read_bytes()


def test_a_split_by_publisher_shares_none(evver, plan, tmp_path):
    plan.write_text(f'split = "publisher"\n{plan.read_text()}limit = 500\n')
    evver("corpus", "build", plan, "-o", tmp_path / "a")
    publishers = [
        {row.publisher for row in rows} for _, rows in load_corpus(tmp_path / "a").splits()
    ]
    assert sum(map(len, publishers)) == len(set().union(*publishers)) == 27
    assert "| over the collection's limit" in (tmp_path / "a/card.md").read_text()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("topics =", "topic =", "unknown key 'topic'"),
        ('"table"', '"nela"', "unknown kind 'nela'"),
        ('"table"', '"grafn"', "no column 'title'"),
        ('"rows.csv"', '"row.csv"', "row.csv: no such file"),
        ('"rows.csv"', '"rows.csv"\nlabel = "good"', "unknown label 'good'"),
        (
            '"rows.csv"',
            '"rows.csv"\nlabel = "credible"',
            "no rows labelled fact_checked or unreliable",
        ),
        ("topics =", 'years = "2017"\ntopics =', "years in the file must be of type list"),
        ("topics =", "years = [1990, 1991]\ntopics =", "outside the years: 900"),
        ("[[collection]]", "[[collection]", "not valid TOML"),
    ],
)
def test_a_bad_plan_is_named(evver, plan, tmp_path, old, new, message):
    plan.write_text(plan.read_text().replace(old, new))
    done = evver("corpus", "build", plan, "-o", tmp_path / "a")
    assert (done.status, (tmp_path / "a").exists()) == (2, False)
    assert message in done.err


@given(st.text("abc019-_/.%?", max_size=40))
def test_any_path_gives_words_or_nothing(path):
    url = f"https://a.example/{path}"
    assert title_from_url(url) == "" or len(title_from_url(url).split()) >= 3
    assert len(date_from_url(url)) in (0, 7, 10)


@given(
    st.sampled_from(["years", "balance", "seed", "fetching", "ratings"]),
    st.sampled_from(["1", "[1]", "true", "{a = 1}", '["x"]']),
)
def test_any_value_in_a_plan_loads_or_is_named(tmp_path_factory, key, value):
    text = f'{key} = {value}\ntopics = "."\n[[collection]]\nkind = "table"\npath = "."\n'
    try:
        assert load_plan(write(tmp_path_factory.getbasetemp(), "a.toml", text)).seed == 1
    except EvverError as error:
        assert key in str(error) or "x: no such file" in str(error)
