"""Makes the paper's Tables 2 to 4. Each row is saved when it is done, so a run resumes."""

import json
import logging
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cache, partial
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np

from evver import __version__
from evver.assessor import Assessor
from evver.audit.folder import Json, inputs, write_json
from evver.errors import EvverError
from evver.evidence import Evidence
from evver.labels import LABELS
from evver.provenance import digest, versions
from evver.readers.datasets.dataset import Dataset
from evver.support.output import whole_file
from evver.training.corpus import (
    SEED,
    Corpus,
    Row,
    held_out_publishers,
    require_classes,
    with_validation,
)
from evver.training.devices import choose_device
from evver.training.metrics import Estimate, accuracy_of
from evver.training.paper import baselines, published, train
from evver.training.paper.audits import audit_rows
from evver.training.paper.overlap import Seen
from evver.training.paper.tables import to_markdown
from evver.training.recipe import PRESETS, PaperRecipe
from evver.training.work import fingerprint

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Plan:
    encoders: Sequence[tuple[str, str]] = tuple(PRESETS.values())
    """Each with its input."""
    titles: int | None = None
    articles: int | None = None
    """The most training rows. Each other split has up to a quarter as many."""
    long_tokens: int | None = None
    audits: Sequence[Path] = ()
    device: str = "auto"


QUICK = Plan([("google-t5/t5-small", "short"), ("google-t5/t5-small", "long")], 6000, 1200, 256)


def reproduce(corpus: Corpus, folder: Path, plan: Plan, assessor: Assessor) -> str:
    """Write tables.json and tables.md, and return the latter's text."""
    run = _Run(corpus, folder, plan, assessor)
    tables = {
        "format_version": 1,
        "model": assessor.model.config.name,
        "ratings": [str(table) for table in assessor.sources.tables] if assessor.sources else [],
        "rows": {
            kind: {name: len(rows) for name, rows in part.splits()}
            for kind, part in run.parts.items()
        },
        "table_2": list(run.table_2()),
        "table_3": list(run.table_3()),
        "table_4": list(run.table_4()),
    }
    write_json(folder / "tables.json", tables)
    text = to_markdown(tables)
    with whole_file(folder / "tables.md") as out:
        out.write(text.encode())
    return text


