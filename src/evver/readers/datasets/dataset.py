"""A whole dataset: finds its files and its format, reads it, and writes a cleaned copy."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from itertools import islice, tee
from pathlib import Path
from typing import IO

from evver.errors import EvverError
from evver.evidence import Evidence
from evver.fields import Fields, plain_name
from evver.flags.dates import read_date, settled
from evver.readers.base import ReadOptions
from evver.readers.datasets.averitec import Averitec, AveritecStore, AveritecSystem
from evver.readers.datasets.base import DatasetOptions, Entry, Glance, Part, split_of
from evver.readers.datasets.documents import Document
from evver.readers.datasets.factify import Factify
from evver.readers.datasets.liar_plus import LiarPlus
from evver.readers.datasets.mocheg import Mocheg, MochegDocuments
from evver.readers.datasets.multifc import MultiFC
from evver.readers.datasets.newsclippings import NewsClippings
from evver.readers.datasets.table import Table
from evver.readers.datasets.verite import Verite, VeriteSearch
from evver.readers.delimited import first_rows
from evver.readers.detect import detect_format
from evver.readers.file import InputFile
from evver.support.output import same_file, user_output, whole_folder

# In order of preference, where a file or a folder fits several.
FORMATS: tuple[type[Part], ...] = (
    LiarPlus,
    MultiFC,
    Mocheg,
    MochegDocuments,
    Factify,
    Verite,
    VeriteSearch,
    NewsClippings,
    Averitec,
    AveritecStore,
    AveritecSystem,
    Table,
)
_SUFFIXES = (".csv", ".tsv", ".json", ".jsonl", ".ndjson", ".parquet", ".xlsx", ".html", ".htm")

log = logging.getLogger(__name__)


class Dataset:
    def __init__(
        self, path: Path, options: DatasetOptions | None = None, ignore: Sequence[Path] = ()
    ) -> None:
        """`ignore` names outputs that may lie inside the dataset's folder."""
        self.options = options = options or DatasetOptions()
        if not (path.is_file() or path.is_dir()):
            what = "no such file or folder" if not path.exists() else "not a file or a folder"
            raise EvverError(f"{path}: {what}")
        if options.claim_date and not read_date(options.claim_date):
            raise EvverError(f"can't read the claim date {options.claim_date!r}; use YYYY-MM-DD")
        self.path = Path(os.path.abspath(path))  # noqa: PTH100 (a link keeps its own neighbours)
        self.root = self.path if path.is_dir() else self.path.parent
        paths = _data_files(self.path, ignore) if path.is_dir() else [self.path]
        files = [InputFile(p, self.name_of(p), options.encoding) for p in paths]
        self.format, files_read = self._choose(files)
        self.parts = self.format.chosen([self.format(file, options) for file in files_read])
        read = set(self.files)
        if unread := [file.name for file in files if file.path not in read]:
            names = ", ".join(unread[:5]) + ", ..." * (len(unread) > 5)
            log.warning("Not read as %s, %d file(s): %s", self.format.name, len(unread), names)

    @cached_property
    def files(self) -> list[Path]:
        """Every file on which the result depends."""
        return sorted({p for part in self.parts for p in (part.file.path, *part.companions())})

    def name_of(self, path: Path) -> str:
        return Path(os.path.relpath(path, self.root)).as_posix()

    def entries(self) -> Iterator[Entry]:
        """Each item with its claim. A claim may also come alone, so that none is lost."""
        for part in self.parts:
            yield from self._entries_of(part)

    def check_target(self, out: Path) -> None:
        """Fail now, not after the audit, if a cleaned copy can't go to `out`."""
        if any(same_file(out, path) for path in (self.path, *self.files)):
            raise EvverError(f"{out} is the input; write the cleaned copy elsewhere")
        if not self.is_folder and out.is_dir():
            raise EvverError(f"{out} is a folder, and a copy of this dataset is a file")
        if self.is_folder and out.exists() and not out.is_dir():
            raise EvverError(f"{out} is a file, and a copy of this dataset is a folder")

    @property
    def is_folder(self) -> bool:
        return self.format.spread or self.path.is_dir()

    def copy(self, keep: Iterator[bool], out: Path) -> None:
        if not self.is_folder:
            out.parent.mkdir(parents=True, exist_ok=True)
            self.parts[0].copy(keep, lambda _: user_output(out))
            return
        # MultiFC's snippets may lie above the file that was named.
        inside = [path.parent for path in self.files] if self.format.spread else []
        root = Path(os.path.commonpath([self.root, *inside]))
        with whole_folder(out, may_equal=True) as folder:

            @contextmanager
            def target(path: Path) -> Iterator[IO[bytes]]:
                copy = folder / path.relative_to(root)
                copy.parent.mkdir(parents=True, exist_ok=True)
                with user_output(copy) if path.suffix == ".gz" else copy.open("wb") as stream:
                    yield stream

            for part in self.parts:
                part.copy(keep, target)

    def _entries_of(self, part: Part) -> Iterator[Entry]:
        split = split_of(part.file.path)
        entries, again = tee(part.entries())
        # `settled` reads the file a second time only if a date is ambiguous.
        passes = [again]
        dated = settled(
            lambda: map(self._dated, passes.pop() if passes else part.entries()),
            self.options.date_order or part.date_order,
        )
        for entry, item in zip(entries, dated, strict=True):
            claim = entry.claim._replace(date=item.claim_date, split=entry.claim.split or split)
            yield Entry(claim, entry.place, entry.evidence and item)

    def _dated(self, entry: Entry) -> Evidence:
        date = entry.claim.date or self.options.claim_date
        return replace(
            entry.evidence or Evidence(), claim=entry.claim.text or None, claim_date=date
        )

    def _choose(self, files: list[InputFile]) -> tuple[type[Part], list[InputFile]]:
        name = self.options.dataset
        named = format_named(name) if name else None
        if named and self.options.columns and not issubclass(named, Table):
            raise EvverError(f"--column does not apply to {named.title}")
        if named and not self.path.is_dir():
            return named, files
        found: dict[type[Part], list[InputFile]] = {}
        for file in files:
            glance = _glance(file)
            kinds = [named] if named else FORMATS
            if kind := next((kind for kind in kinds if kind.recognises(glance)), None):
                found.setdefault(kind, []).append(file)
        if not found:
            raise EvverError(f"{self.path} holds no files of {named.title if named else 'data'}")

        def depth(file: InputFile) -> int:
            return len(file.path.parts)

        best = min(found, key=lambda k: (k is Table, min(map(depth, found[k])), FORMATS.index(k)))
        if self.options.columns and not issubclass(best, Table):
            return Table, files
        if best is NewsClippings:
            # A search that a list of captions names is read through that list.
            lists = [file for file in found[best] if not file.name.endswith("_annotation.json")]
            return best, lists or found[best]
        return best, found[best]


