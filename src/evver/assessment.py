"""What evver found out about one item."""

from dataclasses import dataclass, field
from typing import Any

from evver.labels import Label


@dataclass(frozen=True, slots=True, kw_only=True)
class Assessment:
    id: str | int | None = None
    label: Label | None = None
    """The most probable label, or None when nothing could be judged."""
    keep: bool = True
    probabilities: dict[Label, float] | None = None
    text_probabilities: dict[Label, float] | None = None
    """What the text model said, before anything else was weighed."""
    flags: tuple[str, ...] = ()
    reasons: tuple[str, ...] = ()
    confident: bool = False
    """Whether the label's probability passed the threshold that is stored with the model."""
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
            "source": None,
            "flags": list(self.flags),
            "reasons": list(self.reasons),
        }