class _Run:
    def __init__(self, corpus: Corpus, folder: Path, plan: Plan, assessor: Assessor) -> None:
        self._folder, self._plan, self._assessor = folder, plan, assessor
        self._device, self._train = choose_device(plan.device), corpus.train
        corpus = _with_all_splits(corpus)
        self.parts = {"short": _sample(corpus, "short", plan.titles)}
        for name, rows in self.parts["short"].splits():
            require_classes(rows, f"the {name} split")
        articles = _sample(corpus, "long", plan.articles)
        if all(len({row.label for row in rows}) == len(LABELS) for _, rows in articles.splits()):
            self.parts["long"] = articles
        self._data = {
            kind: fingerprint({}, [row for _, rows in part.splits() for row in rows])
            for kind, part in self.parts.items()
        }
        self._model = versions(assessor)
        self._datasets = [Dataset(path) for path in plan.audits]
        (folder / "steps").mkdir(parents=True, exist_ok=True)

    def table_2(self) -> Iterator[Json]:
        corpus = self.parts["short"]
        for name in product(baselines.INPUTS, baselines.CLASSIFIERS):
            row: Json = {
                "input": name[0],
                "classifier": name[1],
                "paper": published.TABLE_2.get(name),
            }
            if name[0] == baselines.INPUTS[2] and not train.has_scores(corpus.train):
                yield row | {"not_run": "no domain scores"}
                continue
            work = partial(baselines.baseline, corpus, *name)
            yield row | {"text": self._step(", ".join(name), self._data["short"], work)}
        text = self._own_model("short")["text"]
        yield {"input": "Titles", "classifier": self._model_name(), "paper": None, "text": text}

    def table_3(self) -> Iterator[Json]:
        presets = {pair: published.TABLE_3[name] for name, pair in PRESETS.items()}
        for encoder, kind in dict.fromkeys([*presets, *self._plan.encoders]):
            # Only the checkpoint of a preset is shown under the paper's name.
            name, *paper = presets.get((encoder, kind), (encoder,))
            row = {"name": name, "encoder": encoder, "input": kind, "paper": paper or None}
            if (encoder, kind) not in self._plan.encoders:
                yield row | {"not_run": "not asked for"}
            elif kind not in self.parts:
                yield row | {"not_run": "too few article bodies"}
            else:
                yield row | self._evver_net(encoder, kind)
        for kind in self.parts:
            yield {"name": self._model_name(), "input": kind, "paper": None} | self._own_model(kind)

    def table_4(self) -> Iterator[Json]:
        seen, corpus = cache(lambda: Seen(self._train)), fingerprint({}, self._train)

        def rows(dataset: Dataset) -> list[Json]:
            folder = (
                self._folder / "audits" / f"{dataset.path.name}-{digest(str(dataset.path))[:6]}"
            )
            return list(audit_rows(dataset, folder, self._assessor, seen()))

        for dataset in self._datasets:
            key = [str(dataset.path), inputs(dataset), self._model, corpus]
            yield from self._step(f"the audit of {dataset.path.name}", key, partial(rows, dataset))

    def _evver_net(self, name: str, kind: str) -> Json:
        recipe = PaperRecipe(name, kind, self._plan.long_tokens if kind == "long" else None)

        def work() -> Json:
            encoder = train.load_encoder(recipe)
            fitted = train.fit(self.parts[kind], encoder, recipe, self._device, Path())
            return fitted.accuracy | {"max_tokens": encoder.max_tokens}

        try:
            result: Json = self._step(f"{name}, {kind}", [asdict(recipe), self._data[kind]], work)
        except EvverError as error:
            log.warning("%s", error)
            return {"not_run": "could not be loaded"}
        return result

    def _own_model(self, kind: str) -> Json:
        def work() -> Json:
            figures: Json = {"text": {}, "scored": {}}
            for split in ("test", "unseen"):
                rows = getattr(self.parts[kind], split)
                both = [pair for batch in _by(rows, 512) for pair in self._both(batch, kind)]
                text, scored = np.array(both).swapaxes(0, 1)
                figures["text"][split] = accuracy_of(rows, text)
                figures["scored"][split] = accuracy_of(rows, scored)
            return figures

        result: Json = self._step(
            f"{self._model_name()}, {kind}", [self._model, self._data[kind]], work
        )
        return result

    def _both(self, rows: Sequence[Row], kind: str) -> Iterator[tuple[Any, Any]]:
        """Each row's probabilities from its text, and with its source. No row goes unjudged."""
        items = [Evidence(r.title, r.text if kind == "long" else None, r.url) for r in rows]
        for signals in self._assessor.signals(items):
            text = signals.model or self._assessor.model.predict([(signals.title, signals.text)])[0]
            joined = self._assessor.judge(signals).probabilities
            yield list(text), list(joined.values() if joined else text)

    def _model_name(self) -> str:
        return self._assessor.model.config.name

    def _step(self, name: str, key: object, work: Callable[[], object]) -> Any:
        path = self._folder / "steps" / f"{digest([__version__, name, key])[:16]}.json"
        if not path.exists():
            log.info("working on %s", name)
            write_json(path, {"step": name, "result": _plain(work())})
        return json.loads(path.read_bytes())["result"]


def _by(rows: Sequence[Row], size: int) -> Iterator[Sequence[Row]]:
    return (rows[start : start + size] for start in range(0, len(rows), size))


def _plain(value: object) -> object:
    if isinstance(value, dict):
        return {key: _plain(inner) for key, inner in value.items()}
    return value._asdict() if isinstance(value, Estimate) else value


def _with_all_splits(corpus: Corpus) -> Corpus:
    """A corpus such as CREDULE has no unseen publishers, so some are taken out of it."""
    if not corpus.test:
        raise EvverError("the corpus has no test split")
    if not corpus.unseen:
        held = held_out_publishers(corpus.train)
        unseen = [row for _, rows in corpus.splits() for row in rows if row.publisher in held]
        require_classes(unseen, "the unseen part (each class needs at least two publishers)")
        log.info("%d publishers are held out as unseen", len(held))
        rest = {
            n: [row for row in rows if row.publisher not in held] for n, rows in corpus.splits()
        }
        corpus = replace(Corpus(**rest), unseen=unseen)
    return with_validation(corpus)


def _sample(corpus: Corpus, kind: str, size: int | None) -> Corpus:
    """The rows that have an input. A sample takes as many of each class."""
    parts = {}
    for name, rows in corpus.splits():
        rows = [row for row in rows if train.has_input(row, kind)]
        if size:
            random.Random(SEED).shuffle(rows)
            each = max(1, (size if name == "train" else size // 4) // len(LABELS))
            rows = [r for n in range(len(LABELS)) for r in [x for x in rows if x.label == n][:each]]
        parts[name] = rows
    return Corpus(**parts)
