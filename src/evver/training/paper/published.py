"""The figures that the paper prints, in percent."""

TABLE_2 = {
    ("Counts", "Logistic regression"): 66.3,
    ("Counts", "MLP"): 69.4,
    ("TF-IDF", "Naive Bayes"): 67.0,
    ("TF-IDF", "MLP"): 69.5,
    ("Domain score alone", "Decision tree"): 68.5,
}
# By preset: its name in the paper, and its accuracy without and with the domain score.
TABLE_3 = {
    "t5": ("T5", 78.3, 88.6),
    "clip": ("CLIP text", 79.3, 91.0),
    "deberta": ("DeBERTa", 79.5, 91.5),
    "longt5": ("LongT5", 79.1, 89.5),
    "longformer": ("Longformer", 89.0, 94.4),
}
# By dataset: the claims that a row covers, the words in their labels, then the paper's leaked,
# credible and unreliable shares, and its number of items.
TABLE_4: dict[str, list[tuple[str, tuple[str, ...], tuple[float, float, float, int]]]] = {
    "liar-plus": [("", (), (98.5, 1.0, 0.5, 10_238))],
    "mocheg": [("", (), (83.6, 2.4, 14.0, 27_528))],
    "factify": [
        ("support, insufficient", ("support", "insufficient"), (6.4, 88.0, 5.6, 34_000)),
        ("refute", ("refute",), (95.0, 3.5, 1.5, 8_500)),
    ],
    "newsclippings": [("", (), (14.1, 64.5, 21.4, 45_907))],
    "verite": [
        ("", (), (35.3, 42.6, 22.1, 1_611)),
        ("true, miscaptioned", ("true", "miscaptioned"), (45.2, 35.2, 19.6, 1_094)),
        ("out-of-context", ("out-of-context",), (14.5, 58.2, 27.3, 517)),
    ],
}
