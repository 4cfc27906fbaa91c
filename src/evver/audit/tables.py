"""Writes evidence.parquet and claims.parquet from a judged store."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from evver.audit.folder import CLAIMS, EVIDENCE, Json
from evver.audit.store import Store
from evver.labels import LABELS
from evver.support.output import whole_file

_GROUP_ROWS = 10_000
_GROUP_CHARACTERS = 16_000_000


def _columns(kind: Any, names: str) -> list[tuple[str, Any]]:
    return [(name, kind) for name in names.split()]


_CLAIM = [
    ("claim_number", pa.int64()),
    *_columns(pa.string(), "claim_id claim claim_label claim_date claim_url split"),
]
CLAIM_SCHEMA = pa.schema([*_CLAIM, *_columns(pa.int64(), "items leaks confident_leaks kept")])
EVIDENCE_SCHEMA = pa.schema(
    [
        ("item", pa.int64()),
        *_columns(pa.string(), "place id title text url date label"),
        *_columns(pa.bool_(), "confident keep"),
        *_columns(pa.float64(), " ".join(f"p_{label}" for label in LABELS)),
        ("text_label", pa.string()),
        *_columns(pa.float64(), " ".join(f"text_p_{label}" for label in LABELS)),
        *_columns(pa.list_(pa.string()), "flags reasons"),
        *_columns(pa.string(), "site rating own_fact_check"),
        ("score", pa.float64()),
        ("listed_fact_checker", pa.bool_()),
        *_columns(pa.int64(), "year duplicate_of"),
        ("in_other_split", pa.bool_()),
        *_CLAIM,
    ]
)
_CLAIM_COLUMNS = (
    "c.claim AS claim_number, c.id AS claim_id, c.text AS claim, c.label AS claim_label,"
    " c.date AS claim_date, c.page AS claim_url, c.split"
)


def write_tables(store: Store, folder: Path, stamp: Json) -> None:
    _write(folder / EVIDENCE, EVIDENCE_SCHEMA, _evidence(store), stamp)
    claims = store.rows(
        f"SELECT {_CLAIM_COLUMNS}, items, fact_checked AS leaks, confident_leaks, kept"
        " FROM tallies JOIN claims c USING (claim) WHERE c.named ORDER BY tallies.rowid"
    )
    _write(folder / CLAIMS, CLAIM_SCHEMA, claims, stamp)


def _evidence(store: Store) -> Iterator[Json]:
    store.sql("DROP TABLE IF EXISTS shared")
    store.sql("CREATE TABLE shared (first INTEGER PRIMARY KEY)")
    store.sql(
        "INSERT INTO shared SELECT first FROM items JOIN claims USING (claim)"
        " GROUP BY first HAVING count(DISTINCT ifnull(split, '')) > 1"
    )
    for row in store.rows(
        f"SELECT r.*, place, contents.json AS content, {_CLAIM_COLUMNS},"
        " nullif(first, item) AS duplicate_of, first IN shared AS in_other_split"
        " FROM items CROSS JOIN contents USING (item) CROSS JOIN results r USING (item)"
        " CROSS JOIN claims c USING (claim) ORDER BY item"
    ):
        row |= json.loads(row.pop("content")) | json.loads(row.pop("json"))
        for name in ("confident", "keep", "listed_fact_checker", "in_other_split"):
            row[name] = bool(row[name])
        yield row


def _write(path: Path, schema: Any, rows: Iterable[Json], stamp: Json) -> None:
    schema = schema.with_metadata({"evver": json.dumps(stamp)})
    with whole_file(path) as out, pq.ParquetWriter(out, schema, compression="zstd") as writer:
        group: list[Json] = []
        size = 0
        for row in rows:
            group.append(row)
            size += len(row.get("text") or "") + len(row["claim"] or "")
            if len(group) == _GROUP_ROWS or size > _GROUP_CHARACTERS:
                writer.write_table(pa.Table.from_pylist(group, schema))
                group, size = [], 0
        if group:
            writer.write_table(pa.Table.from_pylist(group, schema))
