"""A model folder's `config.json`."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from evver.errors import EvverError
from evver.labels import LABELS, Label

FORMAT_VERSION = 3
BUNDLED = Path(__file__).parent / "bundled"
CONFIG, WEIGHTS, TOKENIZER, CARD = "config.json", "model.onnx", "tokenizer.json", "card.md"
ENCODER_CONFIG, ENCODER_WEIGHTS, HEADS = "encoder.json", "encoder.safetensors", "heads.safetensors"

Array = NDArray[np.float64]


@dataclass(frozen=True)
class Calibration:
    """A scale and a bias for the logits at a few input lengths, interpolated between them.

    A title deserves less trust than an article, and no step should lie between the two.
    """

    tokens: list[int]
    scales: list[float]
    biases: list[list[float]]

    def blend(self, lengths: Array) -> Array:
        """How much each of `tokens` counts for each input."""
        corners = np.eye(len(self.tokens))
        return np.stack([np.interp(np.log(lengths), np.log(self.tokens), c) for c in corners], 1)

    def apply(self, logits: Array, lengths: Array) -> Array:
        blend = self.blend(lengths)
        scales = (blend * self.scales).sum(axis=1, keepdims=True)
        return softmax(logits * scales + (blend[:, :, None] * self.biases).sum(axis=1))


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(axis=1, keepdims=True))
    shares: Array = powers / powers.sum(axis=1, keepdims=True)
    return shares


UNCALIBRATED = Calibration([1], [1.0], [[0.0] * len(LABELS)])


@dataclass(frozen=True)
class Frozen:
    """How an EVVER-Net reads its frozen encoder."""

    input: str
    token: str
    hidden: list[int]
    domain_score: bool


@dataclass(frozen=True)
class ModelConfig:
    name: str
    max_tokens: int
    calibration: Calibration
    thresholds: dict[Label, float]
    """The probability from which each label counts as confident."""
    training: dict[str, Any] = field(default_factory=dict)
    frozen: Frozen | None = None
    """None for a model in ONNX, which is all that format version 1 knows."""
    strip_site_names: bool = False
    """Whether titles lose the likes of " - CNN" first. New in format version 3."""

    @property
    def files(self) -> list[str]:
        weights = [ENCODER_CONFIG, ENCODER_WEIGHTS, HEADS] if self.frozen else [WEIGHTS]
        return [CONFIG, TOKENIZER, *weights]

    @classmethod
    def load(cls, folder: Path) -> "ModelConfig":
        _require(folder, [CONFIG])
        try:
            data = json.loads((folder / CONFIG).read_bytes())
            version = data["format_version"]
            config = cls._parse(data) if version in range(1, FORMAT_VERSION + 1) else None
        except (ValueError, KeyError, TypeError) as error:
            raise EvverError(f"{folder / CONFIG} is damaged: {error!r}") from error
        if config is None:
            raise EvverError(
                f"{folder} has model format version {version}, and this evver reads up to "
                f"version {FORMAT_VERSION}. Upgrade evver."
            )
        _require(folder, config.files)
        return config

    @classmethod
    def _parse(cls, data: dict[str, Any]) -> "ModelConfig":
        config = cls(
            name=str(data["name"]),
            max_tokens=int(data["max_tokens"]),
            calibration=Calibration(**data["calibration"]),
            thresholds={label: float(data["thresholds"][label]) for label in LABELS},
            training=data.get("training", {}),
            frozen=Frozen(**data["frozen"]) if data.get("frozen") else None,
            strip_site_names=bool(data.get("strip_site_names")),
        )
        config.calibration.apply(np.zeros((1, len(LABELS))), np.ones(1))
        return config

    def save(self, folder: Path) -> None:
        data = {"format_version": FORMAT_VERSION, **asdict(self)}
        (folder / CONFIG).write_text(json.dumps(data, indent=2) + "\n", encoding="utf-8")


def _require(folder: Path, names: list[str]) -> None:
    for name in names:
        if not (folder / name).is_file():
            raise EvverError(f"{folder} is not a model folder: it has no {name}")
