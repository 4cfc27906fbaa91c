import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import HOAX, LEAK, NEWS, write

from evver import EvverError, Verifier
from evver.model.config import UNCALIBRATED, softmax
from evver.model.inputs import InputEncoder
from evver.model.runtime import TextModel
from evver.training import fit, pipeline, teaching
from evver.training.calibration import HeldOut
from evver.training.cascade import choose_bars, exit_taken
from evver.training.export import Cascade, export, input_ranges
from evver.training.network import Network, pad
from evver.training.ngrams import BUCKETS, NGrams
from evver.training.pretrained import pretrained
from evver.training.recipe import Recipe


def test_training_learns_resumes_and_is_seeded(tiny_corpus, tiny_encoder, tmp_path, monkeypatch):
    recipe = Recipe(tiny_encoder, examples=1200, learning_rate=3e-3, max_tokens=48)
    recipe = replace(recipe, teacher=tiny_encoder, teacher_examples=200)
    tiny_corpus = shutil.copytree(tiny_corpus, tmp_path / "corpus")
    write(tiny_corpus, "unlabelled.csv", f"title,text\n{NEWS},{NEWS}\n")
    monkeypatch.setattr(teaching, "ROUND_EXAMPLES", 400)
    monkeypatch.setattr(teaching, "QUANTISATION_SAMPLES", 40)
    monkeypatch.setattr(pipeline, "BATCH_TOKENS", 128)
    whole, broken = tmp_path / "whole", tmp_path / "broken"
    figures = pipeline.train(tiny_corpus, whole, recipe, "cpu")
    assert figures.forms["title"].measures["accuracy"].value > 0.9
    assert Verifier(whole).check("doctored hoax claim false").label == "fact_checked"

    started, one_round = [], fit.Trainer._round

    def interrupted(self, number, rounds):
        started.append(number)
        if started == [0, 0, 1]:  # the teacher has one round
            raise KeyboardInterrupt
        return one_round(self, number, rounds)

    monkeypatch.setattr(fit.Trainer, "_round", interrupted)
    with pytest.raises(KeyboardInterrupt):
        pipeline.train(tiny_corpus, broken, recipe, "cpu")
    with pytest.raises(EvverError, match="other settings"):
        pipeline.train(tiny_corpus, broken, replace(recipe, seed=1), "cpu")
    pipeline.train(tiny_corpus, broken, recipe, "cpu")
    assert started == [0, 0, 1, 1, 2]
    assert {p.name: p.read_bytes() for p in broken.iterdir()} == {
        p.name: p.read_bytes() for p in whole.iterdir()
    }
    with pytest.raises(EvverError, match="holds a model"):
        pipeline.train(tiny_corpus, whole, recipe, "cpu")


@pytest.fixture(scope="module")
def exported(tiny_encoder, tmp_path_factory):
    """Exports a random network with two early exits, and gives its logits for some texts."""
    encoder, tokenizer = pretrained(tiny_encoder)
    torch.manual_seed(0)
    network = Network(encoder, (0, 1)).eval()
    for layer in network.modules():
        if isinstance(layer, torch.nn.Linear):
            torch.nn.init.normal_(layer.weight, std=2 * layer.in_features**-0.5)
    rng, words = random.Random(0), f"{LEAK} {NEWS} {HOAX}".split()
    pairs = [("", " ".join(rng.choices(words, k=rng.randint(1, 9)))) for _ in range(60)]
    ids, folder = InputEncoder(tokenizer).encode(pairs, 256), tmp_path_factory.mktemp("export")
    teaching.stage(folder, tokenizer, 256, strip_site_names=False)
    ranges = input_ranges(network, ids)

    def logits(ngrams=None, sure=None):
        export(
            network,
            ranges,
            256,
            folder / "model.onnx",
            ngrams,
            sure and Cascade(UNCALIBRATED, sure),
        )
        return TextModel(folder).logits(pairs)[0]

    exact = [exit.detach().numpy() for exit in network(*pad(ids, torch.device("cpu")))]
    return logits, exact, ids


def test_the_export_computes_what_the_network_does(exported):
    logits, exact, ids = exported
    assert np.abs(logits() - exact[-1]).mean() < 0.15 * exact[-1].std(axis=0).mean()
    values = np.random.default_rng(0)
    ngrams = NGrams(values.uniform(0, 9, BUCKETS), values.normal(size=(BUCKETS, 3)), 0.4)
    assert logits(ngrams) - logits() == pytest.approx(ngrams.logits(ids)[0], abs=0.01)


def test_each_item_leaves_by_the_first_exit_that_is_sure(exported):
    logits, _, _ = exported
    ngrams = NGrams(np.ones(BUCKETS), np.random.default_rng(0).normal(size=(BUCKETS, 3)))
    exits = np.array([logits(ngrams, sure) for sure in ([0, 2], [2, 0], [2, 2])])
    shares = np.array(list(map(softmax, exits)))
    bars = np.median(shares.max(axis=2), axis=1)[:2].tolist()
    taken = exit_taken(shares, bars)
    assert set(taken) == {0, 1, 2}
    assert logits(ngrams, bars) == pytest.approx(exits[taken, np.arange(len(taken))], abs=1e-5)


def test_an_exit_is_used_only_as_far_as_it_agrees():
    labels = np.arange(300) % 3
    right = 4.0 * np.eye(3)[labels]
    unsure_and_wrong = np.where(np.arange(300)[:, None] < 150, right, np.roll(right, 1, axis=1) / 4)
    data = HeldOut(right, np.ones(300), labels, np.ones(300))
    assert choose_bars([unsure_and_wrong, right], [1, 3], data, UNCALIBRATED) == [0.6]
    assert choose_bars([np.roll(right, 1, axis=1), right], [1, 3], data, UNCALIBRATED) == [2.0]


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
