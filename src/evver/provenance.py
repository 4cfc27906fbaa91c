"""Names and hashes of the model and the ratings on which a result depends."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from evver import __version__
from evver.assessor import Assessor
from evver.sources.directory import DIRECTORY


def versions(assessor: Assessor) -> dict[str, Any]:
    model, sources = assessor.model, assessor.sources
    return {
        "evver": {"version": __version__, "fact_checkers": digest_of_files([DIRECTORY])},
        "model": {"name": model.config.name, "sha256": digest_of_files(model.files)},
        "ratings": [
            {"name": str(table), "sha256": digest([table.kind, table.entries, table.aliases])}
            for table in (sources.tables if sources else [])
        ],
    }


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def digest_of_files(paths: Sequence[Path]) -> str:
    """For one file, its own SHA-256."""
    digests = []
    for path in paths:
        with path.open("rb") as stream:
            digests.append((path.name, hashlib.file_digest(stream, "sha256").hexdigest()))
    return digests[0][1] if len(digests) == 1 else digest(digests)
