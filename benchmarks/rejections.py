"""What the default policy rejects, with and without sources and ratings.

python benchmarks/rejections.py FILE RATINGS

A file without labels is grouped by its sites' ratings instead, from a sample of 6,000.
"""

import random
import sys
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np

from evver import Evidence, Verifier
from evver.labels import LABELS
from evver.readers.detect import open_reader
from evver.support.markdown import markdown_table
from evver.training.corpus import load_rows
from evver.training.evaluation import rejection_rates
from evver.training.metrics import calibration_error


def labelled(path: Path, ratings: str) -> None:
    rows = load_rows(path)
    items = [Evidence(row.title, row.text, row.url) for row in rows]
    table = [["Rejected, % (95% interval)", *LABELS, "Calibration error"]]
    for name, tables in (("URLs, no ratings", []), ("URLs and ratings", [ratings])):
        results = list(Verifier(ratings=tables).check_many(items))
        rates = rejection_rates(rows, (not a.keep for a in results))
        judged = [(r.label, a.probabilities) for r, a in zip(rows, results, strict=True) if a.label]
        labels, values = (
            np.array([x for x, _ in judged]),
            np.array([list(p.values()) for _, p in judged]),
        )
        table.append(
            [name, *map(str, rates.values()), f"{100 * calibration_error(labels, values):.1f}"]
        )
    print(markdown_table(table))
    flags = Counter(flag for a in results for flag in a.flags)
    print(", ".join(f"{flag} {n / len(rows):.2%}" for flag, n in flags.items()))


def side_of(score: float | None) -> str:
    return "unrated" if score is None else ("low", "mixed", "high")[(score >= 0.4) + (score > 0.6)]


def unlabelled(items: list[Evidence], ratings: str) -> None:
    groups = defaultdict(list)
    for a in Verifier(ratings=ratings).check_many(
        random.Random(0).sample(items, min(6000, len(items)))
    ):
        groups[side_of(a.source and a.source.score)].append(a)
    table = [["Site", "Items", "Rejected as leaked, %", "as unreliable, %", "Uncertain, %"]]
    for side, results in groups.items():
        counts = [sum(a.label == x and not a.keep for a in results) for x in LABELS[::2]]
        counts.append(sum("uncertain" in a.flags for a in results))
        table.append(
            [side, f"{len(results):,}", *(f"{100 * n / len(results):.1f}" for n in counts)]
        )
    print(markdown_table(table))


def main(file: str, ratings: str) -> None:
    with open_reader(file) as reader:
        if "label" in next(reader.records()).row:
            labelled(Path(file), ratings)
        else:
            unlabelled([record.evidence for record in reader.records()], ratings)


if __name__ == "__main__":
    main(*sys.argv[1:])
