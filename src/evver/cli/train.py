"""`evver train`"""

import argparse
from pathlib import Path

from evver.cli import options
from evver.extras import needs
from evver.training.recipe import Recipe


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "train",
        "train a model on a corpus; run it again to resume",
        run,
        "evver train corpus/ -o my-model",
        "evver train corpus/ -o trial --examples 20000 --device cuda",
    )
    default = Recipe()
    parser.add_argument("corpus", type=Path, help="a folder with train.parquet or train.csv")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER")
    parser.add_argument(
        "--encoder",
        default=default.encoder,
        help="a folder, or a Hugging Face name to download (default: %(default)s)",
    )
    parser.add_argument(
        "--examples",
        type=options.positive,
        default=default.examples,
        metavar="N",
        help="how many training examples to draw (default: %(default)s)",
    )
    parser.add_argument("--seed", type=int, default=default.seed)
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")


def run(arguments: argparse.Namespace) -> None:
    with needs("training"):
        from evver.training.pipeline import train
    recipe = Recipe(encoder=arguments.encoder, examples=arguments.examples, seed=arguments.seed)
    print(train(arguments.corpus, arguments.output, recipe, arguments.device).to_markdown())
