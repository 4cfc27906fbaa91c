"""Results that are slow to get again, such as embeddings and pages, kept by key in SQLite."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from platformdirs import user_cache_path

from evver.errors import EvverError


class Cache:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def get(self, key: str) -> bytes | None:
        query = "SELECT value FROM entries WHERE key = ?"
        found = self._connection.execute(query, [_digest(key)]).fetchall()
        return found[0][0] if found else None

    def put(self, entries: Iterable[tuple[str, bytes]]) -> None:
        with self._connection:
            rows = ((_digest(key), value) for key, value in entries)
            self._connection.executemany("REPLACE INTO entries VALUES (?, ?)", rows)


@contextmanager
def open_cache(name: str) -> Iterator[Cache]:
    folder = Path(os.environ.get("EVVER_CACHE_DIR") or user_cache_path("evver", False))
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=60)) as connection:
            connection.execute("CREATE TABLE IF NOT EXISTS entries (key PRIMARY KEY, value)")
            yield Cache(connection)
    except sqlite3.DatabaseError as error:
        raise EvverError(f"can't use the cache {path}: {error}. It is safe to remove") from error


def _digest(key: str) -> bytes:
    return hashlib.blake2b(key.encode(errors="replace"), digest_size=16).digest()
