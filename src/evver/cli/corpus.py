"""`evver corpus`"""

import argparse
from pathlib import Path

from evver.cli import options
from evver.cli.terminal import say
from evver.support.extras import needs


def add_to(commands: options.Commands) -> None:
    group = commands.add_parser("corpus", help="build a training corpus in the manner of CREDULE")
    steps = group.add_subparsers(title="commands", metavar="COMMAND", required=True)
    parser = options.add_command(
        steps,
        "build",
        "build a corpus as a TOML file says",
        build,
        "evver corpus build examples/credule.toml -o corpus",
    )
    parser.add_argument("plan", type=Path, metavar="TOML")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER")
    parser = options.add_command(
        steps,
        "fetch",
        "download the article bodies of a table's URLs; run it again to resume",
        fetch,
        "evver corpus fetch CREDULE.csv -o CREDULE-bodies.csv",
    )
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("-o", "--output", required=True, type=Path, help=".csv or .parquet")
    parser.add_argument("--workers", type=options.positive, help="hosts at a time (default: 8)")
    parser.add_argument("--delay", type=float, help="seconds between a host's pages (default: 1)")
    parser.add_argument("--timeout", type=float, help="seconds for a page (default: 30)")
    parser.add_argument(
        "--allow-private",
        action="append",
        metavar="NETWORK",
        help="also fetch from this private address or network; may be repeated",
    )
    options.add_reading(parser)


def build(arguments: argparse.Namespace) -> None:
    with needs("training"):
        from evver.training.building.build import build
        from evver.training.building.plan import load_plan
    count = build(load_plan(arguments.plan), arguments.output)
    say(f"{count:,} articles. {arguments.output / 'card.md'} says what each step dropped.")


def fetch(arguments: argparse.Namespace) -> None:
    with needs("training"):
        from evver.training.building.crawler import Crawler
        from evver.training.building.fill import fill_bodies
        from evver.training.building.plan import Fetching
    settings = Fetching(**options.given(arguments, "workers", "delay", "timeout", "allow_private"))
    how = options.read_options(arguments)
    say(fill_bodies(arguments.file, arguments.output, Crawler(settings), how))
