"""An input's bytes and lines, whether it is a file, a gzip file or a pipe."""

import codecs
import gzip
import io
import shutil
import sys
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import IO, cast

from bs4.dammit import EncodingDetector, UnicodeDammit

from evver.errors import EvverError

MAX_ROW_CHARACTERS = 16_000_000
"""The most for a row with all its other columns, so that a file with no line ends is refused."""
BOM = "\ufeff"


class InputFile:
    """An input that can be read more than once."""

    def __init__(self, path: Path, name: str, encoding: str | None = None) -> None:
        self.path, self.name, self.named_encoding = path, name, encoding
        self.suffix = Path(name.lower().removesuffix(".gz")).suffix

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with self.path.open("rb") as stream:
            if not stream.peek(2).startswith(b"\x1f\x8b"):
                yield stream
                return
            try:
                yield cast("IO[bytes]", gzip.GzipFile(fileobj=stream))
            except (EOFError, zlib.error, gzip.BadGzipFile) as error:
                raise EvverError(f"{self.name}: the gzip file is damaged: {error}") from error

    def head(self, size: int) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    @cached_property
    def encoding(self) -> str:
        if self.named_encoding:
            try:
                b"x".decode(self.named_encoding, "ignore")
            except LookupError as error:
                raise EvverError(f"unknown encoding {self.named_encoding!r}") from error
            return self.named_encoding
        if marked := EncodingDetector.strip_byte_order_mark(self.head(4))[1]:
            return marked
        # The file is streamed, so the library sees a sample: the lines that are not plain ASCII.
        with self.open() as stream:
            lines = iter(partial(stream.readline, 4 * MAX_ROW_CHARACTERS), b"")
            sample = b"".join(islice((line for line in lines if not line.isascii()), 50))
        dammit = UnicodeDammit(sample or b" ", user_encodings=["utf-8", "windows-1252"])
        return dammit.original_encoding or "utf-8"

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """The text with its own line ends and byte order mark, so that it can be copied exactly."""
        with self.open() as stream:
            try:
                yield io.TextIOWrapper(stream, self.encoding, newline="")
            except UnicodeError as error:
                raise EvverError(
                    f"{self.name}, line {self._undecodable_line()}: this is not "
                    f"{self.encoding} text. Name the file's encoding with --encoding"
                ) from error

    def _undecodable_line(self) -> int:
        decoder = codecs.getincrementaldecoder(self.encoding)()
        number = 1
        with self.open() as stream:
            for number, line in enumerate(stream, 1):
                try:
                    decoder.decode(line)
                except UnicodeError:
                    return number
        return number

    def lines(self) -> Iterator[tuple[int, str]]:
        with self.text() as stream:
            for number, line in enumerate(
                iter(partial(stream.readline, MAX_ROW_CHARACTERS + 1), ""), 1
            ):
                if len(line) > MAX_ROW_CHARACTERS:
                    raise EvverError(
                        f"{self.at(number)}: the line is over the limit of "
                        f"{MAX_ROW_CHARACTERS:,} characters"
                    )
                yield number, line

    def at(self, line: int) -> str:
        return f"{self.name}, line {line}"

    def writer(self, out: IO[bytes]) -> codecs.StreamWriter:
        """Writes text to `out` in this file's encoding."""
        return codecs.getwriter(self.encoding)(out)


@contextmanager
def input_file(path: str | Path, encoding: str | None = None) -> Iterator[InputFile]:
    """Open a path, or standard input for `-`. A pipe is saved first, to be read twice."""
    name, path = str(path), Path(path)
    if name != "-" and path.is_dir():
        raise EvverError(f"{name} is a folder; name the files in it")
    if name != "-" and not path.exists():
        raise EvverError(f"{name}: no such file")
    if name != "-" and path.is_file():
        yield InputFile(path, name, encoding)
        return
    with tempfile.TemporaryDirectory(prefix="evver-") as folder:
        saved = Path(folder) / "input"
        with saved.open("wb") as copy, sys.stdin.buffer if name == "-" else path.open("rb") as pipe:
            shutil.copyfileobj(pipe, copy)
        yield InputFile(saved, "standard input" if name == "-" else name, encoding)
