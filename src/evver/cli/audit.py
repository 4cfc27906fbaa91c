"""`evver audit`"""

import argparse
from pathlib import Path

from evver import Policy
from evver.cli import options
from evver.cli.terminal import printable, say


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "audit",
        "find the leaked and unreliable evidence in a dataset; run it again to resume",
        run,
        "evver audit averitec/dev.json -o audit",
        "evver audit multifc/ -o audit --policy leaks-only --clean multifc-clean/",
        "evver audit data.csv -o audit --column label=Verdict --fail-above leaked=5%",
    )
    parser.add_argument("path", type=Path, metavar="PATH", help="a dataset's file or folder")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER")
    parser.add_argument(
        "--clean", type=Path, metavar="PATH", help="copy the dataset without the rejected evidence"
    )
    parser.add_argument(
        "--fail-above",
        action="append",
        default=[],
        metavar="NAME=N%",
        help="exit with 1 above this share of leaked, unreliable, rejected, duplicates, ...",
    )
    parser.add_argument(
        "--engine",
        choices=("local", "ray"),
        default="local",
        help="ray runs on a local Ray, or on the cluster that RAY_ADDRESS names",
    )
    options.add_dataset(parser)
    options.add_judging(parser)


def run(arguments: argparse.Namespace) -> int:
    from evver.audit import findings
    from evver.audit.folder import REPORT
    from evver.audit.on_ray import on_ray
    from evver.audit.run import audit, clean, locally

    limits = [findings.Limit.parse(x) for text in arguments.fail_above for x in text.split(",")]
    folder, policy = arguments.output, Policy.load(arguments.policy)
    dataset = options.dataset(arguments, [folder, *filter(None, [arguments.clean])])
    if arguments.clean:
        dataset.check_target(arguments.clean)
    engine = on_ray if arguments.engine == "ray" else locally
    summary = audit(dataset, folder, options.assessor(arguments), policy, engine)
    for sentence in (findings.headline(summary), *findings.details(summary)):
        print(printable(sentence))
    say(f"Read as {dataset.format.name}. The report is {folder / REPORT}")
    if arguments.clean:
        clean(dataset, folder, arguments.clean)
        say(f"The cleaned copy is {arguments.clean}")
    breaches = list(filter(None, (limit.breach(summary) for limit in limits)))
    for breach in breaches:
        say(f"evver: {breach}")
    return 1 if breaches else 0
