"""Writes a model's card."""

import csv
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from evver.model.config import ModelConfig
from evver.support.markdown import markdown_table
from evver.training.corpus import Row
from evver.training.evaluation import Evaluation

TEMPLATE = """\
# Model card: {name}

Labels a title, snippet or article as `fact_checked`, `credible` or `unreliable`. It is
`{encoder}`, fine-tuned and stored as int8 ONNX, plus a
linear model on hashed token pairs. GELU MLPs read the means of several layers, and an item leaves
by the first that is sure enough. It reads up to {max_tokens} tokens, from the start and the end,
and never the URL.

## Figures

On the {held:,} publishers that were held out of training. The exits, probabilities and
thresholds were fitted on these rows, so the calibration error and the rejection rates
are optimistic.

{figures}

## Limits

- English only.
- Labels come from each item's site; nobody read the items. `unreliable` means "reads like text
  from a low-rated site", not "false". Ratings are opinions, and the model inherits their leanings.
- Text shows a fact-check far better than it shows an unreliable site.
- Probabilities assume that the three classes are equally common. Where most items are credible,
  a doubtful `unreliable` is more often wrong than its probability says.
- Plain headlines on topics that low-rated sites cover heavily, such as Russia or crime, often lean
  `unreliable`. They are rejected only past the threshold.
- An untitled passage shows far less than a title does.
- It does not know the claim, so it finds fact-checks of any claim.

## Data and terms

The weights derive from the encoder and from {rows:,} rows of the collections below. evver's licence
covers its authors' own rights in the weights. It grants none in the training text, which stays
with its publishers. Many collections state no licence and some are share-alike, so judge for
yourself whether your use is covered. Left out as non-commercial: {excluded}.

{sources}
"""


def card(config: ModelConfig, rows: Sequence[Row], figures: Evaluation, credits: Path) -> str:
    """`credits` is the corpus's list of collections, if it has one."""
    known = {}
    if credits.is_file():
        with credits.open(encoding="utf-8-sig", newline="") as stream:
            known = {row.get("source"): row for row in csv.DictReader(stream)}
    sources = [["Collection", "Repository", "Licence", "Rows"]]
    for source, count in sorted(Counter(row.source for row in rows).items()):
        entry = known.get(source, {})
        details = (entry.get(key) or "not recorded" for key in ("repository", "licence"))
        sources.append([source or "unnamed", *details, f"{count:,}"])
    return TEMPLATE.format(
        name=config.name,
        encoder=config.training["encoder"],
        max_tokens=config.max_tokens,
        held=len(config.training["held_out_publishers"]),
        figures=figures.to_markdown(),
        rows=len(rows),
        excluded=", ".join(config.training["excluded_sources"]) or "none",
        sources=markdown_table(sources),
    )
