"""What every reader offers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import IO, Any, NamedTuple, Protocol

from evver.errors import EvverError
from evver.evidence import Evidence
from evver.fields import Fields


@dataclass(frozen=True)
class ReadOptions:
    fields: Fields = field(default_factory=Fields)
    encoding: str | None = None
    format: str | None = None


class Record(NamedTuple):
    place: str
    """Where the item is, such as "results.csv, line 7"."""
    evidence: Evidence
    row: Mapping[str, Any]
    """The item's own keys and values."""


class Reader(Protocol):
    def records(self) -> Iterator[Record]: ...

    def copy(self, keep: Iterator[bool], out: IO[bytes]) -> None:
        """Write the input again, taking one answer from `keep` for each of its records."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Put a place before the message of any input error."""
    try:
        yield
    except EvverError as error:
        raise EvverError(f"{place}: {error}") from error


def record(place: str, row: Mapping[str, Any], fields: Fields) -> Record:
    with located(place):
        return Record(place, fields.evidence(row), row)
