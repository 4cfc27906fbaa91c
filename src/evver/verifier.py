"""The one class that joins the text model, the source, the flags and a policy."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Generic, TypeVar

from evver.assessment import Assessment
from evver.assessor import Assessor
from evver.errors import EvverError
from evver.evidence import DateLike, Evidence
from evver.fields import to_evidence
from evver.flags.dates import read_date, settled
from evver.policy import Policy
from evver.sources.lookup import Paths, Sources

T = TypeVar("T")

BATCH_ITEMS = 512
BATCH_CHARACTERS = 4_000_000


@dataclass(frozen=True)
class FilterResult(Generic[T]):
    kept: list[T]
    """The caller's own objects, in order."""
    rejected: list[tuple[T, Assessment]]


class Verifier:
    """Labels evidence and decides what to keep. One instance may be shared between threads."""

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        ratings: Paths | None = None,
        sources: bool = True,
        policy: str | os.PathLike[str] | Policy = "balanced",
        *,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        """`ratings` replaces the installed tables. `sources=False` judges the text alone."""
        # Imported here so that `import evver` and `evver --help` stay quick.
        from evver.model.base import load_model

        self.policy = Policy.load(policy)
        known = Sources(ratings) if sources else None
        self._assessor = Assessor(load_model(model, threads, device), known)

    def check(self, item: object, claim_date: DateLike = None) -> Assessment:
        """Assess a string, an `Evidence`, or a dict with such keys."""
        return next(self.check_many([item], claim_date))

    def check_many(
        self, items: Iterable[object], claim_date: DateLike = None
    ) -> Iterator[Assessment]:
        """Assess items lazily, in input order. `claim_date` is for items that have none."""
        _require_items(items)
        if claim_date and not read_date(claim_date):
            raise EvverError(f"can't read the claim date {claim_date!r}; write it as YYYY-MM-DD")
        assess = self._assessor.assess
        return (self.policy.apply(a) for part in _batches(items) for a in assess(part, claim_date))

    def filter(self, items: Iterable[T], claim_date: DateLike = None) -> FilterResult[T]:
        """Split items into those that the policy keeps and those that it rejects."""
        _require_items(items)
        items = list(items)
        assessments = self.check_many(settled(lambda: map(to_evidence, items)), claim_date)
        pairs = list(zip(items, assessments, strict=True))
        return FilterResult(
            [i for i, a in pairs if a.keep], [(i, a) for i, a in pairs if not a.keep]
        )


def _require_items(items: object) -> None:
    # These can be iterated, but what they yield is letters, keys or column names.
    if isinstance(items, str | bytes | Mapping) or hasattr(items, "columns"):
        raise EvverError(f"expected a list of items, not one {type(items).__name__}")


def _batches(items: Iterable[object]) -> Iterator[list[Evidence]]:
    batch: list[Evidence] = []
    size = 0
    try:
        for item in items:
            batch.append(to_evidence(item))
            size += len(batch[-1].text or "") + len(batch[-1].title or "")
            if len(batch) == BATCH_ITEMS or size > BATCH_CHARACTERS:
                yield batch
                batch, size = [], 0
    except EvverError:
        # The items before a bad one still get their results.
        yield batch
        raise
    yield batch
