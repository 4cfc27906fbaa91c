"""What evver found out about one item."""

from dataclasses import asdict, dataclass, field
from typing import Any

from evver.labels import Label

FLAGS = (
    "uncertain",
    "junk",
    "not_english",
    "after_claim",
    "updated_after_claim",
    "unknown_origin",
    "user_generated",
)


@dataclass(frozen=True, slots=True)
class Source:
    url: str
    """The real address, out of any archive, cache or redirect."""
    site: str
    rating: str | None = None
    score: float | None = None
    """The paper's domain credibility score, from 0 to 1."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Assessment:
    id: str | int | None = None
    label: Label | None = None
    """The most probable label, or None when nothing could be judged."""
    keep: bool = True
    probabilities: dict[Label, float] | None = None
    text_probabilities: dict[Label, float] | None = None
    """What the text model said, before anything else was weighed."""
    source: Source | None = None
    flags: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    confident: bool = False
    """Whether the label is sure enough to reject on."""
    findings: tuple[str, ...] = field(default=(), repr=False)
    """The reasons that hold under any policy."""

    def to_dict(self) -> dict[str, Any]:
        """The object that `evver check --json` prints."""
        return {
            "id": self.id,
            "label": self.label,
            "keep": self.keep,
            "probabilities": self.probabilities and dict(self.probabilities),
            "text_probabilities": self.text_probabilities and dict(self.text_probabilities),
            "source": asdict(self.source) if self.source else None,
            "flags": list(self.flags),
            "reasons": list(self.reasons),
        }
