"""A benchmark in Hugging Face `datasets`, as a stream, without its leaks."""

import csv
from pathlib import Path

from datasets import Dataset

from evver.integrations.datasets import filter_rows

with (Path(__file__).parent / "dataset.csv").open(encoding="utf-8", newline="") as file:
    stream = Dataset.from_list(list(csv.DictReader(file))).to_iterable_dataset()

for row in filter_rows(stream, policy="leaks-only"):
    print(row["title"])
