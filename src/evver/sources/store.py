"""The tables that a user has installed: one JSON file each, in the data folder."""

import json
import os
import re
from collections import defaultdict
from pathlib import Path

from platformdirs import user_data_path

from evver.errors import EvverError
from evver.sources.scale import Rating
from evver.sources.table import KINDS, Table
from evver.support.output import whole_file

FORMAT_VERSION = 1


def folder() -> Path:
    return Path(os.environ.get("EVVER_DATA_DIR") or user_data_path("evver", False)) / "ratings"


def path_of(name: str) -> Path:
    return folder() / (re.sub(r"[^\w.-]+", "_", name.lower()) + ".json")


def installed() -> list[Table]:
    return [load(path) for path in sorted(folder().glob("*.json"))]


def load(path: Path) -> Table:
    try:
        data = json.loads(path.read_bytes())
        version = data["format_version"]
        if version == FORMAT_VERSION and data["kind"] in KINDS:
            entries: dict[str, Rating] = {}
            for group in data["ratings"]:
                entries |= dict.fromkeys(
                    group["sites"], Rating(group["level"], group["credibility"])
                )
            return Table(data["name"], data["kind"], data["date"], entries, data["aliases"])
    except (ValueError, KeyError, TypeError) as error:
        raise EvverError(f"{path} is damaged. Run: evver ratings remove {path.stem}") from error
    raise EvverError(
        f"{path} is from a later evver (ratings format version {version}). Upgrade evver."
    )


def save(table: Table) -> None:
    # Grouped by rating, which loads several times faster than an object for each site.
    groups: dict[Rating, list[str]] = defaultdict(list)
    for site, rating in table.entries.items():
        groups[rating].append(site)
    data = {
        "format_version": FORMAT_VERSION,
        "name": table.name,
        "kind": table.kind,
        "date": table.date,
        "aliases": table.aliases,
        "ratings": [{**rating._asdict(), "sites": sites} for rating, sites in groups.items()],
    }
    folder().mkdir(parents=True, exist_ok=True)
    with whole_file(path_of(table.name)) as stream:
        stream.write(json.dumps(data).encode())


def add(table: Table, replace: bool = False) -> None:
    """Install a table. One of the same name is replaced only when nothing of it would be lost."""
    path = path_of(table.name)
    if path.exists() and not replace and (lost := load(path).entries.keys() - table.entries.keys()):
        raise EvverError(
            f"a table named {table.name} is installed, with {len(lost)} site(s) that this file "
            "lacks. Give --replace to replace it, or --name to keep both"
        )
    save(table)


def remove(name: str) -> None:
    if not path_of(name).is_file():
        raise EvverError(f"no table named {name} is installed; `evver ratings list` names them")
    path_of(name).unlink()
