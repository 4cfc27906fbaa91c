"""MultiFC: tables of claims, and a file of Google snippets for each claim."""

import logging
import re
import shutil
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from evver.errors import EvverError
from evver.flags.dates import read_date
from evver.readers.datasets import headerless
from evver.readers.datasets.base import Claim, Entry, Glance, Part, Target, item
from evver.readers.delimited import Row
from evver.readers.file import InputFile

COLUMNS = (
    "claimID",
    "claim",
    "label",
    "claimURL",
    "reason",
    "categories",
    "speaker",
    "checker",
    "tags",
    "articleTitle",
    "publishDate",
    "claimDate",
    "entities",
)
_ID = re.compile(r"[a-z]{3,5}-\d{1,7}", re.IGNORECASE)

log = logging.getLogger(__name__)


def _is_claim(cells: list[str]) -> bool:
    return len(cells) >= len(COLUMNS) - 1 and bool(_ID.fullmatch(cells[0]))


def claim_rows(file: InputFile) -> Iterator[dict[str, str]]:
    """Each claim under the names of COLUMNS. The test file has no label."""
    for row in headerless.rows(file, _is_claim, "a claim of MultiFC"):
        if cells := ["" if cell == "None" else cell for cell in row.cells]:
            if any(cells[len(COLUMNS) :]):
                raise EvverError(f"{file.at(row.line)}: the row has over {len(COLUMNS)} cells")
            if len(cells) < len(COLUMNS):
                cells.insert(2, "")
            claim = dict(zip(COLUMNS, cells, strict=False))
            if claim["claimURL"].startswith("/"):  # only PolitiFact's lack their site
                claim["claimURL"] = f"https://www.politifact.com{claim['claimURL']}"
            yield claim


class MultiFC(Part):
    name, title, spread = "multifc", "MultiFC", True
    note = (
        "Where a claim has no date, its fact-check's date stands in. The columns claimURL, reason "
        "and articleTitle also give the verdict away; a cleaned copy leaves them as they are."
    )
    _elsewhere: frozenset[str] = frozenset()

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        return any(map(_is_claim, glance.rows))

    @classmethod
    def chosen(cls, parts: list[Part]) -> list[Part]:
        """`all.tsv` repeats the other files, so it comes last and gives only what they lack."""
        parts = sorted(parts, key=lambda part: part.file.path.stem == "all")
        seen: set[str] = set()
        for part in parts:
            assert isinstance(part, MultiFC)
            part._elsewhere = frozenset(seen.intersection(part._ids))
            if part._elsewhere:
                count = len(part._elsewhere)
                log.warning("%s: %d claim(s) are in another file too", part.file.name, count)
            seen.update(part._ids)
        return parts

    def entries(self) -> Iterator[Entry]:
        labels = self._labels()
        for row in self._claims():
            # What appeared after the fact-check appeared after the claim too.
            date = next((d for d in (row["claimDate"], row["publishDate"]) if read_date(d)), None)
            label = row["label"] or labels.get(row["claimID"], "")
            ruling = f"{row['articleTitle']}\n{row['reason']}".strip()
            claim = Claim(row["claimID"], row["claim"], label, date, row["claimURL"], ruling)
            yield Entry(claim)
            file = self.beside(self._snippets / claim.id)
            for snippet in _snippets(file):
                if cells := snippet.cells:
                    yield Entry(
                        claim, file.at(snippet.line), item(cells[1], cells[2:-1], cells[-1])
                    )

    def copy(self, keep: Iterator[bool], target: Target) -> None:
        for path in [self.file.path, *self._label_files()]:
            with self.beside(path).open() as source, target(path) as out:
                shutil.copyfileobj(source, out)
        for row in self._claims():
            file = self.beside(self._snippets / row["claimID"])
            if file.path.is_file():
                lines = [s.raw for s in _snippets(file) if not s.cells or next(keep)]
                with target(file.path) as out:
                    file.writer(out).write("".join(lines))

    def companions(self) -> list[Path]:
        files = [self._snippets / name for name in self._ids]
        return [*self._label_files(), *filter(Path.is_file, files)]

    def _claims(self) -> Iterator[dict[str, str]]:
        seen = set(self._elsewhere)
        for row in claim_rows(self.file):
            if row["claimID"] not in seen:
                seen.add(row["claimID"])
                yield row

    @cached_property
    def _ids(self) -> list[str]:
        ids = [row["claimID"] for row in claim_rows(self.file)]
        if twice := len(ids) - len(set(ids)):
            log.warning("%s: %d claim(s) stand twice and are read once", self.file.name, twice)
        return list(dict.fromkeys(ids))

    @cached_property
    def _snippets(self) -> Path:
        for folder in self.file.path.parents[:2]:
            if (folder / "snippets").is_dir():
                return folder / "snippets"
        raise EvverError(f"{self.file.name}: MultiFC's folder `snippets` is not beside it")

    def _label_files(self) -> list[Path]:
        path = self.file.path
        files = [path.with_stem(f"{path.stem}{dash}labels") for dash in "-_"]
        return list(filter(Path.is_file, files))

    def _labels(self) -> dict[str, str]:
        def is_label(cells: list[str]) -> bool:
            return len(cells) > 1 and bool(_ID.fullmatch(cells[0]))

        return {
            row.cells[0]: row.cells[1]
            for path in self._label_files()
            for row in headerless.rows(self.beside(path), is_label, "a claim's id and label")
            if row.cells
        }


def _snippets(file: InputFile) -> Iterator[Row]:
    def is_snippet(cells: list[str]) -> bool:
        return len(cells) > 3 and cells[0].isdecimal()

    if file.path.is_file():
        yield from headerless.rows(file, is_snippet, "a rank, title, snippet and URL", "\t")
