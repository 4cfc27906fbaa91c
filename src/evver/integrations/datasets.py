"""Assess or filter a Hugging Face dataset: in memory or streaming, one split or several."""

from collections.abc import Mapping
from typing import Any

from evver import Verifier
from evver.evidence import DateLike
from evver.fields import Fields
from evver.integrations._columns import KEEP, TYPES, result_columns
from evver.provenance import versions
from evver.support.extras import needs

with needs("datasets"):
    import datasets

__all__ = ["add_columns", "filter_rows"]


class _Judge:
    """Goes to each process without its model, and loads one there."""

    def __init__(
        self, columns: Mapping[str, str] | None, claim_date: DateLike, settings: dict[str, Any]
    ) -> None:
        self._columns, self._claim_date, self._settings = columns, claim_date, settings
        verifier = Verifier(**settings)
        self._verifier: Verifier | None = verifier
        # `datasets` hashes this object, and reuses its cached result until the hash changes.
        self._depends_on = (versions(verifier._assessor), repr(verifier.policy))

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_verifier": None}

    def columns(self, batch: Mapping[str, list[Any]]) -> dict[str, list[Any]]:
        self._verifier = self._verifier or Verifier(**self._settings)
        fields = Fields(self._columns)
        # Reading only these leaves images and audio undecoded.
        nests = {"metadata", "meta", *(name.split(".")[0] for name in fields.columns.values())}
        wanted = nests.union(*fields.match(batch).values(), ["source", "claim_review"])
        cells = {name: batch[name] for name in batch if name in wanted}
        if nests.isdisjoint(cells):
            fields.require(batch)
        rows = [dict(zip(cells, row, strict=True)) for row in zip(*cells.values(), strict=True)]
        return result_columns(self._verifier, rows, fields, self._claim_date)

    def keep(self, batch: Mapping[str, list[Any]]) -> list[bool]:
        return self.columns(batch)[KEEP]


def add_columns(
    dataset: Any,
    *,
    columns: Mapping[str, str] | None = None,
    claim_date: DateLike = None,
    num_proc: int | None = None,
    **settings: Any,
) -> Any:
    """The dataset with the `evver_` columns. `settings` are `Verifier`'s."""
    judge = _Judge(columns, claim_date, settings)
    text, value = datasets.Value("string"), datasets.Value
    kinds = {str: text, bool: value("bool"), float: value("float64"), list: datasets.List(text)}
    added = {name: kinds[kind] for name, kind in TYPES.items()}

    def mapped(split: Any) -> Any:
        # Declared, because a batch in which no row has a site would not show the column's type.
        features = split.features and datasets.Features({**split.features, **added})
        return split.map(
            judge.columns, batched=True, features=features, **_processes(split, num_proc)
        )

    return _each_split(dataset, mapped)


def filter_rows(
    dataset: Any,
    *,
    columns: Mapping[str, str] | None = None,
    claim_date: DateLike = None,
    num_proc: int | None = None,
    **settings: Any,
) -> Any:
    """The rows that the policy keeps, with their own columns."""
    judge = _Judge(columns, claim_date, settings)
    return _each_split(
        dataset, lambda s: s.filter(judge.keep, batched=True, **_processes(s, num_proc))
    )


def _each_split(dataset: Any, change: Any) -> Any:
    if isinstance(dataset, dict):
        return type(dataset)({name: change(split) for name, split in dataset.items()})
    return change(dataset)


def _processes(split: Any, count: int | None) -> dict[str, Any]:
    """A stream is read as it is used, so it has no processes."""
    return {} if isinstance(split, datasets.IterableDataset) else {"num_proc": count}
