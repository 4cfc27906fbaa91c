"""Weighs everything that is known about one item into an assessment, and says why."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from evver import join
from evver.assessment import FLAGS, Assessment
from evver.evidence import Evidence
from evver.flags.timing import Note, timing
from evver.join import Probabilities
from evver.labels import FACT_CHECKED, LABELS, Label
from evver.sources.lookup import Provenance
from evver.sources.reprints import fact_check_wording

_READS_LIKE = {
    "fact_checked": "a fact-check",
    "credible": "a credible source",
    "unreliable": "an unreliable source",
}


@dataclass(slots=True)
class Signals:
    evidence: Evidence
    title: str
    text: str
    use_sources: bool
    provenance: Provenance | None = None
    junk: str | None = None
    not_english: bool = False
    model: Probabilities | None = None
    scored: Probabilities | None = None
    """From a model that weighs the domain score itself, as the paper's does."""
    stored: bool = False
    """It was saved on an unknown day, so "3 days ago" says nothing."""
    own: str | None = None
    """What shows that it comes from the fact-check of its own claim."""

    @property
    def readable(self) -> bool:
        has_words = any(map(str.isalpha, self.title)) or any(map(str.isalpha, self.text))
        return has_words and not (self.junk or self.not_english)


def judge(signals: Signals, thresholds: Mapping[Label, float]) -> Assessment:
    item, known = signals.evidence, signals.provenance
    source = known.source() if known else None
    if signals.junk:
        reason = f"this is {signals.junk}"
        return Assessment(id=item.id, source=source, flags=("junk",), findings=(reason,))

    notes: list[Note] = []
    joined, backed = signals.scored or signals.model, None
    if sign := _fact_check_sign(signals):
        joined, backed = join.at_least(joined or join.NO_TEXT, FACT_CHECKED, sign[0]), LABELS[0]
        notes.append((None, sign[1]))
    elif known and known.opinion:
        notes.append(_rating_note(known))
        if known.side:
            if known.users_own or not signals.scored:
                joined = join.with_rating(joined or join.NO_TEXT, known.side, known.users_own)
            backed = "credible" if known.side > 0 else "unreliable"

    text = _by_label(signals.model)
    probabilities = dict(text) if text and joined is signals.model else _by_label(joined)
    label = _top(probabilities) if probabilities else None
    confident = False
    if label and probabilities:
        # The thresholds bound the errors of text alone. A label that the source backs needs less.
        confident = probabilities[label] >= (0.5 if label == backed else thresholds[label])
        confident &= label == "fact_checked" or not (known and known.dissent)
    if text and ((by_text := _top(text)) == label or not sign):
        doubt = ", but not clearly" if by_text == label and not confident else ""
        reading = f"the text reads like {_READS_LIKE[by_text]} ({text[by_text]:.0%}){doubt}"
        notes.append((None, reading))
    notes += _other_notes(signals, judged=label is not None)
    flags = {flag for flag, _ in notes} | ({"uncertain"} if label and not confident else set())
    findings = tuple(reason for _, reason in notes)
    return Assessment(
        id=item.id,
        label=label,
        probabilities=probabilities,
        text_probabilities=text,
        source=source,
        confident=confident,
        flags=tuple(flag for flag in FLAGS if flag in flags),
        reasons=findings,
        findings=findings,
    )


def _fact_check_sign(signals: Signals) -> tuple[float, str] | None:
    """How probable something other than the model makes a fact-check, and what that is."""
    known = signals.provenance
    if signals.own and signals.use_sources:
        return join.CERTAIN, signals.own
    low_rated = known is not None and known.side < 0
    if known and known.checker and not (low_rated and known.users_own):
        what = "a fact-checker" if known.checker == known.site else "a fact-check desk"
        return join.CERTAIN, f"{known.checker} is {what}{known.route}"
    # An unreliable site does not become a fact-checker by calling itself one.
    if low_rated or not signals.use_sources:
        return None
    if signals.evidence.claim_review:
        return join.CERTAIN, "the page is marked up as a fact-check (ClaimReview)"
    if known and known.desk:
        return join.LIKELY, f"its address marks a fact-check: {known.desk[:60]!r}{known.route}"
    if words := fact_check_wording(signals.title, signals.text):
        return join.LIKELY, f"it is worded as a fact-check: {words!r}"
    return None


def _rating_note(known: Provenance) -> Note:
    if known.dissent:
        return "uncertain", f"tables disagree: {known.opinion}, but {known.dissent}{known.route}"
    return None, f"{known.opinion}{known.route}"


def _other_notes(signals: Signals, judged: bool) -> Iterator[Note]:
    known = signals.provenance
    if signals.not_english:
        yield "not_english", "the text is not in English, so the model did not read it"
    elif not judged:
        yield None, "there is no text to judge, and nothing decisive is known of its source"
    if known and known.origin.hidden:
        yield "unknown_origin", f"{known.site} hides where this link leads"
    elif known and known.user_generated:
        yield "user_generated", f"anyone can post on {known.origin.address.host}"
    origin = known.origin if known else None
    yield from timing(signals.evidence, signals.text or signals.title, origin, signals.stored)


def _by_label(values: Probabilities | None) -> dict[Label, float] | None:
    return {label: round(p, 4) for label, p in zip(LABELS, values, strict=True)} if values else None


def _top(probabilities: Mapping[Label, float]) -> Label:
    return max(LABELS, key=probabilities.__getitem__)
