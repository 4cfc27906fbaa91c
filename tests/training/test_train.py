import shutil
from dataclasses import replace

import pytest
from support import NEWS, write

from evver import EvverError, Verifier
from evver.model.config import BUNDLED, ModelConfig
from evver.training.recipe import Recipe
from evver.training.tuning import fit, lessons, pipeline


def test_training_learns_resumes_and_is_seeded(tiny_corpus, tiny_encoder, tmp_path, monkeypatch):
    recipe = Recipe(tiny_encoder, examples=1800, learning_rate=3e-3, max_tokens=48)
    tiny_corpus = shutil.copytree(tiny_corpus, tmp_path / "corpus")
    write(tiny_corpus, "unlabelled.csv", f"title,text\n{NEWS},{NEWS}\n")
    monkeypatch.setattr(lessons, "ROUND_EXAMPLES", 600)
    monkeypatch.setattr(pipeline, "QUANTISATION_SAMPLES", 40)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    figures = pipeline.train(tiny_corpus, whole, recipe, "cpu")
    assert figures.forms["title"].measures["accuracy"].value > 0.9
    assert Verifier(whole).check("doctored hoax claim false").label == "fact_checked"

    started, one_round = [], fit.Trainer._round

    def interrupted(self, batches, number, rounds):
        started.append(number)
        if started == [0, 1]:
            raise KeyboardInterrupt
        return one_round(self, batches, number, rounds)

    monkeypatch.setattr(fit.Trainer, "_round", interrupted)
    with pytest.raises(KeyboardInterrupt):
        pipeline.train(tiny_corpus, broken, recipe, "cpu")
    with pytest.raises(EvverError, match="other settings"):
        pipeline.train(tiny_corpus, broken, replace(recipe, seed=1), "cpu")
    pipeline.train(tiny_corpus, broken, recipe, "cpu")
    assert started == [0, 1, 1, 2]
    assert {p.name: p.read_bytes() for p in broken.iterdir()} == {
        p.name: p.read_bytes() for p in whole.iterdir()
    }
    with pytest.raises(EvverError, match="holds a model"):
        pipeline.train(tiny_corpus, whole, recipe, "cpu")

    further = pipeline.train(
        tiny_corpus, tmp_path / "on", replace(recipe, examples=1), "cpu", whole
    )
    assert further.forms["title"].measures["accuracy"].value > 0.9
    assert ModelConfig.load(tmp_path / "on").training["continues"] == ModelConfig.load(whole).name


def test_train_and_evaluate_commands(evver, tiny_corpus, tiny_encoder, tmp_path):
    model = tmp_path / "model"
    run = evver("train", tiny_corpus, "-o", model, "--encoder", tiny_encoder, "--examples", 60)
    assert run.status == 0, run.err
    other = ["-o", tmp_path / "other", "--encoder", tiny_encoder, "--model", BUNDLED]
    assert "made from another encoder" in evver("train", tiny_corpus, *other).err
    assert "Leaks caught" in (model / "card.md").read_text()
    [figures] = evver("evaluate", tiny_corpus / "train.csv", "--model", model, "--json").objects
    assert [form["rows"] for form in figures["forms"].values()] == [180, 60, 60, 60]
    assert [sum(row) for row in figures["forms"]["title"]["confusion"]] == [60] * 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("title\nA\n", "line 2: no label"),
        ("title,label\nA,true\n", "unknown label 'true'"),
        ("title,Label\nA,Fact-checked\nB,1\n", "no rows labelled unreliable"),
        ("title,label,publisher\nA,0,a\nB,1,b\nC,2,c\n", "at least two publishers"),
    ],
)
def test_a_bad_corpus_is_named_before_any_work(evver, tmp_path, content, message):
    write(tmp_path, "train.csv", content)
    run = evver("train", tmp_path, "-o", tmp_path / "model")
    assert run.status == 2
    assert message in run.err
    assert not (tmp_path / "model").exists()
