"""Reads a file that was dropped on the page, with the readers of the command line."""

import io
import logging
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path

from evver import Evidence, EvverError
from evver.readers.base import Reader, ReadOptions
from evver.readers.detect import reader_for
from evver.readers.file import InputFile

MOST_UNPACKED = 50_000_000
_notices: ContextVar[list[str]] = ContextVar("notices")


def _to_the_page(record: logging.LogRecord) -> bool:
    """A reader's notice is about the upload, so it goes to its sender and not into the log."""
    if (notices := _notices.get(None)) is not None:
        notices.append(record.getMessage())
    return notices is None


for _name in ("header", "json_files", "workbook"):
    logging.getLogger(f"evver.readers.{_name}").addFilter(_to_the_page)


def read_upload(
    data: bytes, name: str, how: ReadOptions, most: int
) -> tuple[list[Evidence], list[str]]:
    """Up to one item more than `most`, and the reader's notices."""
    items: list[Evidence] = []
    size = 0
    with _opened(data, name, how) as (reader, notices):
        for _, item, _ in reader.records():
            items.append(item)
            _require_small(name, size := size + len(item.text or "") + len(item.title or ""))
            if len(items) > most:
                break
    return items, notices


def copy_upload(data: bytes, name: str, how: ReadOptions, keep: str) -> bytes:
    """The file with the items for which `keep` has a 1."""
    if len(read_upload(data, name, how, len(keep))[0]) != len(keep):
        raise EvverError("keep must have a 0 or a 1 for each item")
    out = io.BytesIO()
    with _opened(data, name, how) as (reader, _):
        reader.copy((answer == "1" for answer in keep), out)
    return out.getvalue()


@contextmanager
def _opened(data: bytes, name: str, how: ReadOptions) -> Iterator[tuple[Reader, list[str]]]:
    token = _notices.set(notices := list[str]())
    try:
        with tempfile.TemporaryDirectory(prefix="evver-") as folder:
            # The sender's name for it is only a hint at its format, and never part of a path.
            path = Path(folder, "upload")
            path.write_bytes(data)
            file = InputFile(path, name)
            _require_small(name, _unpacked_size(file))
            yield reader_for(file, how), notices
    finally:
        _notices.reset(token)


def _unpacked_size(file: InputFile) -> int:
    data = file.head(MOST_UNPACKED + 1)
    with suppress(zipfile.BadZipFile, ValueError, OSError):  # the reader says what is wrong
        if data.startswith(b"PK"):
            return sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if data.startswith(b"PAR1"):
            import pyarrow.parquet as pq

            parts = pq.read_metadata(io.BytesIO(data))
            return sum(parts.row_group(n).total_byte_size for n in range(parts.num_row_groups))
    return len(data)


def _require_small(name: str, size: int) -> None:
    if size > MOST_UNPACKED:
        raise EvverError(f"{name} unpacks to over {MOST_UNPACKED:,} bytes; use evver check")
