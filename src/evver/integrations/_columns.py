"""What pandas and `datasets` share: rows in, result columns out."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from evver import Assessment, Evidence, Verifier
from evver.evidence import DateLike
from evver.fields import Fields
from evver.flags.dates import settled
from evver.labels import LABELS
from evver.readers.base import located

KEEP = "evver_keep"
TYPES: dict[str, type] = {
    "evver_label": str,
    KEEP: bool,
    **{f"evver_p_{label}": float for label in LABELS},
    "evver_site": str,
    "evver_rating": str,
    "evver_flags": list,
    "evver_reasons": list,
}


def result_columns(
    verifier: Verifier, rows: Sequence[Mapping[Any, Any]], fields: Fields, claim_date: DateLike
) -> dict[str, list[Any]]:
    if rows:
        fields.require({key: None for row in rows[:1000] for key in fields.flatten(row)})

    def evidence() -> Iterable[Evidence]:
        for number, row in enumerate(rows):
            with located(f"row {number}"):
                yield fields.evidence(row)

    cells = [_cells(result) for result in verifier.check_many(settled(evidence), claim_date)]
    return {name: [row[n] for row in cells] for n, name in enumerate(TYPES)}


def _cells(result: Assessment) -> tuple[Any, ...]:
    source = result.source
    return (
        result.label,
        result.keep,
        *((result.probabilities or {}).get(label) for label in LABELS),
        source and source.site,
        source and source.rating,
        list(result.flags),
        list(result.reasons),
    )
