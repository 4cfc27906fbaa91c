"""Reads dates as people and search engines write them. What is ambiguous stays ambiguous."""

import calendar
import datetime as dt
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache
from typing import NamedTuple

from evver.evidence import Evidence

DATE_FIELDS = ("date", "claim_date", "updated")
_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_NUMERIC = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d\d)(?:[\s,tT].*)?")
_YEAR_FIRST = re.compile(r"(\d{4})(?:[-/.年] ?(\d{1,2})(?:[-/.月] ?(\d{1,2})(?:\D.*)?|月)?)?")
_AGO = r"(\d{1,3}|an?|one) ?(sec|min|h|d|w|mo|y)[a-z]{0,6} ago"
_DAYS = {"d": 1, "w": 7, "mo": 30, "y": 365}
_OPENING = re.compile(
    rf"(?:(?P<updated>(?:last )?updated)|published|posted)?(?: on)?:? ?(?P<date>{_AGO}"
    rf"|{_MONTH}\.? \d{{1,2}},? \d{{4}}|\d{{1,2}} {_MONTH}\.?,? \d{{4}}|\d{{4}}-\d\d-\d\d"
    r"|\d{1,2}[/.]\d{1,2}[/.]\d{4}) ?(?:\.\.\.|…|[-–—·|] )",
    re.IGNORECASE,
)
_YEAR = r"(?P<y>199\d|20\d\d)"
_IN_PATH = [
    re.compile(pattern)
    for pattern in (
        rf"/{_YEAR}/(?P<m>\d\d?|{_MONTH})/(?P<d>\d\d?)(?:/|$)",
        rf"/{_YEAR}(?P<s>[-_]?)(?P<m>[01]\d)(?P=s)(?P<d>[0-3]\d)(?:[-/_.]|$)",
        rf"-{_YEAR}-(?P<m>[01]\d)-(?P<d>[0-3]\d)$",
        rf"/{_YEAR}/(?P<m>[01]\d|{_MONTH})/",
    )
]


class When(NamedTuple):
    """The first and the last day that a date may mean."""

    first: dt.date
    last: dt.date
    written: str
    ambiguous: bool = False
    """Day and month can be read either way round."""
    relative: bool = False
    """It is counted from today."""


def read_date(value: object) -> When | None:
    if isinstance(value, dt.date):
        day = value.date() if isinstance(value, dt.datetime) else value
        return When(day, day, day.isoformat())
    text = unicodedata.normalize("NFKC", str(value)[:100]).strip().lower()
    # Not cached, since it depends on today.
    if ago := re.fullmatch(_AGO, {"today": "0 days ago", "yesterday": "1 day ago"}.get(text, text)):
        unit = dt.timedelta(_DAYS.get(ago[2], 0))
        last = dt.date.today() - unit * (int(ago[1]) if ago[1].isdigit() else 1)
        first = last - max(unit, dt.timedelta(1))
        return When(first, last, f"{text}, counted from today", relative=True)
    try:
        return _read(text)
    except (ValueError, OverflowError):
        return None


@lru_cache(maxsize=4096)
def _read(text: str) -> When | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return _span(*(int(part) for part in found.groups() if part))
    if found := _NUMERIC.fullmatch(text):
        days = _readings(found)
        # Where dates have dots, the day comes first.
        days = days if found[2] != "." or "dmy" not in days else {"dmy": days["dmy"]}
        first, last = min(days.values()), max(days.values())
        return When(first, last, text if first != last else first.isoformat(), first != last)
    if re.fullmatch(r"\d+(?:\.\d+)?", text):
        return _from_number(text.partition(".")[0])
    return _from_words(text)


def _span(year: int, month: int | None = None, day: int | None = None) -> When | None:
    if year < 1000:  # how some programs write "no date"
        return None
    first = dt.date(year, 1 if month is None else month, 1 if day is None else day)
    last = dt.date(year, month or 12, day or calendar.monthrange(year, month or 12)[1])
    return When(first, last, first.isoformat()[: 10 if day else 7 if month else 4])


def _readings(found: re.Match[str]) -> dict[str, dt.date]:
    a, b, year = int(found[1]), int(found[3]), int(found[4])
    year += 0 if year > 99 else 2000 if year < 70 else 1900
    return {
        order: dt.date(year, month, day)
        for order, month, day in (("dmy", b, a), ("mdy", a, b))
        if 1 <= month <= 12 and 1 <= day <= calendar.monthrange(year, month)[1]
    }


def _from_number(digits: str) -> When | None:
    if len(digits) == 5:  # a spreadsheet's serial number
        return read_date(dt.date(1899, 12, 30) + dt.timedelta(int(digits)))
    if len(digits) in (8, 14):
        return _span(int(digits[:4]), int(digits[4:6]), int(digits[6:8]))
    if len(digits) in (9, 10, 12, 13):
        seconds = int(digits) / (1000 if len(digits) > 10 else 1)
        return read_date(dt.datetime.fromtimestamp(seconds, dt.UTC))
    return _span(int(digits)) if len(digits) == 4 else None


def _from_words(text: str) -> When | None:
    from dateutil.parser import parse

    text = re.sub(r"^(?:published|posted|(?:last )?updated)(?: on)?:? ", "", text)
    # What differs between two defaults was not in the text.
    one, other = (
        parse(text.upper(), default=dt.datetime(year, n, n), ignoretz=True)
        for year, n in ((2000, 1), (2004, 3))
    )
    if one.year != other.year:
        return None
    month = one.month if one.month == other.month else None
    return _span(one.year, month, one.day if month and one.day == other.day else None)


def opening_date(text: str) -> tuple[When, bool] | None:
    """The date that a search engine put before a snippet, and whether it is that of an update."""
    found = _OPENING.match(text)
    when = found and read_date(found["date"])
    return (when, bool(found["updated"])) if found and when else None


def date_in_path(path: str) -> When | None:
    for pattern in _IN_PATH:
        if found := pattern.search(path):
            month, day = found["m"], found.groupdict().get("d")
            number = int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
            try:
                when = _span(int(found["y"]), number, int(day) if day else None)
            except ValueError:
                continue
            # A day yet to come is part of an id.
            return when if when and when.first <= dt.date.today() else None
    return None


def settled(
    items: Callable[[], Iterable[Evidence]], order: str | None = None
) -> Iterator[Evidence]:
    """Items whose dates such as 03/04/2021 are read as the rest of their column is.

    `items` is called a second time only if such a date turns up. `order` is `dmy` or `mdy`.
    """

    @cache
    def orders() -> dict[str, set[str]]:
        seen: dict[str, set[str]] = {name: set() for name in DATE_FIELDS}
        for item in items():
            for name in DATE_FIELDS:
                if len(readings := _numeric_readings(getattr(item, name))) == 1:
                    seen[name].update(readings)
        return seen

    for item in items():
        for name in DATE_FIELDS:
            readings = _numeric_readings(getattr(item, name))
            if len(set(readings.values())) == 2:
                column = {order} if order else orders()[name]
                if len(column) == 1:
                    item = replace(item, **{name: readings[min(column)]})  # type: ignore[arg-type]
        yield item


def _numeric_readings(value: object) -> dict[str, dt.date]:
    found = isinstance(value, str) and _NUMERIC.fullmatch(value)
    return _readings(found) if found else {}
