"""Writes a built corpus: a Parquet file for each split, CREDULE's CSV, and a data card."""

import csv
from collections import Counter
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq
from matplotlib.figure import Figure

from evver.labels import LABELS
from evver.sources.scale import NEUTRAL_SCORE
from evver.support.markdown import markdown_table
from evver.training.building.article import Article, Ledger
from evver.training.building.plan import Plan
from evver.training.building.selection import SHARES
from evver.training.corpus import form_of

_TEXTS = (
    "id title text url publisher date topic topic_group label form source source_id split rating"
)
SCHEMA = pa.schema([*((name, pa.string()) for name in _TEXTS.split()), ("score", pa.float64())])
CARD = """\
# Data card

{total:,} articles. Labels come from each collection or site; nobody read the items. The text stays
under its publishers' and collections' terms.

{table_1}

{splits}

The split is {how}, with seed {seed}. {balance}
{notes}

![Articles by year and class](years.png)

## Rows that each step dropped

{dropped}
"""


def write_corpus(articles: list[Article], folder: Path, plan: Plan, ledger: Ledger) -> None:
    for split in SHARES:
        rows = [_row(n, a) for n, a in enumerate(articles) if a.split == split]
        pq.write_table(pa.Table.from_pylist(rows, SCHEMA), folder / f"{split}.parquet", 5000)
    with (folder / "CREDULE.csv").open("w", encoding="utf-8", newline="") as stream:
        writer = csv.DictWriter(stream, list(_credule_row(0, articles[0])))
        writer.writeheader()
        writer.writerows(_credule_row(n, article) for n, article in enumerate(articles))
    (folder / "card.md").write_text(_card(articles, plan, ledger), "utf-8")
    _plot(articles).savefig(folder / "years.png")


def _row(number: int, article: Article) -> dict[str, Any]:
    rating = article.rating
    return {name: getattr(article, name, None) for name in SCHEMA.names} | {
        "id": str(number),
        "label": LABELS[article.label],
        "form": form_of(article.text),
        "source_id": article.id,
        "rating": rating and rating.level,
        "score": rating and rating.score,
    }


def _credule_row(number: int, article: Article) -> dict[str, Any]:
    rating = article.rating
    return {
        "": number,
        "id": number,
        "article_title": article.title,
        "domain": article.publisher,
        "date": article.date,
        "topic": article.topic.upper(),
        "topic_grouped": article.topic_group,
        "article_url": article.url,
        # evver's tables of ratings keep no names, biases or links.
        "MBFC_title": "",
        "MBFC_bias_rating": "",
        "MBFC_factual_reporting": rating and rating.level,
        "MBFC_credibility_rating": rating and rating.credibility,
        "MBFC_url": "",
        "MBFC_domain_score": round(rating.score if rating else NEUTRAL_SCORE, 6),
        "label_encoded": article.label,
        "label": LABELS[article.label],
        "split": article.split.upper(),
        "source_data_id": article.id,
        "source_dataset": article.source,
    }


def _card(articles: list[Article], plan: Plan, ledger: Ledger) -> str:
    sources = list(ledger.read)
    table_1, used = [["Dataset", "Class", "Used entries", "Full texts"]], {}
    for source in sources:
        own = [article for article in articles if article.source == source]
        classes = " + ".join(LABELS[n] for n in sorted({article.label for article in own}))
        bodies = sum(form_of(article.text) == "article" for article in own) / max(1, len(own))
        used[source] = len(own)
        table_1.append([source, classes, f"{len(own):,}", f"{bodies:.1%}"])
    counts = Counter((article.split, article.label) for article in articles)
    splits = [[name, *(f"{counts[name, n]:,}" for n in range(len(LABELS)))] for name in SHARES]
    steps = {"read": ledger.read, **ledger.dropped, "left": Counter(used)}
    dropped = [[step, *(f"{rows[s]:,}" for s in sources)] for step, rows in steps.items()]
    return CARD.format(
        total=len(articles),
        table_1=markdown_table(table_1),
        splits=markdown_table([["Split", *LABELS], *splits]),
        how="random" if plan.split == "random" else "by publisher",
        seed=plan.seed,
        balance=f"Classes are balanced by {', '.join(plan.balance) or 'nothing'}.",
        notes="\n".join(ledger.notes),
        dropped=markdown_table([["Step", *sources], *dropped]),
    )


def _plot(articles: list[Article]) -> Figure:
    counts = Counter((article.year or "none", article.label) for article in articles)
    years = sorted({year for year, _ in counts})
    figure = Figure(figsize=(8, 3.5), layout="constrained")
    axes = figure.subplots()
    for n, (label, colour) in enumerate(
        zip(LABELS, ("#c2410c", "#5b9bd5", "#5b2a86"), strict=True)
    ):
        places = [place + (n - 1) * 0.27 for place in range(len(years))]
        axes.bar(places, [counts[year, n] for year in years], 0.27, label=label, color=colour)
    axes.set_xticks(range(len(years)), years, rotation=90 * (len(years) > 14))
    axes.set_ylabel("Articles")
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return figure
