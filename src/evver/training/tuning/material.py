"""Sorts a corpus into what is trained on, what is held out, and what has no label."""

import re
from dataclasses import dataclass
from pathlib import Path

from evver.labels import CREDIBLE
from evver.markup import plain_text
from evver.model.inputs import Pair
from evver.readers.detect import open_reader
from evver.training.corpus import (
    Row,
    form_of,
    held_out_publishers,
    load_corpus,
    publisher_of,
    require_classes,
)
from evver.training.recipe import Recipe
from evver.training.tuning.masking import mask

# News corpora lack such pages, and searches are full of them.
_REFERENCE = re.compile(r"(?:^|\.)(?:gov|edu|int|mil|(?:gov|ac|edu)\.\w\w|wikipedia\.org)$")
REFERENCE_WEIGHT = 0.3


@dataclass(frozen=True)
class Material:
    fitting: list[Row]
    """Without their publishers' marks."""
    site_names: list[str]
    held: list[Row]
    held_publishers: list[str]
    unlabelled: list[Pair]


def gather(corpus: Path, recipe: Recipe) -> Material:
    loaded = load_corpus(corpus, wanted=("train", "validation"))
    everything, validation = (
        [row for row in rows if row.source not in recipe.excluded_sources]
        for rows in (loaded.train, loaded.validation)
    )
    publishers = held_out_publishers(everything)
    fitting = [row for row in everything if row.publisher not in publishers]
    seen = {row.publisher for row in fitting}
    held = [row for row in (*everything, *validation) if row.publisher not in seen]
    require_classes(fitting, "the training part of the corpus")
    require_classes(held, "the held-out part (each class needs at least two publishers)")
    apart = {row.publisher for row in held}
    extra = [
        row
        for row in _unlabelled(corpus)
        if row.publisher not in apart and row.source not in recipe.excluded_sources
    ]
    fitting += [row for row in extra if _REFERENCE.search(row.publisher)]
    unlabelled = [(row.title, row.text) for row in extra]
    return Material(*mask(fitting, recipe.seed), held, sorted(publishers), unlabelled)


def _unlabelled(corpus: Path) -> list[Row]:
    """Each as it would count if it were a reference page."""
    rows = []
    for path in sorted([*corpus.glob("unlabelled.*"), *corpus.glob("topics.*")]):
        with open_reader(path) as reader:
            for record in reader.records():
                item, source = record.evidence, str(record.row.get("source") or "")
                title, text = plain_text(item.title), plain_text(item.text)
                site = publisher_of(item.url or "")
                rows.append(
                    Row(title, text, CREDIBLE, form_of(text), site, source, weight=REFERENCE_WEIGHT)
                )
    return [row for row in rows if row.title or row.text]
