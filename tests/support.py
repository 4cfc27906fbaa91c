"""Texts and helpers that several test files use."""

import io
import itertools
import json
from pathlib import Path

import pyarrow.parquet as pq

from evver.fields import Fields
from evver.readers.base import ReadOptions
from evver.readers.detect import open_reader

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
EXAMPLE_DATASET = ROOT / "examples" / "dataset.csv"

LEAK = "Fact check: No, this viral photo does not show a shark on a flooded motorway"
NEWS = "Central bank holds interest rates steady as inflation slows"
HOAX = "BOMBSHELL: Globalist elites caught poisoning patriots, and the mainstream media is SILENT!"


def read(path, columns=None, **options):
    with open_reader(path, ReadOptions(Fields(columns), **options)) as reader:
        return [record.evidence for record in reader.records()]


def copied(path, keep):
    out = io.BytesIO()
    with open_reader(path) as reader:
        reader.copy(iter(keep), out)
    return out.getvalue()


def write(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def mbfc(date="2024-05-01", aliases=None, **sites):
    """MBFC's JSON. `good="high"` rates good.example; `a="mixed/low"` adds a credibility."""
    sources = []
    for name, rating in sites.items():
        level, _, credibility = rating.partition("/")
        source = {"domain": name if "." in name else f"{name}.example", "bias": "center"}
        source |= {"bias": level} if level == "satire" else {"reporting": level}
        sources.append(source | {"credibility": f"{credibility or 'medium'}-credibility"})
    return json.dumps({"date": f"{date}T00:00:00Z", "sources": sources, "aliases": aliases or {}})


def many_items(folder, count):
    """A dataset of short, distinct items."""
    rows = (
        {"claim": f"Claim {n // 4}", "label": "ab"[n // 4 % 2], "title": f"{title[:40]} {n}"}
        | {"url": f"https://site{n % 7}.example/{n}"}
        for n, title in zip(range(count), itertools.cycle([LEAK, NEWS, HOAX]))
    )
    return write(folder, "many.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def results_of(audit):
    summary = json.loads((audit / "summary.json").read_text())
    return summary, pq.read_table(audit / "evidence.parquet").to_pylist()
