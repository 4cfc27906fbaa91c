"""How much of a verdict classifier's accuracy comes from leaked evidence?"""

import logging
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.feature_extraction.text import HashingVectorizer, TfidfTransformer
from sklearn.model_selection import StratifiedGroupKFold
from sklearn.svm import LinearSVC

from evver.audit.folder import CLAIMS, EVIDENCE, Json, load_summary, read_rows, write_json
from evver.errors import EvverError
from evver.sources.unwrap import unwrap
from evver.support.markdown import markdown_table
from evver.support.output import whole_file
from evver.support.progress import counter
from evver.training.corpus import SEED, publisher_of
from evver.training.metrics import Ids

FOLDS = 5
CONTROLS = 3
"""Random removals for each control, whose scores are averaged."""
LEAST_CLAIMS = 20
RESAMPLES = 1000
_READ_CHARACTERS = 5000
_REMOVED = {
    "without leaks": ("fact_checked",),
    "without unreliable items": ("unreliable",),
    "without both": ("fact_checked", "unreliable"),
}
_WORDS = HashingVectorizer(n_features=2**18, alternate_sign=False, norm=None, dtype=np.float32)

Mask = NDArray[np.bool_]

log = logging.getLogger(__name__)


class _Data(NamedTuple):
    verdicts: Ids
    names: list[str]
    groups: Ids
    """Claims with the same text share a fold."""
    claims: Any
    items: Any
    owners: Ids
    labels: NDArray[np.str_]


def impact(folder: Path, fact_checker: str | None = None, least: int = LEAST_CLAIMS) -> str:
    """Run the experiment on a finished audit. Writes impact.json and impact.md beside it."""
    summary, data = load_summary(folder), _load(folder, fact_checker, least)
    everything, rng = np.ones(len(data.owners), bool), np.random.default_rng(SEED)
    kept = {name: ~np.isin(data.labels, labels) for name, labels in _REMOVED.items()}
    at_random = {
        name: [rng.permutation(mask) for _ in range(CONTROLS)] for name, mask in kept.items()
    }
    with counter("training", 2 + len(kept) * (1 + CONTROLS)) as advance:

        def predicted(train: Mask, *tests: Mask) -> list[Ids]:
            predictions = _cross_validated(data, train, tests or (train,))
            advance(1)
            return predictions

        full, shifted, *controls = predicted(
            everything, everything, kept["without leaks"], *at_random["without leaks"]
        )
        score = _Scorer(data.verdicts, data.groups, full)
        rows = [
            score.row("claim alone", len(everything), predicted(~everything)),
            score.row("all evidence", 0, [full]),
        ]
        for name, mask in kept.items():
            own = [p for control in at_random[name] for p in predicted(control)]
            rows.append(score.row(name, int((~mask).sum()), predicted(mask), own))
    leaks = int((~kept["without leaks"]).sum())
    rows.append(score.row("trained with leaks, tested without", leaks, [shifted], controls))
    result = {
        "format_version": 1,
        "audit": summary["id"],
        "fact_checker": fact_checker,
        "claims": dict(zip(data.names, np.bincount(data.verdicts).tolist(), strict=True)),
        "items": len(everything),
        "conditions": rows,
    }
    write_json(folder / "impact.json", result)
    text = _to_markdown(result)
    with whole_file(folder / "impact.md") as out:
        out.write(text.encode())
    return text


def _load(folder: Path, fact_checker: str | None, least: int) -> _Data:
    claims = list(read_rows(folder / CLAIMS))
    if fact_checker:
        site = publisher_of(fact_checker)
        pages = (unwrap(claim["claim_url"] or "") for claim in claims)
        claims = [
            c
            for c, p in zip(claims, pages, strict=True)
            if p and publisher_of(p.address.url) == site
        ]
        if not claims:
            raise EvverError(f"no claim has a fact-check on {fact_checker}")
    counts = Counter(claim["claim_label"] for claim in claims if claim["claim_label"])
    names = sorted(name for name, count in counts.items() if count >= max(least, FOLDS))
    if len(names) < 2:
        found = ", ".join(f"{name} ({count})" for name, count in counts.most_common(10)) or "none"
        raise EvverError(
            f"this needs two labels with {max(least, FOLDS)} claims each. Labels found: {found}. "
            "See --column label=NAME and --least-claims"
        )
    used = [claim for claim in claims if claim["claim_label"] in names]
    if left := len(claims) - len(used):
        log.warning(
            "%d claim(s) with no label, or one that under %d have, are left out", left, least
        )
    position = {claim["claim_number"]: n for n, claim in enumerate(used)}
    rows = read_rows(folder / EVIDENCE, ["claim_number", "title", "text", "label"])
    wanted = (row for row in rows if row["claim_number"] in position)
    owners, labels, items = [], [], []
    while batch := list(islice(wanted, 2048)):
        owners += [position[row["claim_number"]] for row in batch]
        labels += [row["label"] or "" for row in batch]
        items.append(
            _WORDS.transform(
                f"{r['title'] or ''} {r['text'] or ''}"[:_READ_CHARACTERS] for r in batch
            )
        )
    if not items:
        raise EvverError("these claims have no evidence")
    groups: dict[object, int] = {}
    return _Data(
        np.array([names.index(claim["claim_label"]) for claim in used]),
        names,
        np.array([groups.setdefault(c["claim"] or c["claim_number"], len(groups)) for c in used]),
        _WORDS.transform(claim["claim"] or "" for claim in used),
        sparse.vstack(items).tocsr(),
        np.array(owners),
        np.array(labels),
    )


