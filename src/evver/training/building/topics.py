"""Gives each title one of HuffPost's news categories, and one of twelve groups of them."""

from pathlib import Path

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.naive_bayes import ComplementNB
from sklearn.pipeline import make_pipeline

from evver.errors import EvverError
from evver.fields import ALIASES, Fields
from evver.readers.base import ReadOptions
from evver.readers.detect import open_reader
from evver.training.building.article import Article
from evver.training.corpus import SEED

GROUPS = {
    "politics": "politics, u.s. news",
    "world": "world news, worldpost, the worldpost",
    "crime": "crime",
    "business": "business, money",
    "science and technology": "science, tech",
    "environment": "environment, green",
    "health": "wellness, healthy living",
    "society": "black voices, latino voices, queer voices, women, religion, impact, "
    "education, college",
    "arts and media": "entertainment, comedy, media, arts, arts & culture, culture & arts",
    "sports": "sports",
    "family": "parenting, parents, weddings, divorce, fifty",
    "lifestyle": "style, style & beauty, taste, food & drink, travel, home & living, "
    "good news, weird news",
}
_GROUP_OF = {name: group for group, names in GROUPS.items() for name in (group, *names.split(", "))}


class Topics:
    def __init__(self, path: Path) -> None:
        titles, categories = _examples(path)
        self._model = make_pipeline(
            TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True), ComplementNB()
        )
        held = np.random.default_rng(SEED).permutation(len(titles)) < max(1, len(titles) // 10)
        guesses = self._model.fit(titles[~held], categories[~held]).predict(titles[held])
        right = [
            _GROUP_OF[a] == _GROUP_OF[b] for a, b in zip(guesses, categories[held], strict=True)
        ]
        self.note = (
            f"Topics are model-labelled, by naive Bayes on {len(titles):,} titles. On a tenth of "
            f"those, held out, it finds the right group for {np.mean(right):.0%}."
        )
        self._model.fit(titles, categories)

    def assign(self, articles: list[Article]) -> None:
        for start in range(0, len(articles), 10_000):
            part = articles[start : start + 10_000]
            for article, topic in zip(
                part, self._model.predict([a.title for a in part]), strict=True
            ):
                article.topic, article.topic_group = str(topic), _GROUP_OF[topic]


def _examples(path: Path) -> tuple[np.ndarray, np.ndarray]:
    fields = Fields({"topic": "category"}, {"title": ALIASES["title"], "topic": ""})
    pairs = []
    with open_reader(path, ReadOptions(fields)) as reader:
        for place, evidence, row in reader.records():
            if (category := fields.values(row).get("topic", "").lower()) not in _GROUP_OF:
                raise EvverError(
                    f"{place}: unknown category {category!r}; "
                    f"use HuffPost's, or {', '.join(GROUPS)}"
                )
            pairs.append((evidence.title or "", category))
    if len(pairs) < 10:
        raise EvverError(f"{path} has {len(pairs)} titles, too few to learn topics from")
    titles, categories = np.array(pairs, dtype=object).T
    return titles, categories
