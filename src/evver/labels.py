"""The three classes."""

import re
from typing import Final, Literal

Label = Literal["fact_checked", "credible", "unreliable"]

# A label's position is its id in the paper, and its column in every array of probabilities.
LABELS: Final[tuple[Label, ...]] = ("fact_checked", "credible", "unreliable")
FACT_CHECKED, CREDIBLE, UNRELIABLE = range(3)

_IDS = {"factchecked": 0, "factcheck": 0, "leaked": 0, "leak": 0, "credible": 1, "unreliable": 2}


def label_id(written: str) -> int | None:
    """The id of a label as people write it: by name in any spelling, or by the paper's number."""
    if number := re.fullmatch(r"([012])(?:\.0+)?", written.strip()):
        return int(number[1])
    return _IDS.get(re.sub(r"[\s_-]+", "", written.casefold()))
