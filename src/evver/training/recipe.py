"""The settings of a training run."""

from dataclasses import dataclass

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
ENCODER_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
# Collections whose licence forbids commercial use.
NON_COMMERCIAL = ("ppn_propaganda", "recovery")


@dataclass(frozen=True)
class Recipe:
    encoder: str = ENCODER
    early_exits: tuple[int, ...] = (0, 1, 2, 3)
    examples: int = 131_200
    learning_rate: float = 1e-4
    max_tokens: int = 256
    seed: int = 42
    excluded_sources: tuple[str, ...] = NON_COMMERCIAL


@dataclass(frozen=True)
class HeadSettings:
    hidden: tuple[int, ...]
    learning_rate: float
    dropout: float
    l2: float
    batch_size: int


# The paper's best settings (its section 4.1), found with DeBERTa and with Longformer.
BEST = {
    "short": HeadSettings((512, 1024, 1024), 5e-5, 0.1, 1e-3, 1024),
    "long": HeadSettings((1024, 1024, 1024), 5e-4, 0.2, 1e-3, 2048),
}
MAX_TOKENS = {"short": 128, "long": 4096}
# The paper names no checkpoints. These are each family's base model.
PRESETS = {
    "t5": ("google-t5/t5-base", "short"),
    "clip": ("openai/clip-vit-base-patch32", "short"),
    "deberta": ("microsoft/deberta-base", "short"),
    "longt5": ("google/long-t5-tglobal-base", "long"),
    "longformer": ("allenai/longformer-base-4096", "long"),
}


@dataclass(frozen=True)
class PaperRecipe:
    """EVVER-Net as published."""

    encoder: str
    input: str
    max_tokens: int | None = None
    domain_score: bool | None = None
    """None: if the corpus has scores."""
    search: int = 0
    """How many settings of the paper's grid to try."""
    seed: int = 42
