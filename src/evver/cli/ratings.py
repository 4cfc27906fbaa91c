"""`evver ratings`"""

import argparse
from dataclasses import replace
from pathlib import Path

from evver import Evidence, EvverError
from evver.cli import options
from evver.cli.terminal import printable, say
from evver.judgement import Signals, judge
from evver.labels import LABELS
from evver.sources import store
from evver.sources.formats import read_table
from evver.sources.lookup import Sources
from evver.sources.table import Table

CHANGES_SHOWN = 10


def add_to(commands: options.Commands) -> None:
    group = commands.add_parser("ratings", help="install and inspect tables of site ratings")
    actions = group.add_subparsers(metavar="ACTION", required=True)

    parser = options.add_command(
        actions, "update", "download MBFC, CRED-1 and IFCN's list", update, "evver ratings update"
    )
    parser.add_argument("--mirror", metavar="URL", help="instead of raw.githubusercontent.com")
    parser.add_argument("--timeout", type=options.positive, default=60, metavar="SECONDS")

    parser = options.add_command(
        actions,
        "add",
        "install a table, or an allow or block list",
        add,
        "evver ratings add my-ratings.csv",
        "evver ratings add sites.txt --as allow",
    )
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--as", dest="kind", choices=("allow", "block"), help="for a plain list")
    parser.add_argument("--name", help="default: the file's name")
    parser.add_argument("--replace", action="store_true", help="replace a table of that name")

    parser = options.add_command(
        actions,
        "remove",
        "uninstall a table",
        lambda a: store.remove(a.name),
        "evver ratings remove sites",
    )
    parser.add_argument("name", metavar="NAME")

    parser = options.add_command(
        actions, "list", "list the tables in order of precedence", list_tables, "evver ratings list"
    )
    options.add_ratings(parser)

    parser = options.add_command(
        actions,
        "show",
        "explain what applies to a site",
        show,
        "evver ratings show reuters.com/fact-check",
    )
    parser.add_argument("site", metavar="SITE", help="a site or a whole URL")
    options.add_ratings(parser)


def update(arguments: argparse.Namespace) -> int:
    from evver.sources import download

    status = 0
    for name in download.PUBLISHED:
        try:
            table, changes = download.update(
                name, arguments.mirror or download.GITHUB, arguments.timeout
            )
        except EvverError as error:
            say(f"evver: {name} is left as it was: {error}")
            status = 2
            continue
        _print(f"{_describe(table)}, {len(changes):,} changed")
        for change in changes[:CHANGES_SHOWN]:
            _print(f"  {change.site}: {change.old} -> {change.new}")
    return status


def add(arguments: argparse.Namespace) -> None:
    table = read_table(arguments.file, arguments.kind)
    table = replace(table, name=arguments.name or table.name)
    store.add(table, arguments.replace)
    _print(_describe(table))


def list_tables(arguments: argparse.Namespace) -> None:
    tables = Sources(arguments.ratings).tables
    for table in tables:
        _print(_describe(table))
    if not arguments.ratings:
        say(f"In {store.folder()}" if tables else "None. To get some, run: evver ratings update")


def show(arguments: argparse.Namespace) -> None:
    sources = Sources(arguments.ratings)
    if not (known := sources.look_up(arguments.site)):
        raise EvverError(f"{arguments.site!r} is not a site or a URL")
    source = known.source()
    _print(
        f"{source.site}: {source.rating or 'unrated'}"
        + f", score {source.score}" * bool(source.rating)
    )
    for opinion in [] if known.origin.hidden else sources.opinions(known.origin):
        applies = known.opinion is not None and opinion.table is known.opinion.table
        _print(f"  {opinion}{' [applies]' * applies}")
    assessment = judge(Signals(Evidence(), "", "", True, known), dict.fromkeys(LABELS, 1.0))
    _print(f"From the address alone: {assessment.label or 'not judged; the text decides'}")
    for reason in assessment.findings:
        _print(f"  {reason}")


def _describe(table: Table) -> str:
    return f"{table.name}: {table}, {len(table.entries):,} sites"


def _print(line: str) -> None:
    print(printable(line))
