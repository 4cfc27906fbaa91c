import csv
import json
import shutil

import numpy as np
import pytest
from support import EXAMPLE_DATASET, HOAX, NEWS, mbfc, write

from evver import Verifier
from evver.model.config import BUNDLED
from evver.model.frozen import FrozenEncoder
from evver.training.corpus import load_corpus, load_rows
from evver.training.paper import embeddings, heads
from evver.training.paper.overlap import Seen
from evver.training.recipe import BEST

HEADER = (
    ",id,article_title,domain,date,topic,topic_grouped,article_url,MBFC_title,MBFC_bias_rating,"
    "MBFC_factual_reporting,MBFC_credibility_rating,MBFC_url,MBFC_domain_score,label_encoded,label,"
    "split,source_data_id,source_dataset"
)


def credule(folder, corpus, scores=None, title=None):
    path = folder / "CREDULE.csv"
    with path.open("w", newline="") as stream:
        writer = csv.DictWriter(stream, HEADER.split(","))
        writer.writeheader()
        for n, row in enumerate(load_rows(corpus / "train.csv")):
            cells = {"article_title": title or row.title, "label_encoded": row.label}
            cells["split"] = ["TEST", "VALIDATION", *["TRAIN"] * 4][n % 6]
            writer.writerow(cells | {"MBFC_domain_score": scores and scores[row.label]})
    return path


def test_a_file_of_titles_gives_a_model_that_check_uses(evver, tiny_corpus, tiny_encoder, tmp_path):
    encoder, model = shutil.copytree(tiny_encoder, tmp_path / "encoder"), tmp_path / "model"
    done = evver(
        "train",
        credule(tmp_path, tiny_corpus),
        "--encoder",
        encoder,
        "--input",
        "short",
        "-o",
        model,
    )
    assert done.status == 0, done.err
    shutil.rmtree(encoder)
    assert {path.suffix for path in model.iterdir()} == {".json", ".safetensors", ".md"}
    [figures] = evver("evaluate", tiny_corpus / "train.csv", "--model", model, "--json").objects
    assert figures["forms"]["title"]["accuracy"]["value"] > 0.9
    [result] = evver(
        "check", "--text", "doctored hoax claim false rating", "--model", model, "--json"
    ).objects
    assert result["label"] == "fact_checked"
    assert evver("check", "--text", "404 Not Found", "--model", model).status == 0
    (model / "heads.safetensors").write_text("damaged")
    assert "is damaged" in evver("check", "--text", NEWS, "--model", model).err


def test_the_domain_score_is_learnt_and_used(evver, tiny_corpus, tiny_encoder, tmp_path):
    path, model = credule(tmp_path, tiny_corpus, [4, 3, -1], "the same title"), tmp_path / "model"
    assert {row.score for row in load_corpus(path).train} == {1, 6 / 7, 2 / 7}
    evver("train", path, "--encoder", tiny_encoder, "--input", "short", "-o", model)
    ratings = write(tmp_path, "mbfc.json", mbfc(a="very-high", b="low"))
    items = [{"title": "the same title", "url": f"https://{site}.example/x"} for site in "ab"]
    first, second = Verifier(model, ratings).check_many(items)
    assert (first.label, second.label) == ("fact_checked", "unreliable")
    assert first.text_probabilities == second.text_probabilities
    assert Verifier(model, sources=False).check(items[0]).probabilities == first.text_probabilities


def test_embeddings_are_cached_and_resume(tiny_corpus, tiny_encoder, monkeypatch):
    rows, encoder = load_rows(tiny_corpus / "train.csv"), FrozenEncoder.pretrained(tiny_encoder, 16)
    monkeypatch.setattr(embeddings, "_SHARD_TOKENS", 16 * 50)
    calls, embed = [], encoder.embed

    def interrupted(texts, mixed):
        if texts is embeddings._PROBES:
            return embed(texts, mixed)
        calls.append(len(texts))
        if len(calls) == 3:
            raise KeyboardInterrupt
        return embed(texts, mixed)

    monkeypatch.setattr(encoder, "embed", interrupted)
    with pytest.raises(KeyboardInterrupt):
        embeddings.embed(encoder, rows, "short", "cpu")
    first = embeddings.embed(encoder, rows, "short", "cpu")
    assert np.array_equal(first, embeddings.embed(encoder, rows, "short", "cpu"))
    assert sum(calls[3:]) <= len(rows) - 100
    encoder.network.embeddings.LayerNorm.bias.data += 1
    assert not np.array_equal(first, embeddings.embed(encoder, rows, "short", "cpu"))


