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
from evver.model.cuda import cuda_session
from evver.model.inputs import InputEncoder, Pair

# On a CPU, small enough that a batch's activations stay in its cache.
BATCH_TOKENS = {"cpu": 512, "cuda": 32_768}


class TextModel(Model):
    def __init__(
        self,
        folder: str | os.PathLike[str] | None = None,
        threads: int | None = None,
        device: str = "cpu",
    ) -> None:
        super().__init__(folder, threads, device)
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Whole batches go to our threads: faster than splitting small matrices, and safe to fork.
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False
        options.log_severity_level = 4
        path = self.folder / WEIGHTS
        try:
            tokenizer = Tokenizer.from_file(str(self.folder / TOKENIZER))
            self.inputs = InputEncoder(tokenizer, self.config.strip_site_names)
            self._session = (
                cuda_session(path, options)
                if device == "cuda"
                else onnxruntime.InferenceSession(str(path), options, ["CPUExecutionProvider"])
            )
        except EvverError:
            raise
        except Exception as error:  # neither library has a narrower base class
            problem = "can't run on cuda" if device == "cuda" else "is damaged"
            raise EvverError(f"the model in {self.folder} {problem}: {error}") from error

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

        batches = _batches(encoded, BATCH_TOKENS[self.device])
        if min(len(batches), self.threads) > 1:
            with ThreadPoolExecutor(self.threads) as pool:
                list(pool.map(run, batches))
        else:
            list(map(run, batches))
        return logits, np.array([len(ids) for ids in encoded], dtype=float)


def _batches(encoded: list[list[int]], tokens: int) -> list[list[int]]:
    """Positions, grouped by exact length: with no padding, a result can't depend on its batch."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for position, ids in enumerate(encoded):
        by_length[len(ids)].append(position)
    batches = []
    for length, positions in sorted(by_length.items(), reverse=True):
        size = max(1, tokens // length)
        batches += [positions[i : i + size] for i in range(0, len(positions), size)]
    return batches
