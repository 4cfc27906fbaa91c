"""The three classes."""

from typing import Final, Literal

Label = Literal["fact_checked", "credible", "unreliable"]

# A label's position is its id in the paper, and its column in every array of probabilities.
LABELS: Final[tuple[Label, ...]] = ("fact_checked", "credible", "unreliable")
FACT_CHECKED, CREDIBLE, UNRELIABLE = range(3)
