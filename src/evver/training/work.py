"""A training run's checkpoint folder, and the step that turns it into a model folder."""

import hashlib
import json
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evver.errors import EvverError
from evver.model.config import CONFIG
from evver.training.corpus import Row

STAGED = "model"


def fingerprint(settings: dict[str, Any], rows: Sequence[Row]) -> str:
    digest = hashlib.sha256(json.dumps(settings, sort_keys=True).encode())
    for row in rows:
        digest.update(ascii(row).encode())
    return digest.hexdigest()


def work_folder(folder: Path, settings: dict[str, Any], rows: Sequence[Row]) -> Path:
    """Where the checkpoint lives. It is resumed only with the same settings and rows."""
    run, work = fingerprint(settings, rows), folder / "checkpoint"
    stamp = work / "run.txt"
    if (folder / CONFIG).exists():
        raise EvverError(f"{folder} holds a model already; choose another folder")
    if stamp.exists() and stamp.read_text("utf-8") != run:
        raise EvverError(f"{work} is from other settings or data; remove it to start again")
    if not stamp.exists() and folder.is_dir() and any(folder.iterdir()):
        raise EvverError(f"{folder} is not empty; choose another folder")
    (work / STAGED).mkdir(parents=True, exist_ok=True)
    stamp.write_text(run, "utf-8")
    return work


def publish(work: Path, folder: Path) -> None:
    # The config goes last: without it, the folder does not load as a model.
    for path in sorted((work / STAGED).iterdir(), key=lambda path: path.name == CONFIG):
        path.replace(folder / path.name)
    shutil.rmtree(work)


def model_name(family: str, weights: Path) -> str:
    return f"{family}-{hashlib.sha256(weights.read_bytes()).hexdigest()[:8]}"
