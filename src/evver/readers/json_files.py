"""JSON and JSON Lines."""

import json
import logging
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import IO, Any

from evver.errors import EvverError
from evver.evidence import Evidence
from evver.fields import Fields, to_evidence
from evver.readers.base import Record, located
from evver.readers.file import BOM, MAX_ROW_CHARACTERS, InputFile
from evver.readers.pages import page_html, with_page
from evver.readers.search import Slot, find_items, remove, unread_lists

MAX_DOCUMENT_CHARACTERS = 250_000_000
"""A JSON document is loaded whole. JSON Lines has no such limit."""
_ITEMS_SEARCHED_FOR_KEYS = 1000

log = logging.getLogger(__name__)


def is_json_lines(file: InputFile) -> bool:
    """Whether the file holds a value a line, whatever its name says."""
    with file.text() as stream:
        lines = iter(lambda: stream.readline(MAX_ROW_CHARACTERS), "")
        first = list(islice(filter(None, (x.removeprefix(BOM).strip() for x in lines)), 2))
    if len(first) < 2:
        return not first
    try:
        json.loads(first[0])
    except (ValueError, RecursionError):
        # The first row may be the broken one.
        return all(line.startswith('{"') for line in first) and not first[0].endswith(("[", ","))
    return True


def parse_json(text: str, file: InputFile, line: int = 1) -> Any:
    try:
        return json.loads(text.removeprefix(BOM).rstrip(), strict=False)
    except json.JSONDecodeError as error:
        place = file.at(line + error.lineno - 1)
        raise EvverError(f"{place}: not valid JSON: {error.msg} (column {error.colno})") from error
    except (ValueError, RecursionError) as error:
        raise EvverError(f"{file.at(line)}: JSON that can't be read: {error}") from error


def read_document(file: InputFile) -> str:
    with file.text() as stream:
        too_large = file.path.stat().st_size > 2 * MAX_DOCUMENT_CHARACTERS
        text = "" if too_large else stream.read(MAX_DOCUMENT_CHARACTERS + 1)
    if too_large or len(text) > MAX_DOCUMENT_CHARACTERS:
        raise EvverError(
            f"{file.name}: a JSON document may have {MAX_DOCUMENT_CHARACTERS:,} characters. "
            "Save it as JSON Lines, which has no limit"
        )
    return text


def dump_like(value: Any, original: str) -> str:
    """JSON in the style of the text that it came from."""
    body = original.removeprefix(BOM)
    indent = re.match(r"\s*[\[{]\r?\n([ \t]*)", body)
    text = json.dumps(value, indent=indent and indent[1], ensure_ascii=body.isascii())
    return BOM * original.startswith(BOM) + text + body[len(body.rstrip()) :]


def write_json(file: InputFile, out: IO[bytes], pieces: Iterable[str]) -> None:
    writer = file.writer(out)
    for piece in pieces:
        try:
            writer.write(piece)
        except UnicodeEncodeError:  # the input had it as an escape
            writer.write(re.sub(r"[^\0-\x7f\ufeff]", lambda c: json.dumps(c[0])[1:-1], piece))


def json_evidence(item: Any, fields: Fields) -> Evidence:
    if isinstance(item, dict):
        own = fields.evidence(item)
        return with_page(item, own) or own
    if not isinstance(item, str | None):
        raise EvverError(f"expected an object or a string, not {item!r:.40}")
    return to_evidence(item or "")


class JsonReader:
    """One JSON document, or a document a line."""

    def __init__(self, file: InputFile, fields: Fields, by_line: bool) -> None:
        self._file, self._fields, self._by_line = file, fields, by_line

    def records(self) -> Iterator[Record]:
        items = self._items()
        first = list(self._until_usable(items))
        for place, item in chain(first, items):
            with located(place):
                evidence = json_evidence(item, self._fields)
            yield Record(place, evidence, item if isinstance(item, dict) else {})

    def copy(self, keep: Iterator[bool], out: IO[bytes]) -> None:
        write_json(self._file, out, self._filtered(keep))

    def _filtered(self, keep: Iterator[bool]) -> Iterator[str]:
        unread: set[str] = set()
        for _, text, value, slots in self._documents():
            unread.update(unread_lists(value, slots, self._fields))
            dropped = [slot for slot in slots if not next(keep)]
            if not dropped:
                yield text
            elif dropped[0].parent is not None:
                remove(value, dropped)
                yield dump_like(value, text)
            else:
                yield BOM * text.startswith(BOM)
        if unread:
            names = ", ".join(sorted(unread))
            log.warning("%s: copied without being judged: %s", self._file.name, names)

    def _documents(self) -> Iterator[tuple[str, str, Any, list[Slot]]]:
        file = self._file
        for line, text in file.lines() if self._by_line else [(1, read_document(file))]:
            if text.removeprefix(BOM).strip():
                place = file.at(line) if self._by_line else file.name
                value = parse_json(text, file, line)
                try:
                    slots = find_items(value, self._fields)
                except RecursionError as error:
                    raise EvverError(f"{place}: the JSON is nested too deeply") from error
                yield place, text, value, slots

    def _items(self) -> Iterator[tuple[str, Any]]:
        for place, _, _, slots in self._documents():
            for slot in slots:
                yield f"{place}, {slot.path}" if slot.path else place, slot.item

    def _until_usable(self, items: Iterator[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
        """Read on until the keys seen are enough: JSON objects leave out what they lack."""
        keys: dict[str, None] = {}
        for place, item in islice(items, _ITEMS_SEARCHED_FOR_KEYS):
            yield place, item
            if isinstance(item, str) or (isinstance(item, dict) and page_html(item)):
                return
            keys |= dict.fromkeys(self._fields.flatten(item) if isinstance(item, dict) else ())
            matched = self._fields.match(keys)
            if self._fields.usable(keys) and self._fields.columns.keys() <= matched.keys():
                return
        if keys:
            with located(self._file.name):
                self._fields.require(keys)
