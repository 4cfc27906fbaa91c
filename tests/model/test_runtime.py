import json
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import HOAX, LEAK, NEWS
from tokenizers import Tokenizer

from evver import EvverError
from evver.model.config import BUNDLED
from evver.model.cuda import PROVIDER, in_floats
from evver.model.inputs import InputEncoder, without_site_names
from evver.model.runtime import TextModel
from evver.model.tokens import Tokens
from evver.training.corpus import load_rows
from evver.training.evaluation import evaluate

TOKENIZER = Tokenizer.from_file(str(BUNDLED / "tokenizer.json"))
TOKENS = Tokens(TOKENIZER)


@pytest.fixture(scope="module")
def model():
    return TextModel()


def test_results_depend_on_neither_batch_nor_thread(model):
    rng, words = random.Random(0), f"{LEAK} {NEWS} {HOAX}".split()
    pairs = [("", " ".join(rng.choices(words, k=rng.choice([4, 5, 30, 400])))) for _ in range(80)]
    together = model.predict(pairs)
    with ThreadPoolExecutor(4) as pool:
        alone = np.concatenate(list(pool.map(lambda pair: model.predict([pair]), pairs)))
    assert np.array_equal(together, alone)
    assert np.array_equal(together, TextModel(threads=1).predict(pairs[::-1])[::-1])


def test_a_long_text_is_read_at_both_ends():
    text = "opening " + "filler " * 5000 + "[SEP] verdict"
    [ids] = InputEncoder(TOKENIZER).encode([("headline", text)], 64)
    tokens = [TOKENIZER.id_to_token(i) for i in ids]
    assert len(tokens) == 64
    assert tokens[:4] == ["[CLS]", "headline", "[SEP]", "opening"]
    assert tokens[-2:] == ["verdict", "[SEP]"]
    assert tokens.count("[SEP]") == 3


PARTS = st.sampled_from([" ", "\t", "Hoax", "unbelievabl", "##ing", "[SEP]", "É", "中", "x" * 99])


@given(st.lists(PARTS | st.text(max_size=3) | st.text(st.characters(max_codepoint=127))))
def test_the_quick_way_gives_the_tokenizers_own_ids(parts):
    text = "".join(parts)
    assert TOKENS.of([text]) == [TOKENIZER.encode(text, add_special_tokens=False).ids]


@pytest.mark.parametrize(
    ("title", "read"),
    [
        ("Rain is due on Friday - The Daily Planet", "Rain is due on Friday"),
        ("Rain is due on Friday | Weather | Bugle.com", "Rain is due on Friday"),
        ("Bugle | Rain is due on Friday", "Rain is due on Friday"),
        ("Rain is due on Friday - Fact check", None),
        ("Floods - what we know so far", None),
        ("Rain is due - and the council has sold all of its pumps", None),
    ],
)
def test_a_title_loses_a_sites_name_but_not_a_verdict_or_its_second_half(title, read):
    assert without_site_names(title) == (read or title)


def test_case_typography_and_an_opening_date_change_nothing(model):
    texts = ["It's a 'hoax'", "IT’S A ‘HOAX’", "Jun 2, 2021 ... It's a 'hoax'"]
    assert len(np.unique(model.predict([("", text) for text in texts]), axis=0)) == 1


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.json", json.dumps({"format_version": 99}), "version 99"),
        ("config.json", json.dumps({"format_version": 1}), "damaged"),
        ("config.json", "{", "damaged"),
        ("model.onnx", "x", "damaged"),
        ("tokenizer.json", None, "no tokenizer.json"),
    ],
)
def test_a_bad_model_folder(tmp_path, name, content, message):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    (folder / name).unlink()
    if content:
        (folder / name).write_text(content)
    with pytest.raises(EvverError, match=message):
        TextModel(folder)


def test_a_folder_of_format_version_1_loads(model, tmp_path):
    folder = shutil.copytree(BUNDLED, tmp_path / "model")
    config = json.loads((folder / "config.json").read_text())
    keys = ("name", "max_tokens", "calibration", "thresholds", "training")
    old = {"format_version": 1} | {key: config[key] for key in keys}
    (folder / "config.json").write_text(json.dumps(old))
    assert np.array_equal(TextModel(folder).predict([(LEAK, "")]), model.predict([(LEAK, "")]))


def test_the_graph_for_cuda_gives_the_same_logits(model):
    session = onnxruntime.InferenceSession(in_floats(BUNDLED / "model.onnx"))
    pairs = [(HOAX, NEWS)]
    [logits] = session.run(None, {"ids": np.array(model.inputs.encode(pairs, 256))})
    assert logits == pytest.approx(model.logits(pairs)[0], abs=0.15)


@pytest.mark.skipif(PROVIDER in onnxruntime.get_available_providers(), reason="CUDA is present")
def test_cuda_without_its_runtime_fails_clearly(evver):
    done = evver("check", "--text", NEWS, "--device", "cuda")
    assert (done.status, "needs onnxruntime-gpu" in done.err) == (2, True)


def test_accuracy_floor(model, shared):
    rows = load_rows(shared / "data/corpus/validation.parquet")
    figures = evaluate(model, random.Random(0).sample(rows, 2500))
    for form, (accuracy, leaks) in FLOORS.items():
        assert figures.forms[form].measures["accuracy"].value >= accuracy
        assert figures.forms[form].measures["leaks_caught"].value >= leaks
    assert figures.rejected["credible"].value <= 0.04


FLOORS = {"title": (0.70, 0.60), "snippet": (0.75, 0.72), "article": (0.80, 0.92)}
