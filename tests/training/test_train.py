import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import HOAX, LEAK, NEWS, write

from evver import EvverError, Verifier
from evver.model.config import BUNDLED
from evver.model.inputs import InputEncoder
from evver.model.runtime import TextModel
from evver.training import fit, pipeline
from evver.training.export import add_ngrams, export
from evver.training.network import pad
from evver.training.ngrams import BUCKETS, NGrams
from evver.training.recipe import Recipe


def test_training_learns_resumes_and_is_seeded(tiny_corpus, tiny_encoder, tmp_path, monkeypatch):
    recipe = Recipe(encoder=tiny_encoder, examples=1200, learning_rate=3e-3, max_tokens=48)
    monkeypatch.setattr(fit, "ROUND_EXAMPLES", 400)
    monkeypatch.setattr(fit, "BATCH_TOKENS", 128)
    monkeypatch.setattr(pipeline, "QUANTISATION_SAMPLES", 40)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    figures = pipeline.train(tiny_corpus, whole, recipe, "cpu")
    assert figures.forms["title"].measures["accuracy"].value > 0.9
    assert Verifier(whole).check("doctored hoax claim false").label == "fact_checked"

    started, one_round = [], fit.Trainer._round

    def interrupted(self, number, rounds):
        started.append(number)
        if started == [0, 1]:
            raise KeyboardInterrupt
        return one_round(self, number, rounds)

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


def test_the_export_computes_what_the_network_does(tiny_encoder, tmp_path):
    network, tokenizer = pipeline._pretrained(Recipe(encoder=tiny_encoder))
    torch.manual_seed(0)
    for layer in network.modules():
        if isinstance(layer, torch.nn.Linear):
            torch.nn.init.normal_(layer.weight, std=layer.in_features**-0.5)
    rng, words = random.Random(0), f"{LEAK} {NEWS} {HOAX}".split()
    pairs = [("", " ".join(rng.choices(words, k=rng.randint(1, 20)))) for _ in range(60)]
    ids = InputEncoder(tokenizer).encode(pairs, 256)
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    export(network, ids, 256, folder / "model.onnx")
    tokenizer.save(str(folder / "tokenizer.json"))
    expected = network(*pad(ids, torch.device("cpu"))).detach().numpy()
    error = np.abs(TextModel(folder).logits(pairs)[0] - expected).mean()
    assert error < 0.15 * expected.std(axis=0).mean()

    before, random_values = TextModel(folder).logits(pairs)[0], np.random.default_rng(0)
    ngrams = NGrams(
        random_values.uniform(0, 9, BUCKETS), random_values.normal(size=(BUCKETS, 3)), 0.4
    )
    add_ngrams(folder / "model.onnx", ngrams)
    assert TextModel(folder).logits(pairs)[0] - before == pytest.approx(
        ngrams.logits(ids)[0], abs=0.01
    )


def test_train_and_evaluate_commands(evver, tiny_corpus, tiny_encoder, tmp_path):
    model = tmp_path / "model"
    run = evver("train", tiny_corpus, "-o", model, "--encoder", tiny_encoder, "--examples", 60)
    assert run.status == 0, run.err
    assert "Leaks caught" in (model / "card.md").read_text()
    [figures] = evver("evaluate", tiny_corpus / "train.csv", "--model", model, "--json").objects
    assert [form["rows"] for form in figures["forms"].values()] == [180, 60, 60]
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
