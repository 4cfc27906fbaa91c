"""Finds a table's header, which may stand below a title or notes."""

import logging
from collections.abc import Sequence

from evver.errors import EvverError
from evver.fields import Fields, plain_name

SEARCHED_ROWS = 40

log = logging.getLogger(__name__)


def filled(cells: Sequence[object]) -> int:
    return sum(1 for cell in cells if cell is not None and str(cell).strip())


def find_header(rows: Sequence[Sequence[str]], fields: Fields) -> int | None:
    """The row that names the most fields. A cell that happens to say "text" is not a header."""
    best, best_rank = None, (0, 0)
    widest = 0
    for number, row in enumerate(rows):
        width = filled(row)
        names = [cell for cell in row if len(cell) < 100]
        known = len(fields.match(names)) if fields.usable(names) else 0
        stands_out = width > widest or width == widest == 1 or not filled(rows[number - 1])
        if (known > 1 or (known and stands_out)) and (known, width) > best_rank:
            best, best_rank = number, (known, width)
        widest = max(widest, width)
    return best


def likely_header(rows: Sequence[Sequence[str]]) -> Sequence[str]:
    """The row to show in a message when none names a field."""
    # pandas leaves the first cell of a header empty, above its index.
    return max(rows, key=lambda row: filled(row[1:]) + bool(filled(row)), default=())


def check_header(header: Sequence[str], fields: Fields) -> None:
    fields.require(header)
    for keys in fields.match(header).values():
        names = [plain_name(key) for key in keys]
        if twice := [key for key in keys if names.count(plain_name(key)) > 1]:
            raise EvverError(f"two columns are named {twice[0]!r}; rename one of them")


def note_rows_above(place: str, rows: Sequence[Sequence[str]]) -> None:
    if count := sum(1 for row in rows if filled(row)):
        log.warning("%s: taken as the header; %d row(s) above it are not evidence", place, count)
