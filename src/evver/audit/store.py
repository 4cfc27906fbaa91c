"""An unfinished audit, in SQLite: it survives being killed, and memory does not grow with it."""

import datetime as dt
import hashlib
import json
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from evver.audit.folder import Json
from evver.errors import EvverError
from evver.evidence import Evidence
from evver.markup import plain_text
from evver.readers.datasets.base import Claim, Entry

CHUNK_ITEMS = 1000
CHUNK_CHARACTERS = 4_000_000
_SURROGATE = re.compile("[\ud800-\udfff]")

# `first` is the first item with the same text. Sorted by it, repeats share a chunk.
_TABLES = (
    "made_from (json)",
    "claims (claim INTEGER PRIMARY KEY, key UNIQUE, id, text, label, date, page, split, named,"
    " ruling)",
    "texts (digest PRIMARY KEY, first) WITHOUT ROWID",
    "items (item INTEGER PRIMARY KEY, claim INTEGER, first INTEGER, filled)",
    "contents (item INTEGER PRIMARY KEY, place, json)",
    "results (item INTEGER PRIMARY KEY, label, text_label, confident, keep, probability, site,"
    " year, own_fact_check, listed_fact_checker, flags, json)",
)
_RESULT_COLUMNS = (
    "item",
    "label",
    "text_label",
    "confident",
    "keep",
    "probability",
    "site",
    "year",
    "own_fact_check",
    "listed_fact_checker",
)


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self.sql = connection.execute

    def made_from(self) -> Json | None:
        """None until a dataset has been read whole."""
        if not self.one("SELECT count(*) FROM sqlite_master WHERE name = 'made_from'"):
            return None
        stored: Json = json.loads(self.one("SELECT json FROM made_from"))
        return stored

    def one(self, query: str) -> Any:
        return self.sql(query).fetchall()[0][0]

    def rows(self, query: str, *values: object) -> Iterator[Json]:
        cursor = self.sql(query, values)
        names = [column[0] for column in cursor.description]
        return (dict(zip(names, row, strict=True)) for row in cursor)

    def fill(self, entries: Iterable[Entry], made_from: Json) -> None:
        """Start afresh with a dataset. If reading fails, the store stays as it was."""
        with self._transaction():
            for table in _TABLES:
                self.sql(f"DROP TABLE IF EXISTS {table.split()[0]}")
                self.sql(f"CREATE TABLE {table}")
            spellings: dict[str, str] = {}
            last, claim, number = None, 0, 0
            for entry in entries:
                if entry.claim != last or not (entry.claim.id or entry.claim.text):
                    last, claim = entry.claim, self._add_claim(entry.claim, spellings)
                if entry.evidence:
                    self._add_item(number, claim, entry.place, entry.evidence)
                    number += 1
            self.sql("CREATE INDEX by_text ON items (first, item)")
            self.sql("INSERT INTO made_from VALUES (?)", [json.dumps(made_from)])

    def _add_claim(self, claim: Claim, spellings: dict[str, str]) -> int:
        # "False" and "FALSE" are one label.
        names = map(plain_text, (claim.label, claim.split))
        label, split = (spellings.setdefault(name.casefold(), name) for name in names)
        named = bool(claim.id or claim.text)
        key = _digest(json.dumps([split, claim.id, claim.text, label])) if named else None
        if found := self.sql("SELECT claim FROM claims WHERE key = ?", [key]).fetchone():
            return int(found[0])
        texts = (claim.id, claim.text, label, claim.date, claim.page, split)
        values = [key, *(_text(text) or None for text in texts), named, _text(claim.ruling)]
        return self.sql(f"INSERT INTO claims VALUES (NULL{', ?' * 9})", values).lastrowid or 0

    def _add_item(self, number: int, claim: int, place: str, item: Evidence) -> None:
        first = number
        words = f"{plain_text(item.title)} {plain_text(item.text)}".strip().casefold()
        if content := words or _text(item.url):
            upsert = "INSERT INTO texts VALUES (?, ?) ON CONFLICT DO UPDATE SET first = first"
            [[first]] = self.sql(f"{upsert} RETURNING first", [_digest(content), number])
        fields: Json = {
            name: value if value is True else _text(value)
            for name in Evidence.__slots__
            if name != "claim" and (value := getattr(item, name)) is not None and value is not False
        }
        self.sql("INSERT INTO items VALUES (?, ?, ?, ?)", [number, claim, first, bool(content)])
        content = json.dumps(fields, ensure_ascii=False)
        self.sql("INSERT INTO contents VALUES (?, ?, ?)", [number, _text(place), content])

    def chunks(self) -> Iterator[str]:
        """The items that have no result yet, as JSON for `judge_chunk`."""
        items: list[Any] = []
        claims: dict[int, Any] = {}
        size, previous = 0, None
        for number, claim, first, content in self.sql(
            "SELECT item, claim, first, json FROM items INDEXED BY by_text"
            " CROSS JOIN contents USING (item)"
            " WHERE NOT EXISTS (SELECT 1 FROM results WHERE results.item = items.item)"
            " ORDER BY first, item"
        ):
            # Repeats of one text may stretch a chunk, up to a point.
            fill = max(len(items) / CHUNK_ITEMS, size / CHUNK_CHARACTERS)
            if fill >= (10 if first == previous else 1):
                yield json.dumps({"items": items, "claims": claims})
                items, claims, size = [], {}, 0
            if claim not in claims:
                query = (
                    "SELECT ifnull(text, ''), ifnull(page, ''), ruling FROM claims WHERE claim = ?"
                )
                [claims[claim]] = self.sql(query, [claim])
                size += sum(map(len, claims[claim]))
            items.append((number, claim, json.loads(content)))
            size, previous = size + len(content), first
        if items:
            yield json.dumps({"items": items, "claims": claims})

    def save(self, results: str) -> int:
        rows = json.loads(results)
        with self._transaction():
            for row in rows:
                values = [*(row[name] for name in _RESULT_COLUMNS), " ".join(row["flags"])]
                rest = {key: value for key, value in row.items() if key not in _RESULT_COLUMNS}
                self.sql(
                    f"REPLACE INTO results VALUES (?{', ?' * 11})", [*values, json.dumps(rest)]
                )
        return len(rows)

    @contextmanager
    def _transaction(self) -> Iterator[None]:
        # Closing the connection rolls back what an error left open.
        self.sql("BEGIN")
        yield
        self.sql("COMMIT")


@contextmanager
def open_store(path: Path) -> Iterator[Store]:
    try:
        with closing(sqlite3.connect(path, timeout=0, isolation_level=None)) as connection:
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
            connection.execute("PRAGMA journal_mode = TRUNCATE")
            connection.execute("PRAGMA cache_size = -64000")
            connection.executescript("BEGIN EXCLUSIVE; COMMIT")
            yield Store(connection)
    except sqlite3.DatabaseError as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_BUSY:
            raise EvverError(f"another audit is running in {path.parent}") from error
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise EvverError(f"{path} is damaged; remove it to start again") from error
        if code in (
            sqlite3.SQLITE_FULL,
            sqlite3.SQLITE_IOERR,
            sqlite3.SQLITE_CANTOPEN,
            sqlite3.SQLITE_READONLY,
        ):
            raise OSError(str(error)) from error
        raise


def _text(value: object) -> str:
    """JSON can hold half a character, which SQLite and Parquet refuse."""
    text = value.isoformat() if isinstance(value, dt.date) else "" if value is None else str(value)
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def _digest(text: str) -> bytes:
    return hashlib.blake2b(text.encode(), digest_size=16).digest()
