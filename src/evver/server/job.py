"""Reads a request's items, policy and claim date. Nothing in it is opened or fetched."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from evver import Assessment, Evidence, EvverError, Policy
from evver.fields import Fields, to_evidence
from evver.flags.dates import read_date, settled
from evver.policy import BUILT_IN
from evver.readers.base import located
from evver.readers.json_files import json_evidence
from evver.readers.pages import page_html
from evver.readers.search import Slot, find_items, remove

_FIELDS = Fields()

Json = dict[str, Any]


@dataclass(frozen=True)
class Job:
    policy: Policy
    slots: list[Slot]
    evidence: list[Evidence]
    response: Any = None
    """The raw search response that the items stand in."""

    def checked(self, assessments: Sequence[Assessment]) -> Json:
        return {"results": [self.policy.apply(a).to_dict() for a in assessments]}

    def filtered(self, assessments: Sequence[Assessment]) -> Json:
        answer = self.checked(assessments)
        pairs = list(zip(self.slots, answer["results"], strict=True))
        answer["kept"] = [_own(slot) for slot, result in pairs if result["keep"]]
        rejected = [(slot, result) for slot, result in pairs if not result["keep"]]
        answer["rejected"] = [{"item": _own(s), "assessment": result} for s, result in rejected]
        if self.response is not None:
            remove(self.response, [slot for slot, _ in rejected])
            answer["response"] = self.response
        return answer


def _own(slot: Slot) -> Any:
    """The caller's object, where the reader judged a reworked one."""
    return slot.item if slot.parent is None else slot.parent[slot.position]


@dataclass(frozen=True)
class Reader:
    policy: Policy
    """For a request that names none."""
    claim_date: str | None
    date_order: str | None
    most_items: int

    @property
    def policies(self) -> dict[str, Policy]:
        return BUILT_IN | {self.policy.name: self.policy}

    def items(self, items: Any, policy: Any = None, claim_date: Any = None) -> Job:
        if not isinstance(items, list):
            raise EvverError('expected {"items": [...]}: a list of strings or objects')
        self.require_few(len(items))
        slots = [Slot(f"items[{n}]", item, items, n) for n, item in enumerate(items)]
        return self._job(slots, policy, claim_date)

    def response(self, response: Any, policy: Any = None, claim_date: Any = None) -> Job:
        slots = find_items(response, _FIELDS) if isinstance(response, dict | list) else None
        if slots is None or any(slot.parent is None for slot in slots):
            raise EvverError('expected {"items": [...]}, or a search response with its results')
        self.require_few(len(slots))
        return replace(self._job(slots, policy, claim_date), response=response)

    def require_few(self, count: int) -> None:
        if count > self.most_items:
            raise EvverError(f"over the limit of {self.most_items:,} items in one request")

    def dated(self, items: list[Evidence], claim_date: Any) -> list[Evidence]:
        if claim_date and not (isinstance(claim_date, str) and read_date(claim_date)):
            raise EvverError("can't read claim_date; write it as YYYY-MM-DD")
        if date := claim_date or self.claim_date:
            items = [item if item.claim_date else replace(item, claim_date=date) for item in items]
        return list(settled(lambda: items, self.date_order))

    def _job(self, slots: list[Slot], policy: Any, claim_date: Any) -> Job:
        # Never Policy.load, which would take an unknown name for a path.
        if policy is not None and not (isinstance(policy, str) and policy in self.policies):
            raise EvverError(f"unknown policy; use {', '.join(self.policies)}")
        evidence = []
        for slot in slots:
            with located(slot.path):
                plain = isinstance(slot.item, dict) and not page_html(slot.item)
                evidence.append(
                    to_evidence(slot.item) if plain else json_evidence(slot.item, _FIELDS)
                )
        return Job(
            self.policies[policy or self.policy.name], slots, self.dated(evidence, claim_date)
        )
