import csv
import random

import pytest
import transformers

from evver.model.config import BUNDLED

WORDS = {
    "fact_checked": "false hoax claim doctored misleading rating",
    "credible": "council budget study court ministry season",
    "unreliable": "shocking elites exposed secret globalist awake",
}


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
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
