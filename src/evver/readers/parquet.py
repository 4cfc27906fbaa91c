"""Parquet, a batch at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import pyarrow as pa
import pyarrow.parquet as pq

from evver.errors import EvverError
from evver.fields import Fields
from evver.readers.base import Record, located, record
from evver.readers.file import InputFile
from evver.readers.header import filled

_BATCH_ROWS = 256


class ParquetReader:
    def __init__(self, file: InputFile, fields: Fields) -> None:
        self._file, self._fields = file, fields

    def records(self) -> Iterator[Record]:
        with self._open() as table:
            example = _example(table.schema_arrow)
            with located(self._file.name):
                self._fields.require(self._fields.flatten(example))
            number = 0
            for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
                for row in _rows(batch):
                    number += 1
                    if filled(list(row.values())):
                        yield record(f"{self._file.name}, row {number}", row, self._fields)

    def copy(self, keep: Iterator[bool], out: IO[bytes]) -> None:
        with self._open() as table, pq.ParquetWriter(out, table.schema_arrow) as writer:
            pending, size = [], 0
            for batch in table.iter_batches(_BATCH_ROWS, use_threads=False):
                mask = [bool(filled(list(row.values()))) and next(keep) for row in _rows(batch)]
                pending.append(batch.filter(pa.array(mask, pa.bool_())))
                size += batch.nbytes
                if size > 16_000_000:  # a row group for each small batch would bloat the file
                    writer.write_table(pa.Table.from_batches(pending))
                    pending, size = [], 0
            writer.write_table(pa.Table.from_batches(pending, table.schema_arrow))

    @contextmanager
    def _open(self) -> Iterator[Any]:
        with self._file.open() as stream:
            try:
                yield pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            except (pa.ArrowException, OSError, UnicodeError) as error:
                if getattr(error, "errno", None):  # the disk's fault, not the file's
                    raise
                raise EvverError(f"{self._file.name}: damaged Parquet: {error}") from error


def _example(columns: Any) -> dict[str, Any]:
    """An empty row, with the keys of nested columns too."""
    return {c.name: _example(c.type) if pa.types.is_struct(c.type) else None for c in columns}


def _rows(batch: Any) -> list[dict[str, Any]]:
    columns = {}
    for name, column in zip(batch.schema.names, batch.columns, strict=True):
        if pa.types.is_timestamp(column.type):
            # Python's datetime has no nanoseconds.
            column = column.cast(pa.timestamp("us", column.type.tz), safe=False)
        columns[name] = column.to_pylist()
    return [
        dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)
    ]
