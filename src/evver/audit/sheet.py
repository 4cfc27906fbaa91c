"""Writes rows as a spreadsheet in which every cell is text."""

import csv
import io
import re
from collections.abc import Sequence
from pathlib import Path
from typing import IO

import openpyxl
from openpyxl.styles import Alignment, Font
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from evver.errors import EvverError
from evver.support.output import whole_file

_CONTROL = re.compile(r"[\x00-\x1f\x7f\ufffe\uffff]")
Rows = Sequence[Sequence[str]]


def write_sheet(path: Path, rows: Rows, choices: Sequence[str], column: int) -> None:
    """The first row is the header. The user fills in `column` from `choices`."""
    if path.suffix.lower() not in (".xlsx", ".csv"):
        raise EvverError(f"{path}: name a file that ends in .xlsx or .csv")
    if path.exists():
        raise EvverError(f"{path} exists already and may hold your work; name another file")
    rows = [[_CONTROL.sub(" ", cell).strip() for cell in row] for row in rows]
    with whole_file(path) as out:
        if path.suffix.lower() == ".xlsx":
            _workbook(out, rows, choices, column)
            return
        text = io.StringIO()
        # CSV has no types, so what a spreadsheet would run as a formula gets an apostrophe.
        csv.writer(text).writerows([re.sub(r"^(?=[=+\-@])", "'", c) for c in row] for row in rows)
        out.write(text.getvalue().encode("utf-8-sig"))


def _workbook(out: IO[bytes], rows: Rows, choices: Sequence[str], column: int) -> None:
    book = openpyxl.Workbook()
    sheet = book.worksheets[0]
    for number, row in enumerate(rows, 1):
        for position, text in enumerate(row, 1):
            cell = sheet.cell(number, position, text or None)
            cell.data_type, cell.number_format = "s", "@"
            cell.alignment = Alignment(vertical="top", wrap_text=True)
            cell.font = Font(bold=number == 1)
    for position, cells in enumerate(zip(*rows, strict=True), 1):
        width = min(60, max(14, *map(len, cells)))
        sheet.column_dimensions[get_column_letter(position)].width = width
    sheet.freeze_panes = "A2"
    menu = DataValidation(type="list", formula1=f'"{",".join(choices)}"', allow_blank=True)
    letter = get_column_letter(column + 1)
    menu.add(f"{letter}2:{letter}{len(rows)}")
    sheet.add_data_validation(menu)
    book.save(out)
