"""A Haystack component."""

import asyncio
import datetime as dt
import os
from dataclasses import asdict, replace
from typing import Any

from evver import Policy, Verifier
from evver.evidence import DateLike
from evver.integrations._documents import KEY, assess
from evver.policy import BUILT_IN
from evver.sources.lookup import Paths
from evver.support.extras import needs

with needs("haystack"):
    from haystack import Document, component, default_from_dict, default_to_dict

__all__ = ["EvverFilter"]


@component
class EvverFilter:
    """Splits documents into `kept` and `rejected`: copies, assessed in `meta["evver"]`."""

    def __init__(
        self,
        policy: str | os.PathLike[str] | Policy = "balanced",
        claim_date: DateLike = None,
        model: str | os.PathLike[str] | None = None,
        ratings: Paths | None = None,
        sources: bool = True,
    ) -> None:
        self.policy, self.sources = Policy.load(policy), sources
        self.claim_date = claim_date.isoformat() if isinstance(claim_date, dt.date) else claim_date
        self.model = None if model is None else os.fspath(model)
        paths = [ratings] if isinstance(ratings, str | os.PathLike) else ratings
        self.ratings = None if paths is None else [os.fspath(path) for path in paths]
        self._verifier: Verifier | None = None

    def warm_up(self) -> None:
        if self._verifier is None:
            self._verifier = Verifier(self.model, self.ratings, self.sources, self.policy)

    @component.output_types(kept=list[Document], rejected=list[Document])
    def run(
        self, documents: list[Document], claim_date: str | None = None
    ) -> dict[str, list[Document]]:
        self.warm_up()
        assert self._verifier
        parts = ((document.content, document.meta, document.id) for document in documents)
        results = assess(self._verifier, parts, claim_date or self.claim_date)
        outputs: dict[str, list[Document]] = {"kept": [], "rejected": []}
        for document, result in zip(documents, results, strict=True):
            copy = replace(document, meta={**document.meta, KEY: result.to_dict()})
            outputs["kept" if result.keep else "rejected"].append(copy)
        return outputs

    @component.output_types(kept=list[Document], rejected=list[Document])
    async def run_async(
        self, documents: list[Document], claim_date: str | None = None
    ) -> dict[str, list[Document]]:
        return await asyncio.to_thread(self.run, documents, claim_date)

    def to_dict(self) -> dict[str, Any]:
        # A policy of one's own is saved whole, so that the pipeline needs no other file.
        rules = {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self.policy).items()}
        policy = self.policy.name if BUILT_IN.get(self.policy.name) == self.policy else rules
        return default_to_dict(
            self,
            policy=policy,
            claim_date=self.claim_date,
            model=self.model,
            ratings=self.ratings,
            sources=self.sources,
        )

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "EvverFilter":
        settings = dict(data.get("init_parameters", {}))
        if isinstance(settings.get("policy"), dict):
            settings["policy"] = Policy(**settings["policy"])
        return default_from_dict(cls, data | {"init_parameters": settings})
