"""Judges one chunk of an audit's items. Both engines run this, so their results are the same."""

import json
from typing import Any

from evver.assessor import Assessor
from evver.audit.own import REASONS, own
from evver.evidence import Evidence
from evver.flags.timing import dates_of
from evver.judgement import Signals
from evver.labels import LABELS
from evver.policy import Policy
from evver.sources.address import site_of
from evver.sources.unwrap import unwrap


def judge_chunk(chunk: str, assessor: Assessor, policy: Policy) -> str:
    """From JSON, as `Store.chunks` gives it, to a JSON list of results."""
    data = json.loads(chunk)
    claims = [data["claims"][str(claim)] for _, claim, _ in data["items"]]
    batch = [Evidence(**fields) for _, _, fields in data["items"]]
    results = []
    for (number, *_), claim, signals in zip(
        data["items"], claims, assessor.signals(batch), strict=True
    ):
        item = signals.evidence
        kind = own(item.url, f"{signals.title} {signals.text}", *claim)
        signals.own, signals.stored = kind and REASONS[kind], True
        result = _result(signals, assessor, policy)
        results.append({"item": number, "own_fact_check": kind, **result})
    return json.dumps(results)


def _result(signals: Signals, assessor: Assessor, policy: Policy) -> dict[str, Any]:
    assessment = policy.apply(assessor.judge(signals))
    item, known, source = signals.evidence, signals.provenance, assessment.source
    # Sites and years are reported even where they do not count for the label.
    origin = known.origin if known else unwrap(item.url or "")
    published = dates_of(item, signals.text or signals.title, origin, stored=True)[0]
    joined, by_text = assessment.probabilities or {}, assessment.text_probabilities or {}
    return {
        "label": assessment.label,
        "confident": assessment.confident,
        "keep": assessment.keep,
        "probability": joined[assessment.label] if assessment.label else None,
        **{f"p_{label}": joined.get(label) for label in LABELS},
        "text_label": max(by_text, key=by_text.__getitem__, default=None),
        **{f"text_p_{label}": by_text.get(label) for label in LABELS},
        "site": origin and site_of(origin.address.host),
        "listed_fact_checker": bool(known and known.checker),
        "rating": source and source.rating,
        "score": source and source.score,
        "year": published and published.first.year,
        "flags": assessment.flags,
        "reasons": assessment.reasons,
    }
