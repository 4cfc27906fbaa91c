"""Tables with no header, whose rows are known by the id that they start with."""

import logging
import re
from collections.abc import Callable, Iterator

from evver.errors import EvverError
from evver.fields import Fields
from evver.readers.delimited import Row, find_layout, split_rows
from evver.readers.file import BOM, InputFile
from evver.readers.header import SEARCHED_ROWS, filled

_QUOTED = re.compile(r'"(?:[^"]|"")*+"')

log = logging.getLogger(__name__)


def separator_of(file: InputFile) -> str:
    with file.text() as stream:
        start = stream.read(20_000)
    return "\t" if start.count("\t") > 1 else find_layout(file, Fields(aliases={})).separator


def rows(
    file: InputFile, is_row: Callable[[list[str]], bool], what: str, separator: str | None = None
) -> Iterator[Row]:
    """Every line. One that is not a row has no cells, and may only be empty or above the rows."""
    separator = separator or separator_of(file)
    if separator == "\t":
        # These files have quotes that never close, so a line is a row whatever its quotes say.
        split = (Row(n, list(map(_unquoted, line.split("\t"))), line) for n, line in file.lines())
    else:
        split = (row for row in split_rows(file, file.lines(), separator, 0))
    started = False
    above: list[int] = []
    for row in split:
        cells = [cell.removeprefix(BOM).strip() for cell in row.cells]
        if filled(cells) and is_row(cells):
            if above and not started:
                log.warning("%s: %d row(s) above are not data", file.at(row.line), len(above))
            started = True
            yield row._replace(cells=cells)
            continue
        if filled(cells):
            above.append(row.line)
            if started or len(above) > SEARCHED_ROWS:
                line = row.line if started else above[0]
                raise EvverError(f"{file.at(line)}: this is not {what}")
        yield row._replace(cells=[])
    if above and not started:
        raise EvverError(f"{file.at(above[0])}: this is not {what}")


def _unquoted(cell: str) -> str:
    cell = cell.removeprefix(BOM).strip()
    return cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell
