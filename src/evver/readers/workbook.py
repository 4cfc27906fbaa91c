"""Excel workbooks. Every sheet that has a usable header is read."""

import datetime as dt
import logging
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, islice
from typing import IO, Any

import openpyxl
from openpyxl.utils import get_column_letter

from evver.errors import EvverError
from evver.fields import Fields
from evver.readers.base import Record, located, record
from evver.readers.file import InputFile
from evver.readers.header import (
    SEARCHED_ROWS,
    check_header,
    filled,
    find_header,
    likely_header,
    note_rows_above,
)

MAX_UNPACKED_BYTES = 500_000_000

log = logging.getLogger(__name__)


class WorkbookReader:
    def __init__(self, file: InputFile, fields: Fields) -> None:
        self._file, self._fields = file, fields
        self._headers: dict[str, tuple[int, list[str]]] = {}
        with self._open(read_only=True) as book:
            tops = {s.title: list(islice(self._cells(s), SEARCHED_ROWS)) for s in book.worksheets}
        for sheet, top in tops.items():
            rows = [[str(cell).strip() for cell in row] for row in top]
            if (header := find_header(rows, fields)) is not None:
                with located(self._at(sheet, header + 1)):
                    check_header(rows[header], fields)
                note_rows_above(self._at(sheet, header + 1), rows[:header])
                self._headers[sheet] = header + 1, rows[header]
        if not self._headers:
            with located(file.name):
                check_header(likely_header(list(chain(*tops.values()))), fields)
        for sheet, top in tops.items():
            if sheet not in self._headers and any(map(filled, top)):
                log.warning("%s: sheet %r has no title, text or URL column", file.name, sheet)

    def records(self) -> Iterator[Record]:
        with self._open(read_only=True) as book:
            for sheet, (header_row, header) in self._headers.items():
                for number, cells in islice(
                    enumerate(self._cells(book[sheet]), 1), header_row, None
                ):
                    if filled(cells):
                        row = dict(zip(header, cells, strict=False))
                        yield record(self._at(sheet, number), row, self._fields)

    def copy(self, keep: Iterator[bool], out: IO[bytes]) -> None:
        with self._open(read_only=False) as book:
            for name, (header_row, _) in self._headers.items():
                sheet = book[name]
                rows = list(sheet.iter_rows(min_row=header_row + 1))
                kept = [row for row in rows if filled([c.value for c in row]) and next(keep)]
                _compact(sheet, kept, header_row + 1)
            book.save(out)

    def _at(self, sheet: str, row: int) -> str:
        return f"{self._file.name}, sheet {sheet!r}, row {row}"

    def _cells(self, sheet: Any) -> Iterator[list[Any]]:
        sheet.reset_dimensions()  # some programs record a wrong size
        try:
            for row in sheet.iter_rows(values_only=True):
                yield [_cell(value) for value in row]
        except (SyntaxError, ValueError, IndexError, zipfile.BadZipFile) as error:
            raise EvverError(f"{self._file.name}: damaged workbook: {error}") from error

    @contextmanager
    def _open(self, read_only: bool) -> Iterator[Any]:
        with self._file.open() as stream:
            try:
                size = sum(member.file_size for member in zipfile.ZipFile(stream).infolist())
                if size > MAX_UNPACKED_BYTES:
                    raise ValueError(f"it unpacks to over {MAX_UNPACKED_BYTES:,} bytes; use CSV")
                with warnings.catch_warnings(action="ignore"):
                    book = openpyxl.load_workbook(stream, read_only=read_only, data_only=True)
            except Exception as error:  # openpyxl lets its parsers' own errors through
                raise EvverError(f"{self._file.name}: not a usable xlsx file: {error}") from error
            yield book


def _cell(value: Any) -> Any:
    """A cell as it would stand in a CSV, except that a date stays a date."""
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return value if isinstance(value, dt.date) else "" if value is None else str(value)


def _compact(sheet: Any, rows: list[Any], start: int) -> None:
    """Move the kept rows up, in one pass. Deleting the others one by one takes quadratic time."""
    last_row, last_column = sheet.max_row, get_column_letter(sheet.max_column)
    for merged in list(sheet.merged_cells.ranges):
        if merged.max_row >= start:
            sheet.unmerge_cells(merged.coord)
    for target, row in enumerate(rows, start):
        number = row[0].row
        sheet.move_range(f"A{number}:{last_column}{number}", rows=target - number)
        for cell in row:
            if getattr(cell, "hyperlink", None):
                cell.hyperlink.ref = cell.coordinate
    if start + len(rows) <= last_row:
        sheet.delete_rows(start + len(rows), last_row)
    for table in sheet.tables.values():
        end = max(start + len(rows) - 1, start)
        table.ref = f"{table.ref.rstrip('0123456789')}{end}"
        if table.autoFilter:
            table.autoFilter.ref = table.ref
