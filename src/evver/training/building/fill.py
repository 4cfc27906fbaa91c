"""Fills in the article bodies of a table, such as the official CREDULE.csv."""

import csv
import io
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from evver.errors import EvverError
from evver.readers.base import ReadOptions
from evver.readers.detect import open_reader
from evver.support.output import same_file, user_output
from evver.training.building.crawler import Crawler


def fill_bodies(path: Path, output: Path, crawler: Crawler, options: ReadOptions) -> str:
    """Write every row and column again, with a `text` column. Returns what happened, in words."""
    if same_file(path, output):
        raise EvverError(f"{output} is the input; write to another file")
    if not output.name.lower().endswith((".csv", ".csv.gz", ".parquet")):
        raise EvverError(f"{output}: name a file that ends in .csv or .parquet")
    with open_reader(path, options) as reader:
        records = list(reader.records())
    # A `domain` column is a URL to the other commands, but its page is not the article.
    urls = [
        r.evidence.url if "://" in (r.evidence.url or "") and not r.evidence.text else None
        for r in records
    ]
    if not any(urls):
        raise EvverError(f"{path} has no row with a URL and without a text")
    with user_output(output) as out:
        bodies = crawler.bodies(filter(None, urls))
        [column, *_] = options.fields.match(records[0].row).get("text", ["text"])
        rows = [
            {**record.row, column: bodies.get(url or "") or record.row.get(column)}
            for record, url in zip(records, urls, strict=True)
        ]
        names = list(dict.fromkeys(key for row in rows for key in row))
        if output.suffix.lower() == ".parquet":
            cells = {n: [None if r.get(n) is None else str(r[n]) for r in rows] for n in names}
            pq.write_table(pa.table(cells), out)
        else:
            text = io.TextIOWrapper(out, "utf-8", "replace", newline="")
            writer = csv.DictWriter(text, names)
            writer.writeheader()
            writer.writerows(rows)
            text.detach()
    filled = sum(url in bodies for url in urls)
    return f"{filled:,} of {len(rows):,} rows got a body. {describe(crawler)}".strip()


def describe(crawler: Crawler) -> str:
    causes = ", ".join(f"{cause} ({count:,})" for cause, count in crawler.failures.most_common())
    return f"Pages not fetched: {causes}." if causes else ""
