"""The paper's Table 4: what the text model alone finds in fact-checking datasets."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from evver.assessor import Assessor
from evver.audit.folder import EVIDENCE, Json, read_rows
from evver.audit.run import audit
from evver.audit.statistics import share
from evver.fields import plain_name
from evver.labels import LABELS
from evver.policy import Policy
from evver.readers.datasets.dataset import Dataset
from evver.training.paper.overlap import Seen
from evver.training.paper.published import TABLE_4


def datasets_in(folder: Path, only_the_papers: bool) -> list[Path]:
    found = sorted(path for path in folder.glob("[!.]*") if path.is_dir())
    return [p for p in found if not only_the_papers or any(_is(p, name) for name in TABLE_4)]


def _is(path: Path, name: str) -> bool:
    """Other datasets borrow these layouts, and must not stand beside the paper's figures."""
    wanted = plain_name(name).removesuffix("plus")
    names = (re.sub(r"(?:plus)?[12]?(?:main|master)?$", "", plain_name(p)) for p in path.parts)
    return wanted in names


def audit_rows(dataset: Dataset, folder: Path, assessor: Assessor, seen: Seen) -> Iterator[Json]:
    audit(dataset, folder, assessor, Policy.load("balanced"))
    # By the claim's label, then by claim.
    counts: dict[str, dict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for row in read_rows(folder / EVIDENCE):
        overlaps = seen.holds(*(row[key] or "" for key in ("title", "text", "url")))
        kind = "overlap" if overlaps else row["text_label"] or "unjudged"
        counts[(row["claim_label"] or "").lower()][row["claim_number"]][kind] += 1
    name = dataset.format.name
    published = TABLE_4.get(name) if _is(dataset.path, name) else None
    rows: Sequence[tuple[str, tuple[str, ...], Any]] = published or [("", (), None)]
    for claims, words, paper in rows:
        chosen = [
            tally
            for label, tallies in counts.items()
            if not words or any(word in label for word in words)
            for tally in tallies.values()
        ]
        hits = np.array([[tally[label] for label in LABELS] for tally in chosen]).reshape(-1, 3)
        yield {
            "dataset": dataset.path.name,
            "read_as": name,
            "claims": claims,
            "shares": {label: share(hits[:, n], hits.sum(1)) for n, label in enumerate(LABELS)},
            "left_out": {
                key: sum(tally[key] for tally in chosen) for key in ("overlap", "unjudged")
            },
            "paper": paper and dict(zip([*LABELS, "items"], paper, strict=True)),
        }
