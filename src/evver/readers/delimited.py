"""CSV and TSV, with any common separator."""

import csv
import io
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import IO, NamedTuple

from evver.errors import EvverError
from evver.fields import Fields
from evver.readers.base import Record, located, record
from evver.readers.file import BOM, MAX_ROW_CHARACTERS, InputFile
from evver.readers.header import (
    SEARCHED_ROWS,
    check_header,
    filled,
    find_header,
    likely_header,
    note_rows_above,
)

SEPARATORS = ",\t;|"
_COLUMN_NAME = re.compile(r"\w[\w.-]*(?: [\w.-]+){0,2}")


class Row(NamedTuple):
    line: int
    cells: list[str]
    raw: str


class Layout(NamedTuple):
    separator: str
    rows: list[list[str]]
    """The first lines, split."""
    header: int | None


def first_rows(file: InputFile) -> dict[str, list[list[str]]]:
    """The first lines, split by each separator."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_ROW_CHARACTERS))
    lines = [line.removeprefix(BOM)[:100_000] for _, line in islice(file.lines(), SEARCHED_ROWS)]
    return {s: [[cell.strip() for cell in _split(line, s)] for line in lines] for s in SEPARATORS}


def find_layout(file: InputFile, fields: Fields) -> Layout:
    """The separator under which a header names the most fields."""
    layouts = [Layout(s, rows, find_header(rows, fields)) for s, rows in first_rows(file).items()]

    def rank(layout: Layout) -> tuple[int, int]:
        if layout.header is None:
            # With no header, the separator that splits every line is the likeliest.
            widths = sorted(len(row) for row in layout.rows if filled(row))
            return 0, widths[len(widths) // 4] if widths else 0
        header = layout.rows[layout.header]
        return len(fields.match(header)), len(header)

    return max(layouts, key=rank)


def looks_like_table(layout: Layout, fields: Fields) -> bool:
    """Tells a table from lines of text, for an input whose name does not say."""
    rows = [row for row in layout.rows if filled(row)]
    if layout.header is not None:
        header = layout.rows[layout.header]
        if header is rows[0] and all(map(_COLUMN_NAME.fullmatch, filter(None, header))):
            return True
        return len(fields.match(header)) > 1 or (
            len(header) > 1 and all(len(row) == len(header) for row in rows[rows.index(header) :])
        )
    return (
        len(rows) > 1
        and all(len(row) == len(rows[0]) > 1 for row in rows)
        and (layout.separator == "\t" or all(name.isidentifier() for name in rows[0]))
    )


class DelimitedReader:
    def __init__(self, file: InputFile, fields: Fields) -> None:
        self._file, self._fields = file, fields
        self._separator, rows, header = find_layout(file, fields)
        with located(file.name):
            check_header(likely_header(rows) if header is None else rows[header], fields)
        assert header is not None or fields.usable(likely_header(rows))
        header = rows.index(list(likely_header(rows))) if header is None else header
        self._header, self._header_line = rows[header], header + 1
        note_rows_above(file.at(self._header_line), rows[:header])

    def records(self) -> Iterator[Record]:
        for row in self._rows(islice(self._file.lines(), self._header_line, None)):
            cells = dict(zip(self._header, row.cells, strict=False))
            yield record(self._file.at(row.line), cells, self._fields)

    def edit(self, change: Callable[[Row, list[str], str], str], out: IO[bytes]) -> None:
        """Write the file again. `change` gets each row, the header and the separator."""
        writer, lines = self._file.writer(out), self._file.lines()
        writer.write("".join(line for _, line in islice(lines, self._header_line)))
        for row in self._rows(lines):
            writer.write(change(row, self._header, self._separator))

    def copy(self, keep: Iterator[bool], out: IO[bytes]) -> None:
        self.edit(lambda row, *_: row.raw if next(keep) else "", out)

    def _rows(self, lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
        width = len(self._header)
        for row in split_rows(self._file, lines, self._separator, width):
            if width == 1 and filled(row.cells[1:]):
                # One column needs no quotes around its commas.
                row = row._replace(cells=[row.raw])
            if filled(row.cells[width:]):
                raise EvverError(
                    f"{self._file.at(row.line)}: the row has {len(row.cells)} cells and the "
                    f"header has {width}. Put quotes around text that holds {self._separator!r}"
                )
            if filled(row.cells):
                yield row


def _split(line: str, separator: str) -> list[str]:
    return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True), [])


def split_rows(
    file: InputFile, lines: Iterable[tuple[int, str]], separator: str, width: int
) -> Iterator[Row]:
    """Rows with their own text. A stray quote never swallows the rows after it."""
    source = iter(lines)
    returned: deque[tuple[int, str]] = deque()
    taken: list[tuple[int, str]] = []

    def feed() -> Iterator[str]:
        size = 0
        while size <= MAX_ROW_CHARACTERS:
            if not (line := returned.popleft() if returned else next(source, None)):
                return
            taken.append(line)
            size += len(line[1])
            yield line[1]
            # A tab-separated line with all its cells, followed by another, is a whole row.
            if separator == "\t" and len(taken) == 2 and all(_whole(t, width) for _, t in taken):
                return

    while True:
        taken.clear()
        try:
            cells = next(
                csv.reader(feed(), delimiter=separator, skipinitialspace=True, strict=True)
            )
        except StopIteration:
            return
        except csv.Error:
            # The quotes are part of the text, as in: "Fake" cure sold online
            number, line = taken[0]
            if separator == "\t" and line.count("\t") == width - 1:
                cells = line.rstrip("\r\n").split("\t")
            elif len(taken) == 1 and line.count('"') % 2 == 0:
                cells = _split(line, separator)
            else:
                raise EvverError(
                    f"{file.at(number)}: a quote opens in this row and does not close properly"
                ) from None
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
        yield Row(taken[0][0], cells, "".join(line for _, line in taken))


def join_row(cells: list[str], separator: str, like: str) -> str:
    """A row's text, with the line end of `like`."""
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerow(cells)
    return text.getvalue().removesuffix("\r\n") + like[len(like.rstrip("\r\n")) :]


def _whole(line: str, width: int) -> bool:
    return line.count("\t") == width - 1 > 0
