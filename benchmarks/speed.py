"""evver beside the shapes of the paper's models, in one run, on the same threads and texts.

python benchmarks/speed.py CORPUS/validation.parquet
"""

import argparse
import random
import statistics
from collections.abc import Callable
from pathlib import Path

import torch
from timing import cold_start, seconds
from tokenizers import Tokenizer
from transformers import DebertaConfig, DebertaModel, LongformerConfig, LongformerModel, logging

from evver import Evidence, Verifier
from evver.training.corpus import load_rows

REPEATS = 3
# DeBERTa-base and Longformer-base both split text as RoBERTa does. This downloads its tokenizer.
PAPER_TOKENIZER = "FacebookAI/roberta-base"


def paper_model(model: torch.nn.Module, texts: list[str], batch: int) -> Callable[[], None]:
    """Random weights will do for timing. The texts are tokenised before the clock starts."""
    tokenizer = Tokenizer.from_pretrained(PAPER_TOKENIZER)
    tokenizer.enable_truncation(4096)
    texts = sorted(texts, key=lambda text: len(tokenizer.encode(text)))
    tokenizer.enable_padding()
    batches = [tokenizer.encode_batch(texts[i : i + batch]) for i in range(0, len(texts), batch)]
    tensors = [
        (torch.tensor([e.ids for e in b]), torch.tensor([e.attention_mask for e in b]))
        for b in batches
    ]
    model.eval()

    def run() -> None:
        with torch.inference_mode():
            for ids, mask in tensors:
                model(input_ids=ids, attention_mask=mask)

    return run


def compare(
    name: str, verifier: Verifier, items: list[Evidence], paper: Callable[[], None]
) -> None:
    # The two take turns, so that a slow spell of the machine falls on both.
    ours, theirs = [], []
    for _ in range(REPEATS):
        ours += [seconds(lambda: list(verifier.check_many(items))) for _ in range(5)]
        theirs.append(seconds(paper))
    rate, paper_rate = (len(items) / statistics.median(times) for times in (ours, theirs))
    print(f"{name}: {rate:,.0f} a second against {paper_rate:.2f}: {rate / paper_rate:.0f} times")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--threads", type=int, default=2)
    arguments = parser.parse_args()
    logging.set_verbosity_error()
    torch.set_num_threads(arguments.threads)
    rows = load_rows(arguments.file)
    random.Random(0).shuffle(rows)
    verifier = Verifier(ratings=[], threads=arguments.threads)

    titles = [row.title for row in rows if row.title][:512]
    shape = DebertaConfig(
        relative_attention=True, pos_att_type=["c2p", "p2c"], position_biased_input=False
    )
    paper = paper_model(DebertaModel(shape), titles, 32)
    compare("titles", verifier, [Evidence(title=title) for title in titles], paper)

    articles = [Evidence(r.title, r.text) for r in rows if r.form == "article"][:10]
    long_shape = LongformerConfig(max_position_embeddings=4098, vocab_size=50265)
    paper = paper_model(LongformerModel(long_shape), [f"{a.title} {a.text}" for a in articles], 1)
    compare("articles", verifier, articles, paper)

    snippets = [Evidence(r.title, r.text) for r in rows if r.form == "snippet"][:2000]
    times = [
        seconds(lambda i=i: verifier.filter(snippets[i : i + 10])) * 1000
        for i in range(0, len(snippets), 10)
    ]
    p99 = statistics.quantiles(times, n=100)[98]
    print(f"ten snippets: median {statistics.median(times):.0f} ms, p99 {p99:.0f} ms")
    print(f"cold start: {cold_start([])[0]:.2f} s")


if __name__ == "__main__":
    main()
