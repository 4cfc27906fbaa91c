"""`evver review`"""

import argparse
from pathlib import Path

from evver.cli import options
from evver.cli.terminal import say
from evver.labels import LABELS


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "review",
        "check a sample of an audit yourself, and correct its figures",
        run,
        "evver review audit --sample sample.xlsx",
        "evver review audit --corrections sample.xlsx",
    )
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a finished audit")
    step = parser.add_mutually_exclusive_group(required=True)
    step.add_argument("--sample", type=Path, metavar="FILE", help="write a sample, .xlsx or .csv")
    step.add_argument("--corrections", type=Path, metavar="FILE", help="read it back, filled in")
    parser.add_argument("--size", type=options.positive, default=200, help="default: 200 rows")
    parser.add_argument("--seed", type=options.whole, default=0, help="for another sample")


def run(arguments: argparse.Namespace) -> None:
    from evver.audit.findings import with_interval
    from evver.audit.review import apply_corrections, export_sample
    from evver.support.markdown import markdown_table

    if arguments.sample:
        count = export_sample(arguments.folder, arguments.sample, arguments.size, arguments.seed)
        say(f"{arguments.sample} has {count} rows. Fill in your_label: ok, or {', '.join(LABELS)}")
        return
    review = apply_corrections(arguments.folder, arguments.corrections)
    rows = [[f"{review['reviewed']} reviewed (95% interval)", *LABELS]]
    for name, key in (
        ("Corrected share", "corrected"),
        ("Precision", "precision"),
        ("Precision when confident", "precision_when_confident"),
    ):
        rows.append([name, *map(with_interval, review[key].values())])
    print(markdown_table(rows))
