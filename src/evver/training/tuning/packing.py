"""Lays inputs end to end in rows of one width, so that a batch mixes lengths without padding."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch.utils.data import DataLoader, Dataset, Subset

from evver.model.base import processors
from evver.model.config import Array
from evver.model.inputs import InputEncoder, Pair

Lessons = Callable[[int], tuple[list[Pair], Array]]
"""From a round's number to its inputs, and the probabilities to learn for each."""


class Packed(NamedTuple):
    size: int
    tokens: NDArray[np.int32]
    """Three grids: each token's id, its place in its input, and that input's number."""


def pack(encoded: Sequence[list[int]], width: int) -> Packed:
    """The room that is left over belongs to one more input, numbered last."""
    tokens = np.zeros((3, len(encoded), width), np.int32)
    tokens[2] = len(encoded)
    used = np.zeros(len(encoded), int)
    for number in sorted(range(len(encoded)), key=lambda n: -len(encoded[n])):
        length = len(encoded[number])
        row = (used <= width - length).argmax()
        ids, places, owners = tokens[:, row, used[row] : used[row] + length]
        ids[:], places[:], owners[:] = encoded[number], np.arange(length), number
        used[row] += length
    return Packed(len(encoded), tokens[:, used > 0].copy())


def pack_all(pairs: Sequence[Pair], inputs: InputEncoder, width: int, size: int) -> list[Packed]:
    parts = (pairs[start : start + size] for start in range(0, len(pairs), size))
    return [pack(inputs.encode(part, width), width) for part in parts]


Round = list[tuple[Packed, Array]]


@dataclass
class Rounds(Dataset[Round]):
    lessons: Lessons
    count: int
    inputs: InputEncoder
    width: int
    batch_size: int

    def __getitem__(self, number: int) -> Round:
        pairs, targets = self.lessons(number)
        batches = pack_all(pairs, self.inputs, self.width, self.batch_size)
        parts = np.split(targets, range(self.batch_size, len(pairs), self.batch_size))
        return list(zip(batches, parts, strict=True))

    def read(self, device: str, start: int = 0) -> Iterator[Round]:
        # One process can't prepare text as fast as a GPU reads it.
        workers = min(processors() - 1, self.count - start) if device == "cuda" else 0
        rest = Subset(self, range(start, self.count))
        return iter(DataLoader(rest, batch_size=None, num_workers=workers, collate_fn=list))
