"""The TOML file that says how a corpus is built."""

import tomllib
from dataclasses import MISSING, dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin

from evver.errors import EvverError
from evver.readers.base import located
from evver.training.corpus import SEED, read_label

T = TypeVar("T")
KINDS = ("multifc", "pubhealth", "politifact", "nela-gt", "fakenewscorpus", "grafn", "table")
BALANCED_BY = ("year", "topic", "title_length")


@dataclass(frozen=True)
class Collection:
    kind: str
    path: str
    """A file or a pattern, from the TOML file's folder."""
    name: str = ""
    label: str = ""
    """For a table whose rows all have one label."""
    labels: str = ""
    """NELA-GT's labels.csv, if it is not beside the database."""
    columns: dict[str, str] = field(default_factory=dict)
    limit: int = 200_000
    """A larger collection is sampled, so that its millions of rows need not fit in memory."""


@dataclass(frozen=True)
class Fetching:
    workers: int = 8
    delay: float = 1.0
    """Seconds between two requests to one host."""
    timeout: float = 30.0
    max_bytes: int = 5_000_000
    retries: int = 2
    allow_private: list[str] = field(default_factory=list)
    """Addresses or networks, such as 10.0.0.0/8."""


@dataclass(frozen=True)
class Plan:
    folder: Path
    collections: list[Collection]
    fetching: Fetching
    years: list[int] = field(default_factory=lambda: [2016, 2022])
    topics: str = ""
    ratings: list[str] = field(default_factory=list)
    balance: list[str] = field(default_factory=lambda: list(BALANCED_BY))
    bodies: bool = False
    split: str = "random"
    seed: int = SEED

    def paths(self, pattern: str) -> list[Path]:
        path = self.folder / Path(pattern).expanduser()
        found = (
            [path]
            if path.exists()
            else sorted(Path(path.anchor).glob(str(path.relative_to(path.anchor))))
        )
        if not found:
            raise EvverError(f"{pattern}: no such file")
        return found


def load_plan(path: Path) -> Plan:
    with located(str(path)):
        try:
            data = tomllib.loads(path.read_text("utf-8-sig"))
        except ValueError as error:
            raise EvverError(f"not valid TOML: {error}") from error
        listed = data.pop("collection", None)
        if not isinstance(listed, list) or not listed:
            raise EvverError("it needs at least one [[collection]]")
        collections = [_checked(Collection, table, "a collection") for table in listed]
        fetching = _checked(Fetching, data.pop("fetching", {}), "[fetching]")
        given = {"folder": path.absolute().parent, "collections": collections, "fetching": fetching}
        plan = _checked(Plan, data, "the file", **given)
        _check_values(plan)
    return plan


def _checked(kind: type[T], table: Any, what: str, **given: Any) -> T:
    known = {f.name: f for f in fields(kind) if f.name not in given}  # type: ignore[arg-type]
    if not isinstance(table, dict):
        raise EvverError(f"{what} must be a table")
    for key, value in table.items():
        if key not in known:
            raise EvverError(f"unknown key {key!r} in {what}; the keys are {', '.join(known)}")
        if not _fits(value, known[key].type):
            name = getattr(known[key].type, "__name__", "")
            raise EvverError(f"{key} in {what} must be of type {name}, not {value!r}")
    for key, entry in known.items():
        if key not in table and entry.default is entry.default_factory is MISSING:
            raise EvverError(f"{what} needs {key}")
    return kind(**table, **given)


def _fits(value: Any, kind: Any) -> bool:
    if outer := get_origin(kind):
        members = value.values() if isinstance(value, dict) else value
        return isinstance(value, outer) and all(_fits(x, get_args(kind)[-1]) for x in members)
    return type(value) is kind or (kind is float and type(value) is int)


def _check_values(plan: Plan) -> None:
    for key, values, known in (
        ("kind", [collection.kind for collection in plan.collections], KINDS),
        ("balance", plan.balance, BALANCED_BY),
        ("split", [plan.split], ("random", "publisher")),
    ):
        if unknown := [value for value in values if value not in known]:
            raise EvverError(f"unknown {key} {unknown[0]!r}; use {', '.join(known)}")
    if plan.years and (len(plan.years) != 2 or plan.years[0] > plan.years[1]):
        raise EvverError("years must be [first, last], or [] for any")
    if "topic" in plan.balance and not plan.topics:
        raise EvverError("to balance by topic, name a file of titles and categories as `topics`")
    for collection in plan.collections:
        if collection.label:
            read_label(collection.label)
        if collection.limit < 1:
            raise EvverError("limit must be at least 1")
    for pattern in filter(None, [plan.topics, *plan.ratings, *(c.path for c in plan.collections)]):
        plan.paths(pattern)
