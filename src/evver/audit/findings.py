"""An audit's figures in plain words, and the limits that --fail-above sets on them."""

import re
from typing import NamedTuple

from evver.audit.folder import Json
from evver.errors import EvverError

SIGNIFICANT = 0.05
# A smaller gap between labels may be real, and is still little for a model to learn from.
LARGE_GAP = 0.05
MEASURES = {
    "leaked": ("shares", "with_sources", "fact_checked"),
    "fact_checked": ("shares", "with_sources", "fact_checked"),
    "unreliable": ("shares", "with_sources", "unreliable"),
    "confident_leaks": ("shares", "confident_leaks"),
    "rejected": ("shares", "rejected"),
    "unjudged": ("shares", "unjudged"),
    "after_claim": ("shares", "after_claim"),
    "duplicates": ("shares", "duplicates"),
    "claims_with_leak": ("claims", "with_leak"),
}


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.1f}%"


def with_interval(figure: Json) -> str:
    if figure["share"] is None:
        return "-"
    return f"{percent(figure['share'])} ({100 * figure['low']:.1f}-{100 * figure['high']:.1f})"


def headline(summary: Json) -> str:
    leaks, _, unreliable = summary["shares"]["with_sources"].values()
    if not leaks["of"]:
        return f"None of the {summary['total']:,} items of evidence could be judged."
    confident = summary["shares"]["confident_leaks"]["share"]
    return (
        f"Of {leaks['of']:,} judged items of evidence, {percent(leaks['share'])} look leaked from "
        f"fact-checks (95% interval {percent(leaks['low'])} to {percent(leaks['high'])}; "
        f"{percent(confident)} confidently) and {percent(unreliable['share'])} look unreliable."
    )


def details(summary: Json) -> list[str]:
    claims, own, repeats = summary["claims"], summary["own_fact_check"], summary["duplicates"]
    rejected = summary["shares"]["rejected"]
    sentences = []
    if test := summary["leaks_by_label"]["with_sources"]:
        sentences.append(_by_label(test))
    if claims["total"]:
        sentences.append(
            f"{claims['with_leak']['count']:,} of {claims['total']:,} claims "
            f"({percent(claims['with_leak']['share'])}) have at least one leak; "
            f"{claims['with_confident_leak']['count']:,} have a confident one."
        )
    if own["page"] or own["ruling"]:
        sentences.append(
            f"Items that are the fact-check page of their own claim: {own['page']:,}. "
            f"Near copies of its ruling: {own['ruling']:,}."
        )
    if late := summary["shares"]["after_claim"]["count"]:
        sentences.append(f"Items that were published after their claim: {late:,}.")
    if repeats["total"]:
        sentences.append(
            f"Items that repeat an earlier one: {repeats['total']:,} ({repeats['within_split']:,} "
            f"within a split, {repeats['across_splits']:,} across splits)."
        )
    sentences.append(
        f"The policy {summary['made_from']['policy']['name']} rejects {rejected['count']:,} of "
        f"{summary['total']:,} items ({percent(rejected['share'])}); "
        f"{summary['unjudged']:,} could not be judged."
    )
    if claims["total"]:
        sentences.append(
            f"Claims left with no usable evidence: {claims['left_without_evidence']['count']:,}, "
            f"beside {claims['without_evidence']['count']:,} that had none."
        )
    return sentences


def _by_label(test: Json) -> str:
    its, others = test["its_leaks"]["share"], test["other_leaks"]["share"]
    p = f"p = {test['p_value']:.2g}" if test["p_value"] >= 0.001 else "p < 0.001"
    if test["p_value"] > SIGNIFICANT:
        return f"There is no clear sign that leak rates differ by the claim's label ({p})."
    meaning = (
        "A model can use that as a shortcut, and guess the label from the presence of a fact-check."
        if its - others >= LARGE_GAP
        else "The gap is small."
    )
    return (
        f"Leak rates differ by the claim's label ({p}): {percent(its)} for claims labelled "
        f'"{test["label"][:60]}", against {percent(others)} for the others. {meaning}'
    )


class Limit(NamedTuple):
    name: str
    share: float

    @classmethod
    def parse(cls, text: str) -> "Limit":
        found = re.fullmatch(r"([\w-]+)\s*=\s*(\d*\.?\d+)\s*(%?)", text.strip().lower())
        name = found[1].replace("-", "_") if found else ""
        if not found or name not in MEASURES:
            raise EvverError(
                f"--fail-above takes NAME=N%, not {text!r}. The names are {', '.join(MEASURES)}"
            )
        value = float(found[2])
        if value > 100 or (value >= 1 and not found[3]):
            raise EvverError(f"--fail-above {text}: write a share as 5% or 0.05, up to 100%")
        return cls(name, value / 100 if found[3] else value)

    def breach(self, summary: Json) -> str | None:
        figure = summary
        for key in MEASURES[self.name]:
            figure = figure[key]
        if not figure["of"]:
            raise EvverError(f"--fail-above {self.name}: there is nothing to measure it on")
        if figure["count"] / figure["of"] <= self.share + 1e-12:
            return None
        return f"{self.name} is {figure['share']:.2%}, above the limit of {100 * self.share:g}%"
