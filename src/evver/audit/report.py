"""report.html: one file, made from an audit's summary and evidence."""

import base64
import hashlib
import json
import random
import re
from pathlib import Path

import jinja2

from evver.audit import findings
from evver.audit.folder import EVIDENCE, REPORT, REVIEW, Json, pick_rows
from evver.labels import LABELS
from evver.markup import plain_text
from evver.support.output import whole_file

TABLE_ROWS = 10_000
"""A larger audit shows a sample, so that the page opens as fast for a million items."""
CHART_ROWS = 15
_PAGE = Path(__file__).parent / "page"
_LINK = re.compile(r"https?://\S+", re.IGNORECASE)


def write_report(folder: Path, summary: Json) -> None:
    total, worst = summary["total"], summary["worst"]
    sample = set(random.Random(0).sample(range(total), min(total, TABLE_ROWS)))
    wanted = sample.union(*worst.values())
    rows = {row["item"]: _shown(row) for row in pick_rows(folder / EVIDENCE, wanted)}
    script = (_PAGE / "report.js").read_text("utf-8")
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    pages.filters |= {
        "percent": findings.percent,
        "interval": findings.with_interval,
        "number": "{:,}".format,
    }
    page = pages.get_template("report.html").render(
        summary=summary,
        headline=findings.headline(summary),
        details=findings.details(summary),
        labels=LABELS,
        charts=_charts(summary),
        worst={label: [rows[number] for number in numbers] for label, numbers in worst.items()},
        rows=[row for number, row in rows.items() if number in sample],
        review=_review(folder, summary),
        script=script,
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    with whole_file(folder / REPORT) as out:
        out.write(page.encode(errors="replace"))


def _shown(row: Json) -> Json:
    def short(key: str, length: int) -> str:
        text = plain_text((row[key] or "")[: 4 * length])
        return text if len(text) <= length else f"{text[:length]}…"

    url = (row["url"] or "")[:2000]
    return {
        "title": short("title", 200),
        "text": short("text", 320),
        "url": url,
        "link": bool(_LINK.fullmatch(url)),
        "label": row["label"] or "unjudged",
        "keep": row["keep"],
        "reasons": row["reasons"],
        "claim": short("claim", 200),
        "claim_label": short("claim_label", 60),
        "place": row["place"],
    }


def _charts(summary: Json) -> list[Json]:
    def bars(groups: Json) -> list[Json]:
        return [{"name": k, "total": g["total"], **g["labels"]} for k, g in groups.items()]

    years = summary["years"]
    early, late = years[: 1 - CHART_ROWS], years[1 - CHART_ROWS :]
    if len(early) > 1:
        sums = {key: sum(year[key] for year in early) for key in ("total", *LABELS)}
        early = [{"year": f"to {early[-1]['year']}", **sums}]
    charts = {
        "By the claim's label": bars(summary["groups"]),
        "By split": bars(summary["splits"]) if len(summary["splits"]) > 1 else [],
        "By site": [{"name": site["site"], **site} for site in summary["sites"]],
        "By the year of the evidence": [{"name": y["year"], **y} for y in early + late],
    }
    return [
        {"title": title, "bars": rows[:CHART_ROWS], "cut": len(rows) > CHART_ROWS}
        for title, rows in charts.items()
        if rows or title != "By split"
    ]


def _review(folder: Path, summary: Json) -> Json | None:
    """A review counts only for the audit that it was made on."""
    try:
        review: Json = json.loads((folder / REVIEW).read_bytes())
    except (FileNotFoundError, ValueError):
        return None
    return review if review.get("audit") == summary["id"] else None
