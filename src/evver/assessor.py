"""Gathers what the model, the source and the flags say of a batch of items."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from evver.assessment import Assessment
from evver.evidence import DateLike, Evidence
from evver.flags.junk import junk
from evver.flags.language import not_english
from evver.judgement import Signals, judge
from evver.markup import plain_text
from evver.sources.lookup import Sources
from evver.sources.scale import NEUTRAL_SCORE

if TYPE_CHECKING:
    from evver.model.base import Model


class Assessor:
    """All of `Verifier` but the policy. The audit and the server bring their own."""

    def __init__(self, model: "Model", sources: Sources | None) -> None:
        self.model, self.sources = model, sources

    def assess(self, batch: Sequence[Evidence], claim_date: DateLike = None) -> list[Assessment]:
        return [self.judge(signals) for signals in self.signals(batch, claim_date)]

    def judge(self, signals: Signals) -> Assessment:
        return judge(signals, self.model.config.thresholds)

    def signals(self, batch: Sequence[Evidence], claim_date: DateLike = None) -> list[Signals]:
        items = [self._without_model(item, claim_date) for item in batch]
        readable = [item for item in items if item.readable]
        # Each text is read once, however often it is repeated.
        keys = [(item.title, item.text, self._score(item)) for item in readable]
        rows = {key: row for row, key in enumerate(dict.fromkeys(keys))}
        by_text, scored = self.model.predict_with_scores(
            [key[:2] for key in rows], [key[2] for key in rows]
        )
        probabilities = by_text.tolist()
        for item, key in zip(readable, keys, strict=True):
            item.model = tuple(probabilities[rows[key]])
            if scored is not None and item.provenance:
                item.scored = tuple(scored[rows[key]].tolist())
        return items

    def _score(self, item: Signals) -> float:
        opinion = self.model.config.frozen and item.provenance and item.provenance.opinion
        return opinion.rating.score if opinion else NEUTRAL_SCORE

    def _without_model(self, item: Evidence, claim_date: DateLike) -> Signals:
        if claim_date and not item.claim_date:
            item = replace(item, claim_date=claim_date)
        title, text = plain_text(item.title), plain_text(item.text)
        known = self.sources.look_up(item.url) if self.sources and item.url else None
        signals = Signals(item, title, text, self.sources is not None, known)
        signals.junk = junk(title, text, known.origin.address if known else None)
        signals.not_english = signals.readable and not_english(title, text, self.model.knows)
        return signals
