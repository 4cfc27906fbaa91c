"""Options that several commands share."""

import argparse
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from evver import Verifier
from evver.fields import ALIASES, Fields
from evver.readers.base import ReadOptions

if TYPE_CHECKING:
    Commands: TypeAlias = argparse._SubParsersAction[argparse.ArgumentParser]
else:
    Commands = object


def add_command(
    commands: Commands,
    name: str,
    summary: str,
    run: Callable[[argparse.Namespace], int | None],
    *examples: str,
) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name,
        help=summary,
        description=f"{summary[0].upper()}{summary[1:]}.",
        epilog="\n  ".join(["examples:", *examples]),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,  # an abbreviation would break when a later release adds an option
    )
    parser.set_defaults(run=run)
    return parser


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number above 0, not {text!r}")
    return int(text)


def add_reading(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--column",
        action="append",
        default=[],
        type=_column,
        metavar="FIELD=NAME",
        help=f"read a field ({', '.join(ALIASES)}) from this column; may be repeated",
    )
    group.add_argument("--encoding", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    group.add_argument(
        "--format",
        choices=("csv", "json", "jsonl", "parquet", "xlsx", "text"),
        help="the input's format, where it is not recognised (csv covers any separator)",
    )


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(Fields(dict(arguments.column)), arguments.encoding, arguments.format)


def _column(text: str) -> tuple[str, str]:
    field, _, name = text.partition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"expected FIELD=NAME, such as title=Head, not {text!r}")
    return field.strip().lower(), name


def add_model(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", type=Path, metavar="FOLDER", help="instead of the bundled model")
    group.add_argument("--threads", type=positive, metavar="N", help="default: the cores, up to 8")


def add_judging(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    group = parser.add_argument_group("judging")
    group.add_argument("--policy", default="balanced", metavar="NAME", help="default: balanced")


def verifier(arguments: argparse.Namespace) -> Verifier:
    return Verifier(arguments.model, policy=arguments.policy, threads=arguments.threads)