def test_the_search_keeps_to_its_budget_and_resumes(tmp_path, monkeypatch):
    assert len(set(heads.grid())) == 14 * 4 * 3 * 3 * 3
    assert set(BEST.values()) < set(heads.grid())
    labels = np.arange(60) % 3
    data, record = (
        heads.Labelled(np.eye(3, dtype=np.float32)[labels], labels),
        tmp_path / "search.json",
    )
    monkeypatch.setattr(heads, "MOST_EPOCHS", 1)
    record.write_text("[0.2, 0.3]")
    best = heads.search(data, BEST["short"], 3, 0, "cpu", record)
    assert (json.loads(record.read_text()), best != BEST["short"]) == ([0.2, 0.3, 1.0], True)


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("headline;kind\nA;0\n", [], "no label. Columns found: headline, kind"),
        ("label\n0\n", [], "no title, text or URL column"),
        ("title,label\nA,0\nB,1\nC,maybe\n", [], "line 4: unknown label 'maybe'"),
        ("title,label,split\nA,0,train\nB,1,train\nC,2,test\n", [], "no rows labelled unreliable"),
        ("title,label,split\nA,0,train\nB,1,\nC,2,test\n", [], "'B' has the split ''"),
        ("title,label\n" + "A,0\nB,1\nC,2\n" * 9, ["--input", "long"], "needs an article's body"),
        ("title,label\n" + "A,0\nB,1\nC,2\n" * 9, ["--domain-score"], "no domain scores"),
        ("title,label\nA,0\n", ["--examples", "5"], "--examples does not apply"),
    ],
)
def test_a_bad_corpus_is_named_before_the_encoder_loads(evver, tmp_path, content, options, message):
    path = write(tmp_path, "a.csv", content)
    done = evver(
        "train",
        path,
        "--encoder",
        tmp_path / "none",
        "--input",
        "short",
        *options,
        "-o",
        tmp_path / "m",
    )
    assert (done.status, (tmp_path / "m").exists()) == (2, False)
    assert message in done.err


def test_adapting_learns_the_users_labels(evver, tmp_path, verifier):
    towns = [
        "Leeds",
        "Lyon",
        "Porto",
        "Turin",
        "Graz",
        "Ghent",
        "Malmo",
        "Basel",
        "Cork",
        "Bergen",
        "Split",
        "Brno",
    ]
    kinds = {
        "fact_checked": "{} United win the football cup final",
        "credible": NEWS + " in {}",
        "unreliable": HOAX + " {}",
    }
    lines = [f'"{text.format(town)}",{label}' for town in towns for label, text in kinds.items()]
    path = write(tmp_path, "rows.csv", "\n".join(["title,label", *lines]))
    done = evver("train", path, "--adapt", "-o", tmp_path / "model")
    assert done.status == 0, done.err
    new = [text.format("Oslo") for text in kinds.values()]
    assert verifier.check(new[0]).label != "fact_checked"
    assert [a.label for a in Verifier(tmp_path / "model").check_many(new)] == list(kinds)
    few = write(tmp_path, "few.csv", "\n".join(["title,label", *lines[:6]]))
    assert "needs 5 rows of each class" in evver("train", few, "--adapt", "-o", tmp_path / "b").err


def test_reproduce_writes_the_tables_and_resumes(evver, tiny_corpus, tiny_encoder, tmp_path):
    (tmp_path / "factify").mkdir()
    dataset = write(
        tmp_path / "factify", "val.csv", f"claim,document,Category\na,{NEWS},Support_Text\n"
    )
    ratings = write(tmp_path, "mbfc.json", mbfc(**{"site0-unre.example": "low"}))
    command = [
        "reproduce",
        tiny_corpus / "train.csv",
        "-o",
        tmp_path / "out",
        "--short",
        tiny_encoder,
    ]
    command += ["--ratings", ratings, "--audit", dataset, "--audit", EXAMPLE_DATASET]
    done = evver(*command)
    assert done.status == 0, done.err
    tables = json.loads((tmp_path / "out/tables.json").read_text())
    assert len(tables["table_2"]) == 13
    assert tables["table_2"][0]["text"]["unseen"]["value"] > 0.9
    rows = {row["name"]: row for row in tables["table_3"]}
    assert (rows["T5"]["paper"], "text" in rows["T5"]) == ([78.3, 88.6], False)
    assert (rows[tiny_encoder]["paper"], "unseen" in rows[tiny_encoder]["scored"]) == (None, True)
    assert (
        tables["table_3"][-1]["name"] == json.loads((BUNDLED / "config.json").read_text())["name"]
    )
    assert [row["paper"] and row["paper"]["items"] for row in tables["table_4"]] == [
        34_000,
        8_500,
        None,
    ]
    assert tables["table_4"][0]["shares"]["credible"]["share"] == 1
    again = evver(*command)
    assert (again.out, "working on" in again.err) == (
        (tmp_path / "out/tables.md").read_text(),
        False,
    )


def test_overlap_is_found_by_page_title_or_passage(tmp_path):
    body = " ".join(f"word{n}" for n in range(200))
    lines = ["title,text,url,label", *(f"{NEWS},{body},https://a.example/x,{n}" for n in range(3))]
    seen = Seen(load_rows(write(tmp_path, "a.csv", "\n".join(lines))))
    assert seen.holds("", "", "http://www.a.example/x/")
    assert seen.holds(NEWS.upper(), "")
    assert seen.holds("", body[301:600])
    assert not seen.holds(HOAX, " ".join(reversed(body.split())), "https://a.example/y")
