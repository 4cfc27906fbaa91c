"""The paper's Table 2: classic classifiers on titles' words, and on the domain score alone."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import MultinomialNB
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils.class_weight import compute_sample_weight

from evver.training.corpus import SEED, Corpus, Row
from evver.training.metrics import Estimate, accuracy_of
from evver.training.paper.train import scores_of

INPUTS = ("Counts", "TF-IDF", "Domain score alone")
CLASSIFIERS = ("Logistic regression", "Naive Bayes", "Decision tree", "MLP")
MOST_WORDS = 20_000


def baseline(corpus: Corpus, input_name: str, classifier: str) -> dict[str, Estimate]:
    """Accuracy on `test` and on `unseen`. Classes count equally in training too."""
    vectorizer = CountVectorizer if input_name == "Counts" else TfidfVectorizer
    words = vectorizer(max_features=MOST_WORDS, dtype=np.float32)
    if input_name != INPUTS[2]:
        words.fit(row.title for row in corpus.train)

    def features(rows: Sequence[Row]) -> Any:
        if input_name != INPUTS[2]:
            return words.transform(row.title for row in rows)
        # One column for each of the eight points: naive Bayes can't use a lone number.
        return np.eye(8, dtype=np.float32)[np.rint(np.array(scores_of(rows)) * 7).astype(int)]

    labels = [row.label for row in corpus.train]
    model = _classifier(classifier, len(labels))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        weights = compute_sample_weight("balanced", labels)
        model.fit(features(corpus.train), labels, sample_weight=weights)
    return {
        split: accuracy_of(rows, model.predict_proba(features(rows)))
        for split, rows in (("test", corpus.test), ("unseen", corpus.unseen))
    }


def _classifier(name: str, rows: int) -> Any:
    if name == "MLP":
        return MLPClassifier(
            batch_size=min(512, max(8, rows // 32)),
            early_stopping=rows > 100,
            n_iter_no_change=3,
            max_iter=100,
            random_state=SEED,
        )
    if name == "Decision tree":
        return DecisionTreeClassifier(random_state=SEED)
    return MultinomialNB() if name == "Naive Bayes" else LogisticRegression(max_iter=300)
