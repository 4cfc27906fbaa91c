"""How the text model does on leaks with no title, and how far a title's form sways it.

python benchmarks/robustness.py CORPUS/train.parquet CORPUS/unseen.parquet LIAR-PLUS/test2.tsv
"""

import random
import sys
from collections import defaultdict
from pathlib import Path

from evver.labels import CREDIBLE, FACT_CHECKED
from evver.markup import plain_text
from evver.model.runtime import TextModel
from evver.readers.datasets.dataset import Dataset
from evver.training.corpus import load_rows, views
from evver.training.paper.overlap import Seen
from evver.training.tuning.masking import without_site_name

NAMES = ("CNN", "The Guardian", "Snopes.com", "Infowars", "The Springfield Gazette", "Yahoo News")


def main(train: str, labelled: str, liar_plus: str, folder: str | None = None) -> None:
    model, rows, rng = TextModel(folder), load_rows(Path(labelled)), random.Random(0)
    seen = Seen(load_rows(Path(train)))
    texts = (plain_text(e.evidence.text) for e in Dataset(Path(liar_plus)).entries() if e.evidence)
    for name, pairs in {
        "justifications": [("", text) for text in texts if text and not seen.holds("", text)],
        "credible passages": views([row for row in rows if row.label == CREDIBLE], "passage")[1],
    }.items():
        share = (model.predict(pairs).argmax(1) == FACT_CHECKED).mean()
        print(f"{name}: {share:.1%} of {len(pairs):,} labelled fact_checked")

    by_publisher = defaultdict(list)
    for row in views(rows, "title")[0]:
        by_publisher[row.publisher].append(row.title.replace(" – ", " - ").replace(" — ", " - "))
    titles = [title for own in by_publisher.values() for title in own]
    bare = [title for item in by_publisher.items() for title in without_site_name(*item)]
    before = dict(zip(titles, model.predict([(t, "") for t in titles]).argmax(1), strict=True))
    for name, changes in {
        "lower case": [(t, t.lower()) for t in titles],
        "a name added after": [(t, f"{t} {rng.choice('-|')} {rng.choice(NAMES)}") for t in titles],
        "a name and a colon before": [(t, f"{rng.choice(NAMES)}: {t}") for t in titles],
        "its own name removed": [(t, b) for t, b in zip(titles, bare, strict=True) if t != b],
    }.items():
        after = model.predict([(changed, "") for _, changed in changes]).argmax(1)
        share = (after != [before[title] for title, _ in changes]).mean()
        print(f"{name}: {share:.1%} of {len(changes):,} labels change")


if __name__ == "__main__":
    main(*sys.argv[1:])
