"""Chooses a reader from what a file holds. Its name only breaks ties."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evver.errors import EvverError
from evver.readers.base import Reader, ReadOptions
from evver.readers.delimited import DelimitedReader, find_layout, looks_like_table
from evver.readers.file import BOM, InputFile, input_file
from evver.readers.json_files import JsonReader, is_json_lines
from evver.readers.lines import LinesReader
from evver.readers.pages import HTML_START, HTML_SUFFIXES, PageReader

_JSON_START = re.compile(r'\{\s*["}]|\[\s*(?:[{\[\]]|"(?:[^"\\]|\\.)*"\s*[,\]])')
_UNREADABLE = {
    b"%PDF": "a PDF",
    b"\xd0\xcf\x11\xe0": "an old Excel or Word file",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"BZh9": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x28\xb5\x2f\xfd": "a zstd archive",
}


@contextmanager
def open_reader(path: str | Path, options: ReadOptions | None = None) -> Iterator[Reader]:
    options = options or ReadOptions()
    with input_file(path, options.encoding) as file:
        yield reader_for(file, options)


def reader_for(file: InputFile, options: ReadOptions) -> Reader:
    kind = options.format or detect_format(file, options)
    # The two heavy libraries load only for their own formats.
    if kind == "parquet":
        from evver.readers.parquet import ParquetReader

        return ParquetReader(file, options.fields)
    if kind == "xlsx":
        from evver.readers.workbook import WorkbookReader

        return WorkbookReader(file, options.fields)
    if kind == "html":
        return PageReader(file)
    if kind in ("json", "jsonl"):
        return JsonReader(file, options.fields, by_line=kind == "jsonl")
    return DelimitedReader(file, options.fields) if kind == "csv" else LinesReader(file)


def detect_format(file: InputFile, options: ReadOptions) -> str:
    head = file.head(8)
    if head.startswith(b"PAR1"):
        return "parquet"
    if head.startswith(b"PK\x03\x04"):
        return "xlsx"
    for magic, what in _UNREADABLE.items():
        if head.startswith(magic):
            raise EvverError(f"{file.name} is {what}, which evver does not read")
    if file.suffix in (".parquet", ".xlsx"):
        raise EvverError(f"{file.name} is damaged, or not in the format that its name says")
    if file.suffix in HTML_SUFFIXES:
        return "html"
    with file.text() as stream:
        start = stream.read(8192).removeprefix(BOM).strip()
    if len(re.findall(r"[\0-\x08\x0e-\x1a]", start)) > max(2, len(start) // 50):
        raise EvverError(f"{file.name} is not text. If it is, name its encoding with --encoding")
    if not start:
        return "text"
    if HTML_START.match(start):
        return "html"
    if _JSON_START.match(start) or file.suffix in (".json", ".jsonl", ".ndjson"):
        return "jsonl" if is_json_lines(file) else "json"
    if file.suffix in (".csv", ".tsv") or options.fields.columns:
        return "csv"
    return "csv" if looks_like_table(find_layout(file, options.fields), options.fields) else "text"
