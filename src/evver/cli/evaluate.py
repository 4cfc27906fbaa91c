"""`evver evaluate`"""

import argparse
import json
from pathlib import Path

from evver.cli import options


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "evaluate",
        "measure a model on a labelled file",
        run,
        "evver evaluate corpus/unseen.parquet",
        "evver evaluate labelled.csv --model my-model --json",
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="evidence with a label column")
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    options.add_reading(parser)
    options.add_model(parser)


def run(arguments: argparse.Namespace) -> None:
    from evver.model.base import load_model
    from evver.training.corpus import load_rows
    from evver.training.evaluation import evaluate

    model = load_model(arguments.model, arguments.threads, arguments.device)
    figures = evaluate(model, load_rows(arguments.file, options.read_options(arguments)))
    print(json.dumps(figures.to_dict()) if arguments.json else figures.to_markdown())
