"""Lays inputs end to end in rows of one width, so that a batch mixes lengths without padding."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evver.model.inputs import InputEncoder, Pair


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


def pack_all(
    pairs: Sequence[Pair], inputs: InputEncoder, width: int, size: int
) -> Iterator[Packed]:
    parts = (pairs[start : start + size] for start in range(0, len(pairs), size))
    return (pack(inputs.encode(part, width), width) for part in parts)
