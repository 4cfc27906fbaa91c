"""What every kind of model offers, and the loading of a model folder."""

import os
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from evver.errors import EvverError
from evver.model.config import BUNDLED, Array, ModelConfig
from evver.model.inputs import Pair
from evver.support.extras import needs

MOST_DEFAULT_THREADS = 8


class Model(ABC):
    def __init__(
        self, folder: str | os.PathLike[str] | None, threads: int | None, device: str
    ) -> None:
        if threads is not None and threads < 1:
            raise EvverError("threads must be at least 1")
        if device not in ("cpu", "cuda"):
            raise EvverError(f"unknown device {device!r}; use cpu or cuda")
        self.device = device
        self.folder = _folder(folder)
        self.config = ModelConfig.load(self.folder)
        self.files = [self.folder / name for name in self.config.files]
        self.threads = threads or min(_processors(), MOST_DEFAULT_THREADS)

    @abstractmethod
    def predict(self, pairs: Sequence[Pair]) -> Array:
        """Calibrated probabilities: a row for each pair, a column for each label."""

    @abstractmethod
    def knows(self, word: str) -> bool:
        """Whether a lower-case word is in the vocabulary."""

    def predict_with_scores(
        self, pairs: Sequence[Pair], scores: Sequence[float]
    ) -> tuple[Array, Array | None]:
        """From text alone, and with each item's domain score if the model has learnt to use it."""
        return self.predict(pairs), None


def load_model(
    folder: str | os.PathLike[str] | None = None, threads: int | None = None, device: str = "cpu"
) -> Model:
    if ModelConfig.load(_folder(folder)).frozen:
        with needs("training"):
            from evver.model.evver_net import EvverNet
        return EvverNet(folder, threads, device)
    from evver.model.runtime import TextModel

    return TextModel(folder, threads, device)


def _folder(folder: str | os.PathLike[str] | None) -> Path:
    return BUNDLED if folder is None else Path(folder).expanduser()


def _processors() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