def _cross_validated(data: _Data, train: Mask, tests: tuple[Mask, ...]) -> list[Ids]:
    """For each of `tests`, every claim's verdict from a classifier that did not see that claim."""

    def evidence(mask: Mask) -> Any:
        owned = (mask.astype(np.float32), (data.owners, np.arange(len(mask))))
        counts = sparse.csr_matrix(owned, shape=(len(data.verdicts), len(mask))) @ data.items
        counts.eliminate_zeros()
        return counts

    def features(weigh: list[Any], counts: Any, rows: Ids) -> Any:
        parts = zip(weigh, (data.claims[rows], counts[rows]), strict=True)
        return sparse.hstack([w.transform(part) for w, part in parts], "csr")

    if data.groups.max() + 1 < FOLDS:
        raise EvverError(f"this needs at least {FOLDS} different claims")
    trained_on, tested_on = evidence(train), list(map(evidence, tests))
    predictions = [np.empty_like(data.verdicts) for _ in tests]
    for rest, fold in _folds(data):
        weigh = [
            TfidfTransformer(sublinear_tf=True).fit(c[rest]) for c in (data.claims, trained_on)
        ]
        model = LinearSVC(
            C=0.1, class_weight="balanced", tol=1e-2, max_iter=5000, random_state=SEED
        )
        model.fit(features(weigh, trained_on, rest), data.verdicts[rest])
        for prediction, counts in zip(predictions, tested_on, strict=True):
            prediction[fold] = model.predict(features(weigh, counts, fold))
    return predictions


def _folds(data: _Data) -> Iterator[tuple[Ids, Ids]]:
    folds = StratifiedGroupKFold(FOLDS, shuffle=True, random_state=SEED)
    yield from (folds.split(data.verdicts, data.verdicts, data.groups))


class _Scorer:
    """Macro-F1 on the claims and on resamples of them. All conditions share the resamples."""

    def __init__(self, verdicts: Ids, groups: Ids, full: Ids) -> None:
        self._verdicts, self._groups = verdicts, groups
        self._full = self._scores([full])

    def row(
        self, name: str, removed: int, own: list[Ids], controls: list[Ids] | None = None
    ) -> Json:
        scores = self._scores(own)
        row = {"name": name, "removed": removed, "macro_f1": _interval(scores)}
        row["against_all_evidence"] = _interval(scores - self._full)
        if controls:
            control = self._scores(controls)
            row |= {"control": _interval(control), "against_control": _interval(scores - control)}
        return row

    def _scores(self, runs: list[Ids]) -> NDArray[np.float64]:
        rng, size, n = np.random.default_rng(SEED), self._groups.max() + 1, self._verdicts.max() + 1
        scores = np.zeros(1 + RESAMPLES)
        for draw in range(len(scores)):
            times = (
                np.bincount(rng.integers(size, size=size), minlength=size)
                if draw
                else np.ones(size)
            )
            for run in runs:
                table = np.bincount(self._verdicts * n + run, times[self._groups], n * n).reshape(
                    n, n
                )
                f1 = 2 * table.diagonal() / np.maximum(table.sum(0) + table.sum(1), 1)
                scores[draw] += f1.mean() / len(runs)
        return scores


def _interval(scores: NDArray[np.float64]) -> dict[str, float]:
    values = [scores[0], *np.quantile(scores[1:], [0.025, 0.975])]
    return {
        key: round(float(v), 4) for key, v in zip(("value", "low", "high"), values, strict=True)
    }


def _to_markdown(result: Json) -> str:
    def cell(row: Json, key: str) -> str:
        if key not in row or (row["name"] == "all evidence" and key != "macro_f1"):
            return ""
        sign = "+" * key.startswith("against")
        return "{} ({} to {})".format(*(f"{100 * value:{sign}.1f}" for value in row[key].values()))

    keys = ("macro_f1", "against_all_evidence", "control", "against_control")
    rows = [
        ["Evidence", "Items removed", "Macro-F1, %", "Against all", "Control", "Against control"]
    ]
    for row in result["conditions"]:
        rows.append([row["name"], f"{row['removed']:,}", *(cell(row, key) for key in keys)])
    change = result["conditions"][2]["against_control"]
    effect = "lowers" if change["high"] < 0 else "raises" if change["low"] > 0 else None
    finding = (
        f"Removing the leaks {effect} macro-F1 by {abs(100 * change['value']):.1f} points"
        if effect
        else "Removing the leaks has no clear effect"
    )
    return (
        f"{finding}, compared with removing as many items at random.\n\n"
        f"{markdown_table(rows)}\n\n"
        f"{sum(result['claims'].values()):,} claims with {len(result['claims'])} labels and "
        f"{result['items']:,} items. A linear classifier on TF-IDF, in {FOLDS} folds. Each control "
        f"removes as many items at random, {CONTROLS} times. The 95% intervals are paired.\n"
    )
