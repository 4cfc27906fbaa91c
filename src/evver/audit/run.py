"""Runs an audit, or goes on with one that was stopped."""

import logging
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from evver.assessor import Assessor
from evver.audit import folder as files
from evver.audit.folder import CLAIMS, EVIDENCE, REPORT, SUMMARY, WORK, Json
from evver.audit.judge import judge_chunk
from evver.audit.report import write_report
from evver.audit.store import Store, open_store
from evver.audit.summary import summarise, tally
from evver.audit.tables import write_tables
from evver.errors import EvverError
from evver.policy import Policy
from evver.provenance import digest
from evver.readers.datasets.base import Entry
from evver.readers.datasets.dataset import Dataset
from evver.support.progress import counter

Engine = Callable[[Iterable[str], Assessor, Policy], Iterator[str]]
"""Judges chunks, in any order."""

log = logging.getLogger(__name__)


def locally(chunks: Iterable[str], assessor: Assessor, policy: Policy) -> Iterator[str]:
    return (judge_chunk(chunk, assessor, policy) for chunk in chunks)


def audit(
    dataset: Dataset, folder: Path, assessor: Assessor, policy: Policy, engine: Engine = locally
) -> Json:
    """Write the audit's files into `folder`, and return its summary."""
    made_from = files.provenance(dataset, assessor, policy)
    if finished := _finished(folder, made_from):
        log.info("%s is up to date", folder)
        return finished
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with open_store(folder / WORK) as store:
            for partial in folder.glob(".evver-*.partial"):
                if partial.is_file():  # left by a run that was killed
                    partial.unlink()
            try:
                _read(store, dataset, made_from)
            except EvverError:
                store.sql("ROLLBACK")
                if not store.made_from():  # bad input, and nothing to resume
                    _remove_store(folder)
                raise
            total, done = (store.one(f"SELECT count(*) FROM {t}") for t in ("items", "results"))
            with counter("judging", total, done) as advance:
                for results in engine(store.chunks(), assessor, policy):
                    advance(store.save(results))
            summary = _write(store, dataset, folder, made_from)
    except OSError as error:
        if error.filename and not Path(error.filename).is_relative_to(folder):
            raise
        raise EvverError(
            f"can't write to {folder}: {error.strerror or error}. If the disk is full, free some "
            "space and run the same command: it goes on from here"
        ) from error
    _remove_store(folder)
    if assessor.sources and summary["sites"]:
        assessor.sources.mention_missing_ratings()
    return summary


def clean(dataset: Dataset, folder: Path, out: Path) -> None:
    """Write the dataset without the evidence that its audit rejected."""
    keep = (row["keep"] for row in files.read_rows(folder / EVIDENCE, ["keep"]))
    dataset.copy(keep, out)


def _finished(folder: Path, made_from: Json) -> Json | None:
    """The summary, if the folder holds this very audit."""
    if folder.exists() and not folder.is_dir():
        raise EvverError(f"{folder} is a file; name a folder for the audit")
    if not (folder / SUMMARY).exists():
        taken = [name for name in (EVIDENCE, CLAIMS, REPORT) if (folder / name).exists()]
        if taken and not (folder / WORK).exists() and _stamp(folder / EVIDENCE) is None:
            raise EvverError(
                f"{folder / taken[0]} exists and is not an audit's; name another folder"
            )
        return None
    summary = files.load_summary(folder)
    if changed := files.changes(summary["made_from"], made_from):
        log.warning("The %s changed since the audit in %s; making it again", changed, folder)
        return None
    whole = all(_stamp(folder / name) for name in (EVIDENCE, CLAIMS)) and (folder / REPORT).exists()
    if not whole:
        return None
    if (folder / WORK).exists():
        with open_store(folder / WORK):  # refuses if another audit is at work
            _remove_store(folder)
    return summary


def _stamp(path: Path) -> bytes | None:
    with suppress(pa.ArrowException, OSError):
        stamp: bytes | None = (pq.read_schema(path).metadata or {}).get(b"evver")
        return stamp
    return None


def _read(store: Store, dataset: Dataset, made_from: Json) -> None:
    stored = store.made_from()
    if stored == made_from:
        log.info("Resuming: %d items are judged", store.one("SELECT count(*) FROM results"))
        return
    if stored:
        changed = files.changes(stored, made_from)
        log.warning("The %s changed since the audit was stopped; starting again", changed)

    def entries() -> Iterator[Entry]:
        found = False
        with counter("reading") as advance:
            for entry in dataset.entries():
                advance(entry.evidence is not None)
                found |= entry.evidence is not None
                yield entry
        if not found:
            raise EvverError(f"{dataset.path.name}, read as {dataset.format.name}, has no evidence")

    store.fill(entries(), made_from)


def _write(store: Store, dataset: Dataset, folder: Path, made_from: Json) -> Json:
    kind = dataset.format
    if files.inputs(dataset) != made_from["input"]:
        raise EvverError("the input changed during the audit; run the command again")
    stamp = {
        "format_version": files.FORMAT_VERSION,
        "id": digest(made_from)[:12],
        "made_from": made_from,
    }
    about = {"path": dataset.path.name, "name": kind.name, "title": kind.title, "note": kind.note}
    tally(store)
    summary = {"format_version": files.FORMAT_VERSION, "dataset": about} | summarise(store) | stamp
    # The summary goes first and comes back last: it marks the other files as whole.
    (folder / SUMMARY).unlink(missing_ok=True)
    write_tables(store, folder, stamp)
    write_report(folder, summary)
    files.write_json(folder / SUMMARY, summary)
    return summary


def _remove_store(folder: Path) -> None:
    for name in (WORK, f"{WORK}-journal"):
        (folder / name).unlink(missing_ok=True)
