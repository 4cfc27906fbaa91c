"""LIAR-PLUS: a claim a row, with a passage from its PolitiFact article."""

import re
from collections.abc import Iterator
from typing import Any

from evver.errors import EvverError
from evver.readers.datasets import headerless
from evver.readers.datasets.base import Claim, Entry, Glance, Part, Target, item, text_of
from evver.readers.datasets.documents import Found, JsonPart, an_object
from evver.readers.delimited import Row, join_row
from evver.readers.file import InputFile
from evver.readers.search import Slot

JUSTIFICATION = 15
_ID = re.compile(r"\d+\.json", re.IGNORECASE)


def _is_row(cells: list[str]) -> bool:
    return len(cells) > 3 and bool(_ID.fullmatch(cells[1]))


class LiarPlus(JsonPart):
    name, title = "liar-plus", "LIAR-PLUS"
    note = (
        "LIAR-PLUS's justifications are cut from fact-checks, so all are leaks by construction. "
        "The share below is how many of them evver recognises without a title or an address."
    )

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        return {"jsonfileid", "justification"} <= glance.names or any(map(_is_row, glance.rows))

    @classmethod
    def chosen(cls, parts: list[Part]) -> list[Part]:
        tables = {part.file.path.with_suffix("") for part in parts if not _is_json(part.file)}
        return [
            p for p in parts if not _is_json(p.file) or p.file.path.with_suffix("") not in tables
        ]

    def entries(self) -> Iterator[Entry]:
        if _is_json(self.file):
            yield from super().entries()
            return
        for row in self._rows():
            if cells := row.cells:
                claim = Claim(cells[1], cells[3], cells[2])
                yield Entry(claim, self.file.at(row.line), item(text=cells[JUSTIFICATION:]))

    def copy(self, keep: Iterator[bool], target: Target) -> None:
        """A claim stays when its justification goes, as some are published."""
        if _is_json(self.file):
            super().copy(keep, target)
            return
        separator = headerless.separator_of(self.file)
        with target(self.file.path) as out:
            writer = self.file.writer(out)
            for row in self._rows():
                stays = not row.cells or next(keep) or len(row.cells) <= JUSTIFICATION
                writer.write(row.raw if stays else _without_justification(row, separator))

    def find(self, value: Any, number: int, file: InputFile) -> Iterator[Found]:
        row = an_object(value, "claim")
        claim = Claim(*(text_of(row.get(key)) for key in ("json_file_id", "claim", "label")))
        yield Found(claim, Slot("", row, None, 0), item(text=row.get("justification")))

    def take_out(self, value: Any, slots: list[Slot]) -> bool:
        value["justification"] = ""
        return True

    def _rows(self) -> Iterator[Row]:
        for row in headerless.rows(self.file, _is_row, "a row of LIAR-PLUS"):
            if any(map(_ID.fullmatch, row.cells[4:])):
                raise EvverError(f"{self.file.at(row.line)}: two rows have run together")
            quoted = any(cell.startswith('"') for cell in row.cells[:JUSTIFICATION])
            if quoted and any(row.cells[JUSTIFICATION + 1 :]):
                raise EvverError(f"{self.file.at(row.line)}: a cell seems to hold a tab; remove it")
            yield row


def _is_json(file: InputFile) -> bool:
    with file.text() as stream:
        return bool(re.match(r"\ufeff?\s*[\[{]", stream.read(100)))


def _without_justification(row: Row, separator: str) -> str:
    if separator != "\t":
        return join_row([*row.cells[:JUSTIFICATION], ""], separator, row.raw)
    ending = row.raw[len(row.raw.rstrip("\r\n")) :]
    return "\t".join([*row.raw.split("\t")[:JUSTIFICATION], ending])
