"""Counts a judged store into summary.json."""

from collections import Counter
from itertools import chain
from typing import Any

import numpy as np

from evver.assessment import FLAGS
from evver.audit.folder import Json
from evver.audit.statistics import Counts, p_value, share
from evver.audit.store import Store
from evver.labels import LABELS

LISTED_SITES = 25
WORST = 10
LEAST_CLAIMS = 10
"""Labels with fewer claims are pooled for the test, and never named as the extreme."""
NO_LABEL = "(none)"

_BY_LABEL = ", ".join(f"sum(r.label IS '{label}') AS {label}" for label in LABELS)
# What is counted for each claim.
TALLIES = {
    "items": "count(item)",
    "kept": "sum(keep IS 1)",
    "filled": "sum(filled IS 1)",
    "usable": "sum(keep IS 1 AND filled IS 1)",
    "confident_leaks": "sum(r.label IS 'fact_checked' AND confident)",
    "own": "count(own_fact_check)",
    "after_claim": "sum(ifnull(' ' || flags || ' ' LIKE '% after_claim %', 0))",
    "repeats": "sum(item NOTNULL AND first != item)",
    **{label: f"sum(r.label IS '{label}')" for label in LABELS},
    **{f"text_{label}": f"sum(text_label IS '{label}')" for label in LABELS},
}


def tally(store: Store) -> None:
    """Make the table `tallies`, with a row for each claim."""
    columns = ", ".join(f"{count} AS {name}" for name, count in TALLIES.items())
    store.sql("CREATE INDEX IF NOT EXISTS by_claim ON items (claim)")
    store.sql("DROP TABLE IF EXISTS tallies")
    store.sql(
        f"CREATE TABLE tallies AS SELECT claim, named, c.label, split, {columns} FROM claims c"
        " LEFT JOIN items USING (claim) LEFT JOIN results r USING (item) GROUP BY claim"
    )


def summarise(store: Store) -> Json:
    cells = store.sql(f"SELECT named, {', '.join(TALLIES)} FROM tallies ORDER BY claim")
    table = np.fromiter(chain.from_iterable(cells), np.int32).reshape(-1, 1 + len(TALLIES))
    claims = dict(zip(["named", *TALLIES], table.T, strict=True))
    labels, label_of = _groups(store, "label")
    test = {
        "with_sources": _test_by_label(claims, "", labels, label_of),
        "text_alone": _test_by_label(claims, "text_", labels, label_of),
    }
    return _figures(claims) | {
        "groups": _by_group(claims, labels, label_of),
        "splits": _by_group(claims, *_groups(store, "split")),
        "leaks_by_label": test,
        "own_fact_check": {
            kind: store.one(f"SELECT count(*) FROM results WHERE own_fact_check = '{kind}'")
            for kind in ("page", "ruling")
        },
        "leaks_beyond_listed_sites": store.one(
            "SELECT count(*) FROM results WHERE label = 'fact_checked' AND NOT listed_fact_checker"
        ),
        "duplicates": _duplicates(store),
        "flags": _flags(store),
        "sites": _counts_by(store, "site", f"ORDER BY total DESC, site LIMIT {LISTED_SITES}"),
        "years": _counts_by(store, "year", "ORDER BY year"),
        "worst": {label: _worst(store, label) for label in ("fact_checked", "unreliable")},
    }


def _figures(claims: dict[str, Counts]) -> Json:
    items, judged = claims["items"], _judged(claims, "")
    named = claims["named"]

    def shares(prefix: str) -> Json:
        return {label: share(claims[prefix + label], _judged(claims, prefix)) for label in LABELS}

    def of_claims(hit: Counts) -> Json:
        return share(hit * named, named)

    return {
        "total": int(items.sum()),
        "labels": {label: int(claims[label].sum()) for label in LABELS},
        "unjudged": int((items - judged).sum()),
        "shares": {
            "with_sources": shares(""),
            "text_alone": shares("text_"),
            "confident_leaks": share(claims["confident_leaks"], judged),
            "rejected": share(items - claims["kept"], items),
            "unjudged": share(items - judged, items),
            "after_claim": share(claims["after_claim"], items),
            "duplicates": share(claims["repeats"], items),
        },
        "claims": {
            "total": int(named.sum()),
            "with_leak": of_claims(claims["fact_checked"] > 0),
            "with_confident_leak": of_claims(claims["confident_leaks"] > 0),
            "with_own_fact_check": of_claims(claims["own"] > 0),
            "without_evidence": of_claims(claims["filled"] == 0),
            "left_without_evidence": of_claims((claims["filled"] > 0) & (claims["usable"] == 0)),
        },
    }


