"""Plain text, a line an item."""

from collections.abc import Iterator
from typing import IO

from evver.fields import to_evidence
from evver.readers.base import Record, located
from evver.readers.file import BOM, InputFile


class LinesReader:
    def __init__(self, file: InputFile) -> None:
        self._file = file

    def records(self) -> Iterator[Record]:
        for number, line in self._file.lines():
            if text := line.removeprefix(BOM).strip():
                with located(self._file.at(number)):
                    evidence = to_evidence(text)
                yield Record(self._file.at(number), evidence, {})

    def copy(self, keep: Iterator[bool], out: IO[bytes]) -> None:
        writer = self._file.writer(out)
        for _, line in self._file.lines():
            text = line.removeprefix(BOM)
            writer.write(line if text.strip() and next(keep) else BOM * line.startswith(BOM))
