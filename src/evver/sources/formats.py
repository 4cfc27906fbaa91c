"""Reads ratings as their makers publish them, and users' own tables and lists."""

import datetime as dt
import json
import logging
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from evver.errors import EvverError
from evver.fields import plain_name
from evver.sources.index import entry_key
from evver.sources.scale import FACT_CHECKER, POINTS, Rating
from evver.sources.table import Table

MAX_TABLE_BYTES = 50_000_000
_WORDS = {plain_name(level): level for level in (*POINTS, FACT_CHECKER)} | {
    word: level
    for level, words in {
        "high": "allow allowed credible reliable trusted",
        "very-low": "block blocked deny fake conspiracy",
        "low": "unreliable rumor",
        FACT_CHECKER: "factchecked factcheck",
    }.items()
    for word in words.split()
}
_RATING_COLUMNS = (
    "rating",
    "factualreporting",
    "reporting",
    "factuality",
    "label",
    "category",
    "credibility",
    "action",
    "status",
)
_LIN_STEPS = ((0.8, "high"), (0.6, "mostly-factual"), (0.4, "mixed"), (0.2, "low"), (0, "very-low"))
_CRED1_FACTUAL = {"VL": Rating("very-low"), "L": Rating("low"), "M": Rating("mixed", "low")}
_LIST_KINDS = {
    "block": r"block|blacklist|deny|misinfo|(?:dis|un|no[nt].?)(?:allow|reliable|trust|credible)",
    "allow": r"allow|white.?list|trusted|credible|reliable",
    "ifcn": r"ifcn",
}

log = logging.getLogger(__name__)

Entry = tuple[str, str, Rating]
"""Where it stands, its site as written, and its rating."""


