"""The one class that joins the text model and a policy."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from evver.assessment import Assessment
from evver.errors import EvverError
from evver.evidence import Evidence
from evver.fields import to_evidence
from evver.labels import LABELS
from evver.markup import plain_text
from evver.policy import Policy

T = TypeVar("T")

BATCH_ITEMS = 512
BATCH_CHARACTERS = 4_000_000
_READS_LIKE = {
    "fact_checked": "a fact-check",
    "credible": "a credible source",
    "unreliable": "an unreliable source",
}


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
        *,
        policy: str | Policy = "balanced",
        threads: int | None = None,
    ) -> None:
        # Imported here so that `import evver` and `evver --help` stay quick.
        from evver.model.runtime import TextModel

        self.policy = Policy.load(policy)
        self._model = TextModel(model, threads)

    def check(self, item: object) -> Assessment:
        """Assess a string, an `Evidence`, or a dict with such keys."""
        return next(self.check_many([item]))

    def check_many(self, items: Iterable[object]) -> Iterator[Assessment]:
        """Assess items lazily, in batches, in input order."""
        _require_items(items)
        return (assessment for batch in _batches(items) for assessment in self._assess(batch))

    def filter(self, items: Iterable[T]) -> FilterResult[T]:
        """Split items into those that the policy keeps and those that it rejects."""
        _require_items(items)
        items = list(items)
        pairs = list(zip(items, self.check_many(items), strict=True))
        return FilterResult(
            [i for i, a in pairs if a.keep], [(i, a) for i, a in pairs if not a.keep]
        )

    def _assess(self, batch: Sequence[Evidence]) -> Iterator[Assessment]:
        pairs = [(plain_text(item.title), plain_text(item.text)) for item in batch]
        readable = [any(map(str.isalpha, title + text)) for title, text in pairs]
        rows = iter(
            self._model.predict([p for p, r in zip(pairs, readable, strict=True) if r]).tolist()
        )
        for item, judged in zip(batch, readable, strict=True):
            if not judged:
                yield self.policy.apply(
                    Assessment(id=item.id, findings=("there is no text to judge",))
                )
                continue
            probabilities = {k: round(p, 4) for k, p in zip(LABELS, next(rows), strict=True)}
            label = max(LABELS, key=probabilities.__getitem__)
            confident = probabilities[label] >= self._model.config.thresholds[label]
            yield self.policy.apply(
                Assessment(
                    id=item.id,
                    label=label,
                    probabilities=probabilities,
                    text_probabilities=dict(probabilities),
                    confident=confident,
                    flags=() if confident else ("uncertain",),
                    findings=(
                        f"the text reads like {_READS_LIKE[label]} ({probabilities[label]:.0%})",
                    ),
                )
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
