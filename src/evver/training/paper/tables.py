"""tables.json as Markdown."""

from collections.abc import Iterator

from evver.audit.folder import Json
from evver.labels import LABELS
from evver.support.markdown import markdown_table
from evver.training.metrics import Estimate

_SPLITS = ("test", "unseen")


def to_markdown(tables: Json) -> str:
    model, sizes = tables["model"], []
    for kind, rows in tables["rows"].items():
        counts = ", ".join(f"{count:,} {split}" for split, count in rows.items())
        sizes.append(f"- {'Titles' if kind == 'short' else 'Articles'}: {counts}.")
    parts = [
        "Balanced accuracy in percent, with 95% intervals over publishers. The paper's figures are "
        "from a random split of its own corpus.",
        "\n".join([*sizes, f"- Ratings: {', '.join(tables['ratings']) or 'none'}."]),
        "## Table 2: baselines on titles",
        markdown_table(list(_table_2(tables["table_2"]))),
        "## Table 3: encoders, without and with the domain score",
        markdown_table(list(_table_3(tables["table_3"]))),
        "Where labels come from site ratings, the figures with the score are partly circular. "
        f"{model} was trained beforehand, on its own corpus. In place of the score alone it uses "
        "all that evver knows of a source, the addresses of fact-checkers included.",
        f"## Table 4: datasets, by {model} on text alone",
        markdown_table(list(_table_4(tables["table_4"]))) if tables["table_4"] else "None given.",
    ]
    return "\n\n".join(parts) + "\n"


def _accuracy(row: Json, head: str) -> list[str]:
    if "not_run" in row:
        return [f"not run: {row['not_run']}" if head == "text" else "", ""]
    return [str(Estimate(**row[head][split])) if head in row else "-" for split in _SPLITS]


def _table_2(rows: list[Json]) -> Iterator[list[str]]:
    yield ["Input", "Classifier", "Paper", "Random split", "Unseen publishers"]
    for row in rows:
        yield [row["input"], row["classifier"], str(row["paper"] or ""), *_accuracy(row, "text")]


def _table_3(rows: list[Json]) -> Iterator[list[str]]:
    yield [
        "Encoder",
        "Input",
        "Paper",
        "Random",
        "Unseen",
        "Paper, score",
        "Random, score",
        "Unseen, score",
    ]
    for row in rows:
        plain, scored = map(str, row["paper"] or ("", ""))
        tokens = (
            f", {row['max_tokens']} tokens"
            if row["input"] == "long" and "max_tokens" in row
            else ""
        )
        yield [
            row["name"],
            row["input"] + tokens,
            plain,
            *_accuracy(row, "text"),
            scored,
            *_accuracy(row, "scored"),
        ]


def _table_4(rows: list[Json]) -> Iterator[list[str]]:
    yield [
        "Dataset",
        "Leaked",
        "Credible",
        "Unreliable",
        "Items",
        "Left out: in train, unjudged",
        "Paper",
        "Its items",
    ]
    for row in rows:
        shares, paper = row["shares"].values(), row["paper"]
        yield [
            row["dataset"] + f" ({row['claims']})" * bool(row["claims"]),
            *(str(Estimate(s["share"], s["low"], s["high"])) if s["of"] else "-" for s in shares),
            f"{row['shares']['credible']['of']:,}",
            ", ".join(f"{count:,}" for count in row["left_out"].values()),
            " / ".join(str(paper[label]) for label in LABELS) if paper else "",
            f"{paper['items']:,}" if paper else "",
        ]