def format_named(name: str) -> type[Part]:
    wanted = plain_name(name).removesuffix("plus").rstrip("12")
    for kind in FORMATS:
        if wanted == plain_name(kind.name).removesuffix("plus"):
            return kind
    raise EvverError(f"unknown dataset {name!r}; use {', '.join(kind.name for kind in FORMATS)}")


def _data_files(folder: Path, ignore: Sequence[Path]) -> list[Path]:
    ignored = {path.resolve() for path in ignore}
    files = []
    for parent, folders, names in os.walk(folder):
        here = Path(parent)
        folders[:] = [f for f in folders if f[0] != "." and (here / f).resolve() not in ignored]
        files += [
            here / name
            for name in names
            if name[0] != "." and name.lower().removesuffix(".gz").endswith(_SUFFIXES)
        ]
    return sorted(files)


def _glance(file: InputFile) -> Glance:
    # A file that can't be read is left to its reader, which says why.
    with suppress(EvverError):
        kind = detect_format(file, ReadOptions(Fields()))
        if kind in ("json", "jsonl"):
            for element in islice(Document(file).elements(), 1):
                keys = element.value if isinstance(element.value, dict) else ()
                return Glance(file.path, frozenset(map(plain_name, keys)), value=element.value)
        elif kind in ("csv", "text"):
            rows = tuple(row for split in first_rows(file).values() for row in split)
            names = (plain_name(cell) for row in rows for cell in row if len(cell) < 40)
            return Glance(file.path, frozenset(names), rows)
    return Glance(file.path)
