"""The shapes of answers, for OpenAPI and for MCP's structured output."""

from typing import Any

from pydantic import BaseModel, Field

from evver.labels import Label


class Source(BaseModel):
    url: str
    site: str
    rating: str | None = Field(description="MBFC's factual reporting, or satire")
    score: float | None = Field(description="The domain credibility score, from 0 to 1")


class Result(BaseModel):
    id: str | int | None
    label: Label | None = Field(description="Null when nothing could be judged")
    keep: bool
    probabilities: dict[Label, float] | None
    text_probabilities: dict[Label, float] | None
    source: Source | None
    flags: list[str]
    reasons: list[str]


class Results(BaseModel):
    results: list[Result] = Field(description="One for each item, in order")


class Rejection(BaseModel):
    item: Any
    assessment: Result


class Filtered(Results):
    kept: list[Any] = Field(description="The items that the policy keeps, in order")
    rejected: list[Rejection]
    response: Any = Field(None, description="A raw search response, without the rejected results")


class Problem(BaseModel):
    detail: str
