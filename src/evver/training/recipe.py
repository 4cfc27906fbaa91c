"""The settings of a training run. The defaults make the bundled model."""

from dataclasses import dataclass

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENCODER_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
# Collections whose licence forbids commercial use.
NON_COMMERCIAL = ("ppn_propaganda", "recovery")


@dataclass(frozen=True)
class Recipe:
    encoder: str = ENCODER
    examples: int = 80_000
    learning_rate: float = 1e-4
    max_tokens: int = 256
    seed: int = 42
    excluded_sources: tuple[str, ...] = NON_COMMERCIAL
