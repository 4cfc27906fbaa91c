"""One scale for every table of ratings, and the paper's domain credibility score."""

from typing import NamedTuple

# The paper's section 3.2.3 and 3.3: points from -3 to 4, where an unrated site has 0.
POINTS = {
    "satire": -3,
    "very-low": -2,
    "low": -1,
    "mixed": 1,
    "mostly-factual": 2,
    "high": 3,
    "very-high": 4,
}
_MIXED_POINTS = {"low": -1, "medium": 1, "high": 2}
NEUTRAL_SCORE = 3 / 7
FACT_CHECKER = "fact-checker"
"""Not a rating: a user's table may use it to add a fact-checker."""


class Rating(NamedTuple):
    level: str
    """MBFC's factual reporting, or `satire`."""
    credibility: str = ""
    """MBFC's credibility rating, which counts only where the level is `mixed`."""

    @property
    def points(self) -> int:
        if self.level == "mixed":
            return _MIXED_POINTS.get(self.credibility, POINTS["mixed"])
        return POINTS.get(self.level, 0)

    @property
    def score(self) -> float:
        return (self.points + 3) / 7

    @property
    def side(self) -> int:
        """1 for a reliable site, -1 for an unreliable one, 0 for one in between."""
        return (self.points >= 2) - (self.points < 0)

    def __str__(self) -> str:
        return f"{self.level} ({self.credibility} credibility)" if self.credibility else self.level
