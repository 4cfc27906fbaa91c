"""Turns an assessment into keep or reject."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from pathlib import Path

from evver.assessment import FLAGS, Assessment
from evver.errors import EvverError
from evver.labels import LABELS, Label


@dataclass(frozen=True, kw_only=True)
class Policy:
    """An item is rejected when any one of these rules says so."""

    name: str = "custom"
    reject_labels: Sequence[Label] = ()
    """Rejected when confident."""
    reject_above: Mapping[Label, float] = field(default_factory=dict)
    """Rejected from this probability on. For its labels, it replaces `reject_labels`."""
    reject_flags: Sequence[str] = ()
    keep_only: Sequence[Label] | None = None
    """Any other label is rejected however doubtful, and so is an item with none."""

    def __post_init__(self) -> None:
        for key, kind, known in (
            ("reject_labels", list | tuple, LABELS),
            ("reject_above", Mapping, LABELS),
            ("reject_flags", list | tuple, FLAGS),
            ("keep_only", list | tuple | None, LABELS),
        ):
            value = getattr(self, key)
            if not isinstance(value, kind) or any(name not in known for name in value or ()):
                shape = "a table of probabilities for" if kind is Mapping else "a list of"
                raise EvverError(f"{key} must be {shape} {', '.join(known)}; it is {value!r}")
        for label, bar in self.reject_above.items():
            if not isinstance(bar, int | float) or not 0 <= bar <= 1:
                raise EvverError(f"reject_above.{label} must be from 0 to 1, not {bar!r}")

    @classmethod
    def load(cls, policy: "str | os.PathLike[str] | Policy") -> "Policy":
        """A built-in policy by its name, or one's own from a TOML file."""
        if isinstance(policy, Policy):
            return policy
        if isinstance(policy, str) and policy in BUILT_IN:
            return BUILT_IN[policy]
        path = Path(policy)
        if not path.is_file():
            raise EvverError(
                f"unknown policy {str(policy)!r}; use {', '.join(BUILT_IN)} or a TOML file"
            )
        try:
            rules = tomllib.loads(path.read_text(encoding="utf-8-sig"))
            keys = ["extends", *(f.name for f in fields(cls))]
            if unknown := rules.keys() - keys:
                raise ValueError(f"unknown key {min(unknown)!r}; the keys are {', '.join(keys)}")
            base = rules.pop("extends", None)
            if base is not None and str(base) not in BUILT_IN:
                raise ValueError(f"extends must be one of {', '.join(BUILT_IN)}")
            return replace(BUILT_IN[base] if base else cls(), **{"name": path.stem, **rules})
        except ValueError as error:
            raise EvverError(f"{path}: {error}") from error

    def apply(self, assessment: Assessment) -> Assessment:
        """The assessment with this policy's verdict. It does not run the model."""
        label, probabilities = assessment.label, assessment.probabilities or {}
        # The findings give the cause of a label or a flag. The other rules must say theirs.
        found = any(flag in self.reject_flags for flag in assessment.flags) or (
            assessment.confident and label in self.reject_labels and label not in self.reject_above
        )
        causes = [
            f"policy {self.name} rejects {name} from {bar:.0%}; this is {probabilities[name]:.0%}"
            for name, bar in self.reject_above.items()
            if probabilities.get(name, -1) >= bar
        ]
        if self.keep_only is not None and label not in self.keep_only:
            causes.append(f"policy {self.name} keeps only {', '.join(self.keep_only)}")
        if "uncertain" in assessment.flags and "uncertain" in self.reject_flags:
            causes.append(f"policy {self.name} rejects what is uncertain")
        keep, reasons = not (found or causes), (*assessment.findings, *causes)
        if (keep, reasons) == (assessment.keep, assessment.reasons):
            return assessment
        return replace(assessment, keep=keep, reasons=reasons)


BUILT_IN = {
    policy.name: policy
    for policy in (
        Policy(
            name="balanced",
            reject_labels=("fact_checked", "unreliable"),
            reject_flags=("junk", "after_claim"),
        ),
        Policy(name="paper", keep_only=("credible",)),
        Policy(
            name="leaks-only", reject_labels=("fact_checked",), reject_flags=("junk", "after_claim")
        ),
        Policy(name="unreliable-only", reject_labels=("unreliable",), reject_flags=("junk",)),
    )
}
