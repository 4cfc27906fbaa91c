"""`evver ratings update`: the only code in evver's core that uses the network."""

import tempfile
import time
import urllib.request
from dataclasses import replace
from http.client import HTTPException
from pathlib import Path
from typing import NamedTuple

from evver import __version__
from evver.errors import EvverError
from evver.sources import store
from evver.sources.formats import MAX_TABLE_BYTES, read_table
from evver.sources.scale import Rating
from evver.sources.table import Table

GITHUB = "https://raw.githubusercontent.com"
PUBLISHED = {
    "mbfc": "drmikecrowe/mbfcext/main/docs/v5/data/combined.json",
    "cred1": "aloth/cred-1/HEAD/data/cred1_current.csv",
    "ifcn": "IFCN/verified-signatories/HEAD/list",
}


class Change(NamedTuple):
    site: str
    old: Rating
    new: Rating


def update(name: str, base: str = GITHUB, timeout: float = 60) -> tuple[Table, list[Change]]:
    """Install a published table, and give its changes, largest first. Failure changes nothing."""
    old = _previous(name)
    url = f"{base.rstrip('/')}/{PUBLISHED[name]}"
    with tempfile.TemporaryDirectory(prefix="evver-") as folder:
        path = Path(folder) / name
        path.write_bytes(_fetch(url, timeout))
        try:
            table = replace(read_table(path, "ifcn"), name=name)
        except EvverError as error:
            raise EvverError(str(error).replace(str(path), url)) from error
    if table.kind != name:
        raise EvverError(f"{url} does not hold the {name} table")
    if len(table.entries) < len(old) / 2:
        raise EvverError(
            f"{url} has {len(table.entries):,} sites, against {len(old):,} installed. "
            f"To take it anyway, first run: evver ratings remove {name}"
        )
    store.save(table)
    changes = [Change(s, old[s], new) for s, new in table.entries.items() if old.get(s, new) != new]
    return table, sorted(changes, key=lambda c: (-abs(c.new.points - c.old.points), c.site))


def _previous(name: str) -> dict[str, Rating]:
    if not store.path_of(name).exists():
        return {}
    table = store.load(store.path_of(name))
    if table.kind != name:
        raise EvverError(f"your own table is named {name}; add it under another --name")
    return table.entries


def _fetch(url: str, timeout: float) -> bytes:
    if not url.startswith(("https://", "http://")):
        raise EvverError(f"{url} is not an http(s) address")
    deadline = time.monotonic() + timeout
    body = bytearray()
    try:
        request = urllib.request.Request(url, headers={"User-Agent": f"evver/{__version__}"})
        with urllib.request.urlopen(request, timeout=timeout) as response:
            expected = int(response.headers.get("Content-Length") or 0)
            while max(expected, len(body)) <= MAX_TABLE_BYTES and (part := response.read1(1 << 16)):
                body += part
                if time.monotonic() > deadline:
                    raise TimeoutError("timed out")
    except (OSError, HTTPException, ValueError) as error:
        raise EvverError(f"can't download {url}: {error}") from error
    if max(expected, len(body)) > MAX_TABLE_BYTES:
        raise EvverError(f"{url} is over the limit of {MAX_TABLE_BYTES:,} bytes")
    if len(body) < expected:
        raise EvverError(f"{url} broke off after {len(body):,} of {expected:,} bytes")
    return bytes(body)
