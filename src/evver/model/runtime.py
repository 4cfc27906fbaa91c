"""Runs a model folder with onnxruntime."""

import os
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from tokenizers import Tokenizer

from evver.errors import EvverError
from evver.labels import LABELS
from evver.model.base import Model
from evver.model.config import TOKENIZER, WEIGHTS, Array
from evver.model.inputs import InputEncoder, Pair

# Small enough that a batch's activations stay in the processor's cache.
BATCH_TOKENS = 256


class TextModel(Model):
    def __init__(
        self, folder: str | os.PathLike[str] | None = None, threads: int | None = None
    ) -> None:
        super().__init__(folder, threads)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Whole batches go to our threads: faster than splitting small matrices, and safe to fork.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        try:
            self.inputs = InputEncoder(Tokenizer.from_file(str(self.folder / TOKENIZER)))
            self._session = onnxruntime.InferenceSession(
                str(self.folder / WEIGHTS), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # neither library has a narrower base class
            raise EvverError(f"the model in {self.folder} is damaged: {error}") from error

    def knows(self, word: str) -> bool:
        return self.inputs.knows(word)

    def predict(self, pairs: Sequence[Pair]) -> Array:
        return self.config.calibration.apply(*self.logits(pairs))

    def logits(self, pairs: Sequence[Pair]) -> tuple[Array, Array]:
        """The network's raw output for each pair, and the number of tokens that it read."""
        encoded = self.inputs.encode(pairs, self.config.max_tokens)
        logits = np.empty((len(encoded), len(LABELS)))

        def run(batch: list[int]) -> None:
            ids = np.array([encoded[i] for i in batch], dtype=np.int64)
            logits[batch] = self._session.run(None, {"ids": ids})[0]

        batches = _batches(encoded)
        if min(len(batches), self.threads) > 1:
            with ThreadPoolExecutor(self.threads) as pool:
                list(pool.map(run, batches))
        else:
            list(map(run, batches))
        return logits, np.array([len(ids) for ids in encoded], dtype=float)


def _batches(encoded: list[list[int]]) -> list[list[int]]:
    """Positions, grouped by exact length: with no padding, a result can't depend on its batch."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for position, ids in enumerate(encoded):
        by_length[len(ids)].append(position)
    batches = []
    for length, positions in sorted(by_length.items(), reverse=True):
        size = max(1, BATCH_TOKENS // length)
        batches += [positions[i : i + size] for i in range(0, len(positions), size)]
    return batches
