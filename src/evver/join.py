"""Joins what the text says with what is known of its source. See docs/sources.md."""

import math

Probabilities = tuple[float, float, float]
"""In the order of LABELS."""

# Fitted by benchmarks/join.py, on held-out publishers with their ratings hidden at random.
TEXT_WEIGHT = 0.97
SHIFT = {1: -4.46, -1: 4.52}

# Set, not fitted: the corpus's labels come from these very signs, so a fit would give 1.
CERTAIN = 0.99
LIKELY = 0.95
# Stands in for text that can't be read: nothing suggests a fact-check, and the rest is open.
NO_TEXT: Probabilities = (0.04, 0.48, 0.48)


def with_rating(text: Probabilities, side: int, decisive: bool = False) -> Probabilities:
    """Shift the log-odds of `unreliable`. A good rating says nothing about fact-checks."""
    if not side:
        return text
    leak, credible, unreliable = text
    # Reading like a fact-check does not clear a bad site: a tenth of that counts against it.
    suspicion = max(unreliable, leak / 10) if side < 0 else unreliable
    bounded = min(max(suspicion, 1e-4), 1 - 1e-4)
    log_odds = TEXT_WEIGHT * math.log(bounded / (1 - bounded)) + SHIFT[side]
    shifted = 1 / (1 + math.exp(-log_odds))
    if side < 0:
        return at_least(text, 2, max(shifted, CERTAIN * decisive))
    shifted = min(shifted, unreliable, 1 - CERTAIN * decisive)
    return leak, credible + unreliable - shifted, shifted


def at_least(probabilities: Probabilities, label: int, floor: float) -> Probabilities:
    """Raise one label's probability, at the cost of the others in proportion."""
    if probabilities[label] >= floor:
        return probabilities
    scale = (1 - floor) / (1 - probabilities[label])
    a, b, c = (floor if i == label else p * scale for i, p in enumerate(probabilities))
    return a, b, c
