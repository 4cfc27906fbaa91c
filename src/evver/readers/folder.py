"""A folder of saved pages or responses, read as one input."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path

from evver.readers.base import ReadOptions, Record
from evver.readers.detect import open_reader
from evver.readers.pages import pages_in
from evver.support.output import user_output


class FolderReader:
    def __init__(self, folder: Path, options: ReadOptions) -> None:
        self._folder, self._options = folder, options
        self._files = pages_in(folder)
        self._counts: dict[Path, int] = {}

    def records(self) -> Iterator[Record]:
        for path in self._files:
            count = 0
            with open_reader(path, self._options) as reader:
                for record in reader.records():
                    count += 1
                    if record.evidence.id is None:
                        record = record._replace(evidence=replace(record.evidence, id=record.place))
                    yield record
            self._counts[path] = count

    def copy(self, keep: Iterator[bool], out: Path) -> None:
        """Write the files that keep an item, under their own names. Call `records` first."""
        for path in self._files:
            verdicts = list(islice(keep, self._counts[path]))
            if any(verdicts):
                target = out / path.relative_to(self._folder)
                target.parent.mkdir(parents=True, exist_ok=True)
                with open_reader(path, self._options) as reader, user_output(target) as stream:
                    reader.copy(iter(verdicts), stream)