def _judged(claims: dict[str, Counts], prefix: str) -> Counts:
    judged: Counts = np.sum([claims[prefix + label] for label in LABELS], axis=0)
    return judged


def _groups(store: Store, column: str) -> tuple[list[str], Counts]:
    """The values of a column, and for each claim the position of its own."""
    numbers: dict[str, int] = {}
    values = store.sql(f"SELECT ifnull({column}, ?) FROM tallies ORDER BY claim", [NO_LABEL])
    groups = np.fromiter((numbers.setdefault(v, len(numbers)) for [v] in values), np.int32)
    return list(numbers), groups


def _by_group(claims: dict[str, Counts], names: list[str], groups: Counts) -> Json:
    if names in ([NO_LABEL], []):
        return {}
    members = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    figures = {
        name: _figures({key: counts[rows] for key, counts in claims.items()})
        for name, rows in zip(names, members, strict=True)
    }
    return dict(sorted(figures.items(), key=lambda pair: (-pair[1]["total"], pair[0])))


def _test_by_label(
    claims: dict[str, Counts], prefix: str, names: list[str], groups: Counts
) -> Json | None:
    """None unless two labels have judged evidence."""
    sizes = _judged(claims, prefix)
    used = (sizes > 0) & (groups != (names.index(NO_LABEL) if NO_LABEL in names else -1))
    hits, sizes, groups = claims[f"{prefix}fact_checked"][used], sizes[used], groups[used]
    present, counts = np.unique(groups, return_counts=True)
    if len(present) < 2:
        return None
    large = present[counts >= LEAST_CLAIMS] if counts.max() >= LEAST_CLAIMS else present
    pooled = np.unique(np.where(np.isin(groups, large), groups, -1), return_inverse=True)[1]
    # The label that stands out most: a rare one needs a larger gap.
    excess = np.bincount(groups, hits - hits.sum() / sizes.sum() * sizes)[large]
    top = large[np.argmax(excess / np.sqrt(np.bincount(groups, sizes)[large]))]
    inside = groups == top
    return {
        "p_value": p_value(hits, sizes, pooled),
        "label": names[top],
        "its_leaks": share(hits[inside], sizes[inside]),
        "other_leaks": share(hits[~inside], sizes[~inside]),
    }


def _duplicates(store: Store) -> Json:
    def repeats(*within: str) -> Any:
        return store.one(
            "SELECT ifnull(sum(n - 1), 0) FROM (SELECT count(*) AS n FROM items JOIN claims"
            f" USING (claim) GROUP BY {', '.join(['first', *within])})"
        )

    anywhere, in_split = repeats(), repeats("split")
    return {
        "total": anywhere,
        "within_claim": repeats("claim"),
        "within_split": in_split,
        "across_splits": anywhere - in_split,
    }


def _flags(store: Store) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for flags, count in store.sql("SELECT flags, count(*) FROM results GROUP BY flags"):
        counts.update(dict.fromkeys(flags.split(), count))
    return {flag: counts[flag] for flag in FLAGS}


def _counts_by(store: Store, column: str, order: str) -> list[Json]:
    query = f"SELECT {column}, count(*) AS total, {_BY_LABEL} FROM results r WHERE {column} NOTNULL"
    return list(store.rows(f"{query} GROUP BY {column} {order}"))


def _worst(store: Store, label: str) -> list[int]:
    """The surest items of a label: no text twice, and no site twice."""
    seen: set[object] = set()
    worst = []
    for number, first, site in store.sql(
        "SELECT item, first, site FROM results JOIN items USING (item) WHERE label = ?"
        " ORDER BY own_fact_check ISNULL, probability DESC, item LIMIT 5000",
        [label],
    ).fetchall():
        if seen.isdisjoint([first, site]):
            worst.append(number)
            seen.update([first, site or first])
    return worst[:WORST]
