"""Any table or JSON, read by the names of its columns."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, ClassVar

from evver.errors import EvverError
from evver.evidence import Evidence, clipped
from evver.fields import ALIASES, CONTENT, Fields
from evver.readers.base import Reader, ReadOptions, located
from evver.readers.datasets.base import Claim, Entry, Glance, Target
from evver.readers.datasets.documents import Found, JsonPart, items_in, slots
from evver.readers.detect import detect_format, reader_for
from evver.readers.file import InputFile
from evver.readers.json_files import json_evidence
from evver.readers.search import Slot

CLAIM_ALIASES = {
    "claim_id": "claim_id",
    "label": "claim_label label gold_label verdict veracity",
    "split": "split",
    "claim_url": "fact_check_url fact_checking_article review_url claim_url",
    "ruling": "ruling ruling_outline",
}
_LISTS = Fields(aliases={"text": f"{ALIASES['text']} evidences passages documents results sources"})


class DatasetFields(Fields):
    """One huge page among a dataset's many is clipped, not refused."""

    def values(self, item: Mapping[Any, Any]) -> dict[str, Any]:
        values = super().values(item)
        return values | {field: clipped(values[field]) for field in CONTENT if field in values}


def rows_of(file: InputFile, fields: Fields) -> Iterator[dict[str, Any]]:
    return (fields.values(record.row) for record in reader_for(file, ReadOptions(fields)).records())


class Table(JsonPart):
    """A row for each item of evidence or, in JSON, an object for each claim with a list of them."""

    name, title = "table", "a table of evidence"
    aliases: ClassVar[Mapping[str, str]] = ALIASES | CLAIM_ALIASES

    @classmethod
    def recognises(cls, glance: Glance) -> bool:
        return True

    def claim(self, values: dict[str, Any]) -> Claim:
        def text(field: str) -> str:
            return str(values.get(field, ""))

        return Claim(
            text("claim_id"),
            text("claim"),
            text("label"),
            values.get("claim_date"),
            text("claim_url"),
            text("ruling"),
            text("split"),
        )

    def entries(self) -> Iterator[Entry]:
        if self._reader:
            for record in self._reader.records():
                yield Entry(self.claim(self._fields.values(record.row)), *record[:2])
            return
        self._keys: dict[str, None] = {}
        self._has_strings = False
        yield from super().entries()
        if self._keys and (self._fields.columns or not self._has_strings):
            with located(self.file.name):
                self._fields.require(self._keys)

    def copy(self, keep: Iterator[bool], target: Target) -> None:
        if not self._reader:
            self._keys = {}
            super().copy(keep, target)
            return
        with target(self.file.path) as out:
            self._reader.copy(keep, out)

    def find(self, value: Any, number: int, file: InputFile) -> Iterator[Found]:
        if owners := list(self._claims_with_lists(value, "")):
            for path, owner, keys in owners:
                # The rest describes the claim: its `url` or `title` is not that of its evidence.
                values = self._values({k: v for k, v in owner.items() if k not in keys})
                self._keys |= dict.fromkeys(keys)
                given = {"claim_id": values.get("id", ""), "claim_date": values.get("date")}
                claim = self.claim(given | values)
                yield Found(claim)
                for slot in (slot for key in keys for slot in slots(owner, key, path)):
                    yield Found(claim, slot, self._evidence(slot))
            return
        for slot in items_in(value, self._fields):
            values = self._values(slot.item) if isinstance(slot.item, dict) else {}
            yield Found(self.claim(values), slot, self._evidence(slot))

    def _claims_with_lists(self, value: Any, path: str) -> Iterator[tuple[str, Any, list[str]]]:
        if isinstance(value, list):
            for number, inner in enumerate(value):
                yield from self._claims_with_lists(inner, f"{path.rstrip('.')}[{number}].")
        elif isinstance(value, dict):
            matched = self._fields.match(value)
            if not any(isinstance(value[key], str) for key in matched.get("claim", ())):
                for key, inner in value.items():
                    yield from self._claims_with_lists(inner, f"{path}{key}.")
            elif keys := [key for key in value if self._is_evidence_list(key, value, matched)]:
                yield path, value, keys

    def _is_evidence_list(self, key: str, owner: Any, matched: dict[str, list[Any]]) -> bool:
        members = owner[key]
        if not isinstance(members, list) or key == "claimReview":
            return False
        if any(isinstance(member, dict) for member in members):
            return any(isinstance(m, dict) and self._fields.usable(m) for m in members)
        if "text" in self._fields.columns and members:
            return key in matched.get("text", ())
        return key in matched.get("text", ()) or bool(_LISTS.match([key]))

    def _values(self, row: dict[str, Any]) -> dict[str, Any]:
        if len(self._keys) < 1000:
            self._keys |= dict.fromkeys(self._fields.flatten(row))
        return self._fields.values(row)

    def _evidence(self, slot: Slot) -> Evidence:
        if isinstance(slot.item, dict):
            self._values(slot.item)
        elif isinstance(slot.item, str):
            self._has_strings = True
            return json_evidence(clipped(slot.item), self._fields)
        return json_evidence(slot.item, self._fields)

    @cached_property
    def _fields(self) -> Fields:
        every = dict.fromkeys(Table.aliases, "")
        return DatasetFields(self.options.columns, every | dict(self.aliases))

    @cached_property
    def _reader(self) -> Reader | None:
        """None for JSON, which is read here because its claims may hold their evidence."""
        how = ReadOptions(self._fields, self.options.encoding, self.options.format)
        kind = how.format or detect_format(self.file, how)
        if kind in ("json", "jsonl"):
            return None
        if kind == "text" and self.name != Table.name:
            raise EvverError(f"{self.file.name} does not have the columns of {self.title}")
        return reader_for(self.file, how)
