"""Datasets in JSON. An array or JSON Lines is streamed, an element at a time."""

import json
import re
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from evver.errors import EvverError
from evver.evidence import Evidence
from evver.fields import Fields
from evver.readers.base import located
from evver.readers.datasets.base import Claim, Entry, Part, Target
from evver.readers.file import BOM, MAX_ROW_CHARACTERS, InputFile
from evver.readers.json_files import is_json_lines, parse_json, read_document, write_json
from evver.readers.search import Slot, find_items, remove

_BLOCK = 1 << 18
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False)


class Element(NamedTuple):
    line: int
    before: str
    """The white space before it."""
    raw: str
    value: Any


class Found(NamedTuple):
    claim: Claim
    slot: Slot | None = None
    evidence: Evidence | None = None


class Document:
    """The elements of a JSON file, and the text around them. A lone object is one element."""

    def __init__(self, file: InputFile) -> None:
        self._file = file
        with file.text() as stream:
            start = stream.read(8192)
        self.by_line = is_json_lines(file)
        self.is_array = not self.by_line and start.removeprefix(BOM).lstrip().startswith("[")
        self.opening = start[: start.index("[") + 1] if self.is_array else BOM * (start[:1] == BOM)
        self.closing = ""
        """Known once the elements have been read."""

    def elements(self) -> Iterator[Element]:
        file = self._file
        if self.is_array:
            yield from self._in_array()
            return
        for line, text in file.lines() if self.by_line else [(1, read_document(file))]:
            if text.removeprefix(BOM).strip():
                yield Element(line, "", text.removeprefix(BOM), parse_json(text, file, line))

    def _in_array(self) -> Iterator[Element]:
        with self._file.text() as stream:
            line = 1 + stream.read(len(self.opening)).count("\n")
            text, at, first = "", 0, True
            while True:
                start = _after_space(text, at)
                try:
                    if first and text[start] == "]":
                        break
                    value, end = _DECODER.raw_decode(text, start)
                    after = _after_space(text, end)
                    if text[after] not in ",]":
                        raise ValueError
                except (ValueError, IndexError, RecursionError):
                    # The element may only be cut off by the end of the block.
                    more = stream.read(max(_BLOCK, len(text) - at))
                    if not more or len(text) - at > MAX_ROW_CHARACTERS:
                        raise self._error(text[at:], line, bool(more)) from None
                    text, at = text[at:] + more, 0
                    continue
                line += text.count("\n", at, start)
                yield Element(line, text[at:start], text[start:end], value)
                line += text.count("\n", start, after)
                at, first = (end if text[after] == "]" else after + 1), False
                if text[after] == "]":
                    break
            self.closing = text[at:] + stream.read(_BLOCK)
        if self.closing.strip() != "]":
            raise EvverError(f"{self._file.at(line)}: not valid JSON: text follows the array")

    def _error(self, text: str, line: int, too_long: bool) -> EvverError:
        problem, line_in_text = "a comma or the array's end is missing", 1
        try:
            end = _DECODER.raw_decode(text, _after_space(text, 0))[1]
            line_in_text += text.count("\n", 0, end)
        except json.JSONDecodeError as error:
            problem, line_in_text = error.msg, error.lineno
        except (ValueError, RecursionError) as error:
            problem = str(error)
        if too_long:
            problem += f", or an element is over {MAX_ROW_CHARACTERS:,} characters"
        return EvverError(f"{self._file.at(line + line_in_text - 1)}: not valid JSON: {problem}")


def _after_space(text: str, at: int) -> int:
    space = _SPACE.match(text, at)
    return space.end() if space else at


def _dump(element: Element) -> str:
    """A changed element, in the style of its old text."""
    body = element.raw.rstrip()
    margin = element.before.rpartition("\n")[2]
    style = re.match(r"\s*[\[{](\r?\n)([ \t]*)", body)
    indent = style and style[2].removeprefix(margin)
    text = json.dumps(element.value, indent=indent, ensure_ascii=body.isascii())
    return (text.replace("\n", style[1] + margin) if style else text) + element.raw[len(body) :]


class JsonPart(Part):
    @abstractmethod
    def find(self, value: Any, number: int, file: InputFile) -> Iterator[Found]:
        """The claims and the evidence in one element. A slot with no parent is all of it."""

    def take_out(self, value: Any, slots: list[Slot]) -> bool:
        """Remove evidence from an element. Returns whether the element stays."""
        remove(value, slots)
        return slots[0].parent is not None

    def entries(self) -> Iterator[Entry]:
        return self.entries_of(self.file)

    def copy(self, keep: Iterator[bool], target: Target) -> None:
        self.copy_of(self.file, keep, target)

    def entries_of(self, file: InputFile) -> Iterator[Entry]:
        for place, _, found in self._read(file, Document(file)):
            for claim, slot, evidence in found:
                yield Entry(
                    claim, f"{place}, {slot.path}" if slot and slot.path else place, evidence
                )

    def copy_of(self, file: InputFile, keep: Iterator[bool], target: Target) -> None:
        document = Document(file)

        def pieces() -> Iterator[str]:
            yield document.opening
            comma = ""
            for _, element, found in self._read(file, document):
                dropped = [f.slot for f in found if f.slot and not next(keep)]
                if not dropped or self.take_out(element.value, dropped):
                    yield comma + element.before + (_dump(element) if dropped else element.raw)
                    comma = "," * document.is_array
            yield document.closing

        with target(file.path) as out:
            write_json(file, out, pieces())

    def _read(
        self, file: InputFile, document: Document
    ) -> Iterator[tuple[str, Element, list[Found]]]:
        for number, element in enumerate(document.elements()):
            place = f"{file.name}, [{number}]" if document.is_array else file.name
            place = file.at(element.line) if document.by_line else place
            with located(place):
                try:
                    found = list(self.find(element.value, number, file))
                except RecursionError as error:
                    raise EvverError("the JSON is nested too deeply") from error
            yield place, element, found


def an_object(value: Any, *keys: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise EvverError(f"expected an object, not {value!r:.40}")
    if missing := [key for key in keys if key not in value]:
        raise EvverError(f"it has no {missing[0]!r}. Keys found: {', '.join(list(value)[:30])}")
    return value


def slots(owner: dict[str, Any], key: str, path: str = "") -> list[Slot]:
    """The members of a list under a key, which may be missing."""
    members = owner.get(key) or []
    if not isinstance(members, list):
        raise EvverError(f"{path}{key} must be a list, not {members!r:.40}")
    return [Slot(f"{path}{key}[{n}]", member, members, n) for n, member in enumerate(members)]


def items_in(value: Any, fields: Fields) -> list[Slot]:
    """What `evver check` would find in one element."""
    outer = [value]
    return [
        slot._replace(path="", parent=None)
        if slot.parent is outer
        else slot._replace(path=slot.path.removeprefix("[0]").lstrip("."))
        for slot in find_items(outer, fields)
    ]