def read_table(path: Path, list_kind: str | None = None) -> Table:
    """`list_kind` says what a plain list of sites is: `allow`, `block` or `ifcn`."""
    if not path.is_file():
        raise EvverError(f"{path}: no such file of ratings")
    if path.stat().st_size > MAX_TABLE_BYTES:
        raise EvverError(f"{path} is over the limit of {MAX_TABLE_BYTES:,} bytes for ratings")
    date = dt.date.fromtimestamp(path.stat().st_mtime).isoformat()
    data = path.read_bytes()
    aliases: dict[str, str] = {}
    if data[:100].lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n").startswith(b"{"):
        kind, (entries, aliases, dated) = "mbfc", _mbfc(path, data)
        date = dated or date
    else:
        kind, entries = _table_or_list(path, list_kind)
    table = Table(path.stem, kind, date, _keyed(entries, strict=kind == "user"), aliases)
    if not table.entries and kind != "user":
        raise EvverError(f"{path} rates no site")
    return table


def _keyed(entries: Iterable[Entry], strict: bool) -> dict[str, Rating]:
    keyed: dict[str, Rating] = {}
    skipped = []
    for place, site, rating in entries:
        key = entry_key(site.strip())
        if key is None and strict:
            raise EvverError(f"{place}: {site!r} is not a site. Start a comment with #")
        if key is None:
            skipped.append(f"{site!r} in {place}")
        elif keyed.setdefault(key, rating) != rating and strict:
            raise EvverError(f"{place}: {key} is rated both {keyed[key]} and {rating}")
    if skipped:
        log.info("%d entries name no site and are left out, such as %s", len(skipped), skipped[0])
    return keyed


def _mbfc(path: Path, data: bytes) -> tuple[list[Entry], dict[str, str], str]:
    name, entries = str(path), []
    known = {level: Rating(level) for level in POINTS}
    try:
        document = json.loads(data)
        for source in document["sources"]:
            level = "satire" if source.get("bias") == "satire" else source.get("reporting")
            if level == "mixed":
                credibility = (source.get("credibility") or "").removesuffix("-credibility")
                rating = Rating(level, credibility if credibility != "n/a" else "")
                entries.append((name, str(source["domain"]), rating))
            elif level in known:
                entries.append((name, str(source["domain"]), known[level]))
        aliases = {str(k).lower(): str(v).lower() for k, v in document.get("aliases", {}).items()}
        return entries, aliases, str(document.get("date", ""))[:10]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise EvverError(f"{path} is not MBFC's combined.json: {error!r}") from error


def _table_or_list(path: Path, list_kind: str | None) -> tuple[str, list[Entry]]:
    # Imported here to keep them out of the start-up with MBFC's or installed tables.
    from evver.readers.base import ReadOptions
    from evver.readers.delimited import find_layout
    from evver.readers.detect import detect_format, reader_for
    from evver.readers.file import BOM, InputFile

    file, options = InputFile(path, str(path)), ReadOptions()
    if (
        detect_format(file, options) in ("csv", "text")
        and find_layout(file, options.fields).header is None
    ):
        lines = [(file.at(number), line.removeprefix(BOM)) for number, line in file.lines()]
        return _list(path, lines, list_kind)
    rows = [
        (r.place, r.evidence.url or "", {plain_name(k): _text(v) for k, v in r.row.items()})
        for r in reader_for(file, options).records()
    ]
    columns = {key for _, _, row in rows[:50] for key in row}
    if "pc1" in columns:
        return "lin", [(place, site, _lin(place, row)) for place, site, row in rows]
    if {"category", "credibilityscore"} <= columns:
        return "cred1", [(place, site, _cred1(place, row)) for place, site, row in rows]
    if column := next((name for name in _RATING_COLUMNS if name in columns), None):
        return "user", [(place, site, _own(place, row, column)) for place, site, row in rows]
    if (
        columns - {"", "domain", "site", "url", "website", "note", "notes", "comment"}
        and not list_kind
    ):
        raise EvverError(
            f"{path} has no `rating` column. Columns found: {', '.join(sorted(columns))}"
        )
    return _list(path, [(place, site) for place, site, _ in rows], list_kind)


def _list(path: Path, lines: list[tuple[str, str]], kind: str | None) -> tuple[str, list[Entry]]:
    """A site a line, or a site and its rating."""
    split = [
        (place, re.split(r"[\s,;]+", text, maxsplit=1))
        for place, line in lines
        if (
            text := re.sub(r"(?:^|\s)#.*|^(?:0\.0\.0\.0|127\.0\.0\.1)\s", "", line).strip(
                " \t\r\n,;"
            )
        )
    ]
    if kind is None and any(len(parts) == 1 for _, parts in split):
        heading = re.fullmatch(r"#\s*(allow|block)(?: ?list)?\s*", lines[0][1].lower())
        hint = heading[1] if heading else path.stem.lower()
        kind = next((k for k, words in _LIST_KINDS.items() if re.search(words, hint)), None)
        if kind is None:
            log.warning(
                "%s is read as a block list. For an allow list, begin it with '# allow'", path
            )
    default = Rating({"allow": "high", "ifcn": FACT_CHECKER}.get(kind or "", "very-low"))
    entries = [
        (place, site, _word(place, rest[0]) if rest else default) for place, (site, *rest) in split
    ]
    return "ifcn" if kind == "ifcn" else "user", entries


def _word(place: str, word: str) -> Rating:
    if level := _WORDS.get(plain_name(word).removesuffix("credibility")):
        return Rating(level)
    known = ", ".join([*POINTS, "allow", "block", FACT_CHECKER])
    raise EvverError(f"{place}: {word[:60]!r} is not a rating; use one of {known}")


def _own(place: str, row: Mapping[str, Any], column: str) -> Rating:
    rating = _word(place, row.get(column, ""))
    credibility = plain_name(row.get("credibility", "")).removesuffix("credibility")
    if rating.level == "mixed" and credibility in ("low", "medium", "high"):
        return Rating("mixed", credibility)
    return rating


def _lin(place: str, row: Mapping[str, Any]) -> Rating:
    try:
        score = float(row.get("pc1", "").replace(",", "."))
    except ValueError:
        score = -1
    if not 0 <= score <= 1:
        raise EvverError(f"{place}: pc1 must be a number from 0 to 1, not {row.get('pc1')!r}")
    return Rating(next(level for least, level in _LIN_STEPS if score >= least))


def _cred1(place: str, row: Mapping[str, Any]) -> Rating:
    category = row.get("category", "").lower()
    if category in ("unreliable", "mixed") and row.get("iffyfactual") in _CRED1_FACTUAL:
        return _CRED1_FACTUAL[row["iffyfactual"]]
    return _word(place, category)


def _text(cell: object) -> str:
    return "" if cell is None else str(cell).strip()
