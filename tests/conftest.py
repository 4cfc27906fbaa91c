import csv
import json
import os
import random
import shutil
from dataclasses import dataclass

import pytest
from hypothesis import settings
from support import ROOT, SHARED

from evver import Verifier
from evver.cli.main import main
from evver.model.config import BUNDLED

# The developer's own ratings must not reach the tests.
os.environ["EVVER_DATA_DIR"] = str(ROOT / "tests" / "no-data")
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
os.environ["LANGSMITH_TRACING"] = "false"

settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("EVVER_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))


@pytest.fixture(scope="session")
def verifier():
    return Verifier()


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference data is not beside the checkout")
    return SHARED


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        if os.environ.get("CI"):
            pytest.fail("Chromium is not installed")
        pytest.skip("Chromium is not installed")
    # Only loopback resolves, so neither Chromium nor a page can call out.
    flags = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    ]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=chromium, args=flags, chromium_sandbox=os.geteuid() != 0
        )


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def evver(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run


WORDS = {
    "fact_checked": "false hoax claim doctored misleading rating",
    "credible": "council budget study court ministry season",
    "unreliable": "shocking elites exposed secret globalist awake",
}


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    import transformers

    folder = tmp_path_factory.mktemp("encoder")
    transformers.set_seed(0)
    sizes = {"hidden_size": 32, "intermediate_size": 64, "num_attention_heads": 2}
    transformers.BertModel(transformers.BertConfig(num_hidden_layers=2, **sizes)).save_pretrained(
        folder
    )
    transformers.PreTrainedTokenizerFast(
        tokenizer_file=str(BUNDLED / "tokenizer.json")
    ).save_pretrained(folder)
    return str(folder)


@pytest.fixture(scope="session")
def tiny_corpus(tmp_path_factory):
    folder, rng = tmp_path_factory.mktemp("corpus"), random.Random(0)
    with (folder / "train.csv").open("w", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["title", "text", "url", "label"])
        for label, words in WORDS.items():
            for number in range(60):
                title, text = (
                    " ".join(rng.choices(words.split(), k=k)) for k in (5, [0, 15, 90][number % 3])
                )
                writer.writerow(
                    [title, text, f"https://site{number % 5}-{label[:4]}.example/", label]
                )
    return folder
