"""An audit's folder: its files, their format version, and what the audit was made from."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from evver.assessor import Assessor
from evver.errors import EvverError
from evver.policy import Policy
from evver.provenance import digest, digest_of_files, versions
from evver.readers.datasets.dataset import Dataset
from evver.support.output import whole_file

FORMAT_VERSION = 1
SUMMARY, EVIDENCE, CLAIMS, REPORT = (
    "summary.json",
    "evidence.parquet",
    "claims.parquet",
    "report.html",
)
REVIEW, CORRECTIONS, WORK = "review.json", "corrections.parquet", "unfinished.sqlite"
_LISTED_FILES = 30

Json = dict[str, Any]


def provenance(dataset: Dataset, assessor: Assessor, policy: Policy) -> Json:
    """Everything on which an audit's result depends."""
    options = asdict(dataset.options) | {"dataset": dataset.format.name}
    del options["claims"]  # it is among the inputs
    made_from = versions(assessor) | {
        "input": inputs(dataset),
        "options": options | {"sources": assessor.sources is not None},
        "policy": asdict(policy) | {"sha256": digest(asdict(policy))},
    }
    as_stored: Json = json.loads(json.dumps(made_from))
    return as_stored


def changes(old: Json, new: Json) -> str:
    names = {"evver": "version of evver"}
    return " and the ".join(names.get(key, key) for key in new if old.get(key) != new[key])


def inputs(dataset: Dataset) -> list[Json]:
    """A hash for each file, or one for a folder that has many."""
    names = {path: dataset.name_of(path) for path in dataset.files}
    groups: dict[str, list[Path]] = defaultdict(list)
    for path, name in names.items():
        groups[name.lstrip("./").partition("/")[0] if "/" in name else "."].append(path)
    listed: list[Json] = []
    for folder, paths in groups.items():
        hashes = [{"path": names[path], "sha256": digest_of_files([path])} for path in paths]
        whole = {"path": f"{folder}/", "files": len(paths), "sha256": digest(hashes)}
        listed += hashes if len(paths) <= _LISTED_FILES else [whole]
    return listed


def write_json(path: Path, value: Json) -> None:
    with whole_file(path) as out:
        out.write(json.dumps(value, indent=2).encode() + b"\n")


def load_summary(folder: Path) -> Json:
    if not (folder / SUMMARY).is_file():
        unfinished = "; run the audit again to finish it" * (folder / WORK).exists()
        raise EvverError(f"{folder} is not a finished audit: it has no {SUMMARY}{unfinished}")
    try:
        summary: Json = json.loads((folder / SUMMARY).read_bytes())
        version, _ = summary["format_version"], summary["made_from"]
    except (ValueError, KeyError, TypeError) as error:
        raise EvverError(f"{folder / SUMMARY} is damaged or not evver's: {error!r}") from error
    if version != FORMAT_VERSION:
        raise EvverError(
            f"{folder} has audit format version {version}, and this evver reads "
            f"version {FORMAT_VERSION}. Upgrade evver."
        )
    return summary


def read_rows(path: Path, columns: Sequence[str] | None = None) -> Iterator[Json]:
    for batch in _batches(path, columns):
        yield from batch.to_pylist()


def pick_rows(path: Path, numbers: Iterable[int]) -> Iterator[Json]:
    """The rows at these positions, in the file's order."""
    wanted, start = set(numbers), 0
    for batch in _batches(path, None):
        here = [i for i in range(len(batch)) if start + i in wanted]
        yield from batch.take(pa.array(here, pa.int64())).to_pylist()
        start += len(batch)


def _batches(path: Path, columns: Sequence[str] | None) -> Iterator[Any]:
    try:
        with path.open("rb") as stream:
            file = pq.ParquetFile(stream, pre_buffer=False)
            for group in range(file.num_row_groups):
                table = file.read_row_group(group, columns=columns, use_threads=False)
                yield from table.to_batches(1024)
    except pa.ArrowException as error:
        raise EvverError(f"{path} is damaged; run the audit again: {error}") from error
