import copy
import random

import numpy as np
import pytest
import torch
from support import HOAX, LEAK, NEWS

from evver.labels import LABELS
from evver.model.config import UNCALIBRATED, ModelConfig, softmax
from evver.model.inputs import InputEncoder
from evver.model.runtime import TextModel
from evver.training.calibration import HeldOut
from evver.training.exporting.cascade import NEVER, Cascade, choose_cascade
from evver.training.exporting.export import export, input_ranges
from evver.training.exporting.restore import restore
from evver.training.tuning.exits import teach_exits
from evver.training.tuning.network import Network
from evver.training.tuning.ngrams import BUCKETS, NGrams
from evver.training.tuning.packing import pack
from evver.training.tuning.pretrained import pretrained


class Example:
    """A random network with two early exits, and some texts."""

    def __init__(self, encoder, folder):
        encoder, tokenizer = pretrained(encoder)
        torch.manual_seed(0)
        self.network, self.folder = Network(encoder, (0, 1)).eval(), folder
        for layer in self.network.modules():
            if isinstance(layer, torch.nn.Linear):
                torch.nn.init.normal_(layer.weight, std=2 * layer.in_features**-0.5)
        rng, words = random.Random(0), f"{LEAK} {NEWS} {HOAX}".split()
        self.pairs = [("", " ".join(rng.choices(words, k=rng.randint(1, 9)))) for _ in range(60)]
        self.ids = InputEncoder(tokenizer).encode(self.pairs, 256)
        self.ranges = input_ranges(self.network, self.ids)
        tokenizer.save(str(folder / "tokenizer.json"))
        ModelConfig("", 256, UNCALIBRATED, dict.fromkeys(LABELS, 1.0)).save(folder)

    def exported(self, ngrams=None, cascade=None):
        export(self.network, self.ranges, 256, self.folder / "model.onnx", ngrams, cascade)
        return TextModel(self.folder).logits(self.pairs)[0]


@pytest.fixture(scope="module")
def example(tiny_encoder, tmp_path_factory):
    return Example(tiny_encoder, tmp_path_factory.mktemp("export"))


def test_packed_inputs_are_read_as_the_library_reads_each_alone(example):
    batch, encoder = pack(example.ids, 32), example.network.encoder
    assert batch.tokens.shape[1] < len(example.ids) / 2
    with torch.no_grad():
        alone = [encoder(torch.tensor([ids])).last_hidden_state.mean(1) for ids in example.ids]
        gaps = example.network.pooled(batch)[-1] - torch.cat(alone)
    assert gaps.abs().mean() < 0.02  # some processors work in bf16


def test_the_export_computes_what_the_network_does(example):
    exact, plain = example.network.logits([pack(example.ids, 32)])[-1], example.exported()
    assert np.abs(plain - exact).mean() < 0.15 * exact.std(axis=0).mean()
    values = np.random.default_rng(0)
    ngrams = NGrams(values.uniform(0, 9, BUCKETS), values.normal(size=(BUCKETS, 3)), 0.4)
    added = example.exported(ngrams) - plain
    assert added == pytest.approx(ngrams.logits(example.ids)[0], abs=0.01)


def test_each_item_leaves_by_the_first_exit_that_is_sure(example):
    ngrams = NGrams(np.ones(BUCKETS), np.random.default_rng(0).normal(size=(BUCKETS, 3)))
    forced = (np.tile(leads, (3, 3, 1)).mT for leads in ([0, NEVER], [NEVER, 0], [NEVER, NEVER]))
    exits = np.array([example.exported(ngrams, Cascade(UNCALIBRATED, x)) for x in forced])
    cascade = Cascade(UNCALIBRATED, np.full((3, 2, 3), NEVER))
    cascade.leads[0] = [[0.7, 0.5, NEVER], [0.4, 0.6, 0.5]]
    taken = cascade.exit_taken(exits, np.ones(len(example.ids)))
    assert set(taken) == {0, 1, 2}
    expected = exits[taken, np.arange(len(taken))]
    assert example.exported(ngrams, cascade) == pytest.approx(expected, abs=1e-5)


def test_an_export_is_read_back(example, tiny_encoder):
    example.exported(cascade=Cascade(UNCALIBRATED, np.full((3, 2, 3), 0.5)))
    fresh, batches = Network(pretrained(tiny_encoder)[0]), [pack(example.ids, 32)]
    restore(fresh, example.folder)
    exact = example.network.logits(batches)[-1]
    assert np.abs(fresh.logits(batches)[-1] - exact).mean() < 0.15 * exact.std(axis=0).mean()


def test_teaching_brings_the_early_exits_nearer_to_the_last(example):
    network, batches = copy.deepcopy(example.network), [pack(example.ids, 32)]
    before = network.logits(batches)
    teach_exits(network, batches)
    after = network.logits(batches)
    assert np.array_equal(before[-1], after[-1])
    gaps = [np.abs(softmax(x[1]) - softmax(x[-1])).mean() for x in (before, after)]
    assert gaps[1] < 0.7 * gaps[0]


def test_an_exit_is_used_only_as_far_as_it_agrees():
    labels, ones = np.arange(300) % 3, np.ones(300)
    right = 4.0 * np.eye(3)[labels]
    wrong = np.roll(right, 1, axis=1)
    data = HeldOut(right, ones, labels, ones)
    unsure_when_wrong = np.concatenate([right[:150], wrong[150:] / 4])
    for early, taken in ((unsure_when_wrong, [0] * 150 + [1] * 150), (wrong, [1] * 300)):
        exits = np.array([early, right])
        cascade = choose_cascade(exits, [1, 3], data, UNCALIBRATED)
        assert cascade.exit_taken(exits, ones).tolist() == taken
        assert cascade.exit_taken(exits, 256 * ones).all()  # no row of that length was held out
