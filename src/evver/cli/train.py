"""`evver train`"""

import argparse
from pathlib import Path

from evver import EvverError
from evver.cli import options
from evver.sources.lookup import Sources
from evver.support.extras import needs
from evver.training.recipe import PRESETS, PaperRecipe, Recipe

_PAPER_OPTIONS = ("max_tokens", "domain_score", "search")


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "train",
        "train a model on a corpus; run it again to resume",
        run,
        "evver train corpus/ -o my-model",
        "evver train CREDULE.csv --encoder google-t5/t5-small --input short -o model",
        "evver train corpus/ --preset longformer --search 20 -o model",
        "evver train audit/corrections.parquet --adapt -o my-model",
    )
    parser.add_argument(
        "corpus", type=Path, help="a labelled file, or a folder with train.parquet or train.csv"
    )
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER")
    parser.add_argument("--encoder", help="a folder, or a Hugging Face name to download")
    parser.add_argument("--seed", type=options.whole, help="default: 42")
    options.add_device(parser)

    group = parser.add_argument_group("the bundled model's recipe (the default)")
    group.add_argument(
        "--examples",
        type=options.positive,
        metavar="N",
        help=f"how many training examples to draw (default: {Recipe.examples})",
    )
    group = parser.add_argument_group("EVVER-Net as published, on a frozen encoder")
    group.add_argument("--input", choices=("short", "long"), help="titles, or whole articles")
    group.add_argument(
        "--preset", choices=PRESETS, help="one of the paper's encoders, and its input"
    )
    group.add_argument("--max-tokens", type=options.positive, metavar="N")
    group.add_argument(
        "--domain-score",
        action=argparse.BooleanOptionalAction,
        help="also learn to use the domain score (default: if there are scores)",
    )
    group.add_argument(
        "--search", type=options.positive, metavar="N", help="try N settings of the paper's grid"
    )
    options.add_ratings(group)
    group = parser.add_argument_group("adapting")
    group.add_argument("--adapt", action="store_true", help="fit the bundled model to your rows")
    group.add_argument(
        "--model",
        type=Path,
        metavar="FOLDER",
        help="adapt this model instead; without --adapt, train it further",
    )


def run(arguments: argparse.Namespace) -> None:
    if arguments.adapt:
        _refuse(
            arguments,
            "with --adapt",
            "encoder",
            "input",
            "preset",
            "ratings",
            "examples",
            *_PAPER_OPTIONS,
        )
        _adapt(arguments)
        return
    if arguments.input or arguments.preset:
        _refuse(arguments, "to EVVER-Net", "examples", "model")
        _evver_net(arguments)
        return
    _refuse(arguments, "without --input or --preset", "ratings", *_PAPER_OPTIONS)
    with needs("training"):
        from evver.training.tuning.pipeline import train
    recipe = Recipe(**options.given(arguments, "encoder", "examples", "seed"))
    figures = train(arguments.corpus, arguments.output, recipe, arguments.device, arguments.model)
    print(figures.to_markdown())


def _evver_net(arguments: argparse.Namespace) -> None:
    default = PRESETS[
        arguments.preset or ("deberta" if arguments.input == "short" else "longformer")
    ]
    recipe = PaperRecipe(
        arguments.encoder or default[0],
        arguments.input or default[1],
        **options.given(arguments, "seed", *_PAPER_OPTIONS),
    )
    with needs("training"):
        from evver.training.corpus import load_corpus, rated
        from evver.training.paper.train import train
    corpus = load_corpus(arguments.corpus)
    if arguments.ratings or arguments.domain_score:
        corpus = rated(corpus, Sources(arguments.ratings))
    print(train(corpus, arguments.output, recipe, arguments.device).to_markdown())


def _adapt(arguments: argparse.Namespace) -> None:
    with needs("training"):
        from evver.training.corpus import load_corpus, load_rows
        from evver.training.exporting.adapt import adapt
    path = arguments.corpus
    rows = load_corpus(path, wanted=["train"]).train if path.is_dir() else load_rows(path)
    print(
        adapt(
            [r for r in rows if r.split not in ("test", "unseen")],
            arguments.model,
            arguments.output,
        )
    )


def _refuse(arguments: argparse.Namespace, when: str, *names: str) -> None:
    for name in options.given(arguments, *names):
        raise EvverError(f"--{name.replace('_', '-')} does not apply {when}")
