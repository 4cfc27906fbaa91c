"""Options that several commands share."""

import argparse
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from evver import Evidence, EvverError, Policy, Verifier
from evver.assessor import Assessor
from evver.evidence import DateLike
from evver.fields import ALIASES, Fields
from evver.flags.dates import read_date, settled
from evver.policy import BUILT_IN
from evver.readers.base import ReadOptions, Record

if TYPE_CHECKING:
    from evver.readers.datasets.dataset import Dataset
    from evver.server.job import Reader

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


def whole(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"expected a whole number, not {text!r}")
    return int(text)


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """Those of the options that the user set."""
    return {name: value for name in names if (value := getattr(arguments, name)) is not None}


def add_device(parser: argparse._ActionsContainer) -> None:
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")


def add_reading(parser: argparse.ArgumentParser, more_fields: str = "") -> None:
    group = parser.add_argument_group("reading")
    group.add_argument(
        "--column",
        action="append",
        default=[],
        type=_column,
        metavar="FIELD=NAME",
        help=f"read a field ({', '.join(ALIASES)}{more_fields}) from this column; repeatable",
    )
    group.add_argument("--encoding", help="for text that is not UTF-8, UTF-16 or Windows-1252")
    group.add_argument(
        "--format",
        choices=("csv", "json", "jsonl", "parquet", "xlsx", "text", "html"),
        help="the input's format, where it is not recognised (csv covers any separator)",
    )


def read_options(arguments: argparse.Namespace) -> ReadOptions:
    return ReadOptions(Fields(dict(arguments.column)), arguments.encoding, arguments.format)


def add_dataset(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--dataset",
        metavar="NAME",
        help="where the guess is wrong: liar-plus, multifc, mocheg, mocheg-documents, factify, "
        "verite, verite-search, newsclippings, averitec, averitec-store, averitec-system or table",
    )
    parser.add_argument(
        "--claims", type=Path, metavar="FILE", help="AVeriTeC's gold file, if it is not nearby"
    )
    add_reading(parser, ", claim_id, label, split, claim_url, ruling")


def dataset(arguments: argparse.Namespace, outputs: list[Path]) -> "Dataset":
    from evver.readers.datasets.base import DatasetOptions
    from evver.readers.datasets.dataset import Dataset

    names = ("dataset", "encoding", "format", "claims", "claim_date", "date_order")
    how = DatasetOptions(columns=dict(arguments.column), **given(arguments, *names))
    return Dataset(arguments.path, how, outputs)


def _column(text: str) -> tuple[str, str]:
    field, _, name = text.partition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"expected FIELD=NAME, such as title=Head, not {text!r}")
    return field.strip().lower(), name


def add_model(parser: argparse.ArgumentParser, device: bool = True) -> None:
    group = parser.add_argument_group("model")
    group.add_argument("--model", type=Path, metavar="FOLDER", help="instead of the bundled model")
    group.add_argument("--threads", type=positive, metavar="N", help="default: the cores, up to 8")
    if device:
        group.add_argument("--device", choices=("cpu", "cuda"), default="cpu")


def add_ratings(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--ratings",
        action="append",
        type=Path,
        metavar="FILE",
        help="use this table instead of the installed ones; may be repeated",
    )


def add_judging(parser: argparse.ArgumentParser) -> None:
    add_model(parser)
    group = parser.add_argument_group("judging")
    group.add_argument(
        "--policy",
        default="balanced",
        metavar="NAME",
        help=f"{', '.join(BUILT_IN)}, or a TOML file (default: balanced)",
    )
    add_ratings(group)
    group.add_argument("--no-sources", action="store_true", help="judge the text alone")
    group.add_argument("--claim-date", metavar="DATE", help="for items that have no claim_date")
    group.add_argument(
        "--date-order", choices=("dmy", "mdy"), help="how to read dates such as 03/04/2021"
    )


def assessor(arguments: argparse.Namespace) -> Assessor:
    return verifier(arguments)._assessor


def request_reader(arguments: argparse.Namespace, most_items: int = 1000) -> "Reader":
    from evver.server.job import Reader

    if arguments.claim_date and not read_date(arguments.claim_date):
        raise EvverError("can't read --claim-date; write it as YYYY-MM-DD")
    return Reader(
        Policy.load(arguments.policy), arguments.claim_date, arguments.date_order, most_items
    )


def verifier(arguments: argparse.Namespace) -> Verifier:
    return Verifier(
        arguments.model,
        arguments.ratings,
        not arguments.no_sources,
        arguments.policy,
        threads=arguments.threads,
        device=arguments.device,
    )


def claim_date(arguments: argparse.Namespace) -> DateLike:
    [claim] = settled(lambda: [Evidence(claim_date=arguments.claim_date)], arguments.date_order)
    return claim.claim_date


def evidence(
    arguments: argparse.Namespace, records: Callable[[], Iterable[Record]]
) -> Iterator[Evidence]:
    return settled(lambda: (record.evidence for record in records()), arguments.date_order)
