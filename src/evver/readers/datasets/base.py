"""What every dataset's reader offers."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any, ClassVar, NamedTuple

from evver.evidence import DateLike, Evidence, clipped
from evver.readers.file import InputFile

_SPLIT = re.compile(r"(?<![a-z])(?:train|dev|val|test)(?:ing|id|idation)?(?![a-z])")

Target = Callable[[Path], AbstractContextManager[IO[bytes]]]
"""Opens the cleaned copy of an input file."""


class Claim(NamedTuple):
    id: str = ""
    text: str = ""
    label: str = ""
    date: DateLike = None
    page: str = ""
    """The address of its fact-check."""
    ruling: str = ""
    """The fact-checker's own words."""
    split: str = ""


class Entry(NamedTuple):
    claim: Claim
    place: str = ""
    evidence: Evidence | None = None
    """None stands for a claim that has no evidence."""


@dataclass(frozen=True)
class DatasetOptions:
    dataset: str | None = None
    columns: Mapping[str, str] = field(default_factory=dict)
    encoding: str | None = None
    format: str | None = None
    claims: Path | None = None
    """AVeriTeC's gold file, for evidence that is stored apart from its claims."""
    claim_date: str | None = None
    date_order: str | None = None


class Glance(NamedTuple):
    """The start of a file, from which its dataset is recognised."""

    path: Path
    names: frozenset[str] = frozenset()
    """Its first cells or keys, as `plain_name` spells them."""
    rows: tuple[list[str], ...] = ()
    value: Any = None
    """Its first JSON value."""


class Part(ABC):
    """One file of a dataset, with the files that belong to it."""

    name: ClassVar[str]
    title: ClassVar[str]
    note: ClassVar[str] = ""
    """What a reader of the report must know about this dataset."""
    date_order: ClassVar[str | None] = None
    spread: ClassVar[bool] = False
    """Whether the evidence is in other files, so that a cleaned copy is a folder."""

    def __init__(self, file: InputFile, options: DatasetOptions) -> None:
        self.file, self.options = file, options

    @classmethod
    @abstractmethod
    def recognises(cls, glance: Glance) -> bool: ...

    @classmethod
    def chosen(cls, parts: list["Part"]) -> list["Part"]:
        """Of a folder's files, those to read. Some datasets come in two copies."""
        return parts

    @abstractmethod
    def entries(self) -> Iterator[Entry]: ...

    @abstractmethod
    def copy(self, keep: Iterator[bool], target: Target) -> None:
        """Write the files again, taking one answer from `keep` for each item of evidence."""

    def companions(self) -> list[Path]:
        """The other files that are read."""
        return []

    def beside(self, path: Path) -> InputFile:
        """A companion, named as the file itself is: from the dataset's root."""
        name = Path(self.file.name).parent / os.path.relpath(path, self.file.path.parent)
        return InputFile(path, os.path.normpath(name), self.options.encoding)


def split_of(path: Path) -> str:
    """The split that a file's name or its folder's names, or nothing."""
    for name in (path.name, path.parent.name):
        if found := _SPLIT.search(name.lower()):
            return found[0]
    return ""


def text_of(value: Any) -> str:
    """A JSON value or a cell as text. A list of sentences is joined."""
    if isinstance(value, list):
        return " ".join(filter(None, map(text_of, value)))
    return "" if value is None else str(value).strip()


def item(title: Any = None, text: Any = None, url: Any = None) -> Evidence:
    title, text, url = (clipped(text_of(value)) or None for value in (title, text, url))
    return Evidence(title, text, url)
