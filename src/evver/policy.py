"""Turns an assessment into keep or reject."""

from dataclasses import dataclass, replace

from evver.assessment import Assessment
from evver.errors import EvverError
from evver.labels import Label


@dataclass(frozen=True, kw_only=True)
class Policy:
    name: str
    reject_labels: tuple[Label, ...] = ()

    @classmethod
    def load(cls, name: "str | Policy") -> "Policy":
        if isinstance(name, Policy):
            return name
        if name not in BUILT_IN:
            raise EvverError(f"unknown policy {name!r}; choose from {', '.join(BUILT_IN)}")
        return BUILT_IN[name]

    def apply(self, assessment: Assessment) -> Assessment:
        rejected = assessment.confident and assessment.label in self.reject_labels
        return replace(assessment, keep=not rejected, reasons=assessment.findings)


BUILT_IN = {"balanced": Policy(name="balanced", reject_labels=("fact_checked", "unreliable"))}
