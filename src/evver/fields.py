"""Finds the fields of evidence under the names that people and programs give them."""

import datetime as dt
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from evver.errors import EvverError
from evver.evidence import Evidence

# Where an item has several names for a field, the first that is filled in counts.
ALIASES = {
    "title": "title headline article_title page_title news_title evidence_title heading name"
    " titles headlines html_title",
    "text": "text content body article_text full_text main_text body_text evidence_text"
    " page_content article_body evidence passage document article snippet description summary"
    " abstract excerpt highlights raw_content html_snippet snippets texts",
    "url": "url link href article_url page_url source_url evidence_url news_url host_page_url"
    " article_link source_link web_address uri permalink urls links domain site website",
    "date": "date published published_date date_published published_at published_on publish_date"
    " publication_date pub_date published_time article_date evidence_date page_age",
    "updated": "updated modified date_modified updated_at modified_at last_modified last_updated"
    " modified_date updated_date",
    "claim": "claim claim_text statement",
    "claim_date": "claim_date date_of_claim statement_date",
    "id": "id evidence_id item_id doc_id document_id uid uuid",
}
CONTENT = ("title", "text", "url")
_NESTS = ("metadata", "meta")
_BARE_URL = re.compile(r"(?:https?://|www\.)\S+", re.IGNORECASE)


def plain_name(name: object) -> str:
    """The same for " Article Title ", "article_title" and "articleTitle"."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", str(name)).casefold())


class Fields:
    """Maps an item's keys to fields. `columns` names a key for a field, in place of the aliases."""

    def __init__(
        self, columns: Mapping[str, str] | None = None, aliases: Mapping[str, str] = ALIASES
    ) -> None:
        self.columns = {
            "text" if field == "snippet" else field: name for field, name in (columns or {}).items()
        }
        if unknown := set(self.columns) - set(aliases):
            raise EvverError(f"{min(unknown)!r} is not a field; they are {', '.join(aliases)}")
        taken = {plain_name(name) for name in self.columns.values()}
        self._names = {
            field: [name for name in map(plain_name, names.split()) if name not in taken]
            for field, names in aliases.items()
        } | {field: [plain_name(name)] for field, name in self.columns.items()}
        self._opened = {*_NESTS, *(n.split(".")[0] for n in self.columns.values() if "." in n)}
        self._match = lru_cache(maxsize=256)(self._match_keys)

    def match(self, keys: Iterable[Any]) -> dict[str, list[Any]]:
        """For each field that is present, its keys in order of preference."""
        return self._match(tuple(keys))

    def _match_keys(self, keys: tuple[Any, ...]) -> dict[str, list[Any]]:
        by_name: dict[str, list[Any]] = {}
        for key in keys:
            by_name.setdefault(plain_name(key), []).append(key)
        found = {
            field: [key for name in names for key in by_name.get(name, ())]
            for field, names in self._names.items()
        }
        return {field: matched for field, matched in found.items() if matched}

    def usable(self, keys: Iterable[Any]) -> bool:
        return not self.match(keys).keys().isdisjoint(CONTENT)

    def require(self, keys: Iterable[Any]) -> None:
        """Fail unless these keys give something to judge, and hold every key that was named."""
        keys = list(keys)
        found = ", ".join(repr(str(key)[:40]) for key in keys[:30] if key != "") or "none"
        for field, name in self.columns.items():
            if field not in self.match(keys):
                raise EvverError(f"there is no column {name!r}. Columns found: {found}")
        if not self.usable(keys):
            raise EvverError(
                f"no title, text or URL column. Columns found: {found}. "
                "Name one with --column, as in --column title=NAME or --column text=NAME"
            )

    def flatten(self, item: Mapping[Any, Any]) -> Mapping[Any, Any]:
        """Bring up what is under `metadata`, and under the start of a dotted column name."""
        nests = [key for key in self._opened if isinstance(item.get(key), Mapping)]
        if not nests:
            return item
        flat = dict(item)
        for key in nests:
            flat |= _dotted(key, flat.pop(key))
            if key in _NESTS:
                flat = {**item[key], **flat}
        return flat

    def evidence(self, item: Mapping[Any, Any]) -> Evidence:
        values = self.values(item)
        if not values.keys() <= ALIASES.keys():
            values = {field: value for field, value in values.items() if field in ALIASES}
        return Evidence(**values, claim_review=self.flatten(item).get("claim_review") is True)

    def values(self, item: Mapping[Any, Any]) -> dict[str, Any]:
        """The value of each field that is filled in."""
        item = self.flatten(item)
        values: dict[str, Any] = {}
        for field, keys in self.match(item).items():
            for key in keys:
                if (value := _value(field, key, item[key])) is not None:
                    values[field] = value
                    break
        if "url" not in values and _BARE_URL.fullmatch(str(item.get("source"))):
            values["url"] = item["source"]  # elsewhere `source` is a name, so it is no alias
        return values


def _dotted(prefix: str, value: Any) -> dict[str, Any]:
    if not isinstance(value, Mapping):
        return {prefix: value}
    return {k: v for key in value for k, v in _dotted(f"{prefix}.{key}", value[key]).items()}


def _value(field: str, key: Any, value: Any) -> Any:
    if isinstance(value, str):
        return value.strip() or None
    if isinstance(value, list | tuple) and all(isinstance(part, str) for part in value):
        return " ".join(value).strip() or None
    if isinstance(value, Mapping | list | tuple):
        if field in CONTENT and plain_name(key) == field:
            raise EvverError(
                f"{key} must be text, not {type(value).__name__}. "
                f"Name the part to read with --column {field}={key}.PART"
            )
        return None
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if value is None or str(value) in ("nan", "NaT", "<NA>"):  # how NumPy and pandas say "empty"
        return None
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if isinstance(value, int if field == "id" else dt.date) and field not in (*CONTENT, "claim"):
        return value
    return str(value)


_DEFAULT = Fields()


def to_evidence(item: object) -> Evidence:
    """Accept a string, an `Evidence`, a dict, or an object with such attributes."""
    if isinstance(item, Evidence):
        return item
    if isinstance(item, str):
        item = item.strip()
        return Evidence(url=item) if _BARE_URL.fullmatch(item) else Evidence(text=item)
    if isinstance(item, Mapping):
        if item and not _DEFAULT.match(_DEFAULT.flatten(item)):
            found = ", ".join(map(repr, list(item)[:30]))
            raise EvverError(f"the item has no title, text or url. Keys found: {found}")
        return _DEFAULT.evidence(item)
    names = [key for keys in _DEFAULT.match(dir(item)).values() for key in keys]
    values = {name: getattr(item, name) for name in (*names, *_NESTS) if hasattr(item, name)}
    values = {name: value for name, value in values.items() if not callable(value)}
    if not _DEFAULT.usable(values):
        raise EvverError(f"expected a string, a dict or an Evidence, not {type(item).__name__}")
    return _DEFAULT.evidence(values)
