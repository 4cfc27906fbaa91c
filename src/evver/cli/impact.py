"""`evver impact`"""

import argparse
from pathlib import Path

from evver import Policy
from evver.cli import options
from evver.support.extras import needs


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "impact",
        "measure how much of a verdict classifier's accuracy comes from leaks",
        run,
        "evver impact multifc/ -o audit --fact-checker snopes.com",
    )
    parser.add_argument("path", type=Path, metavar="PATH", help="a dataset's file or folder")
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="FOLDER",
        help="the dataset's audit, which is made if need be",
    )
    parser.add_argument("--fact-checker", metavar="SITE", help="only the claims that it checked")
    parser.add_argument(
        "--least-claims",
        type=options.positive,
        default=20,
        metavar="N",
        help="leave out labels with fewer claims (default: %(default)s)",
    )
    options.add_dataset(parser)
    options.add_judging(parser)


def run(arguments: argparse.Namespace) -> None:
    with needs("training"):
        from evver.audit.run import audit
        from evver.training.paper.impact import impact
    dataset = options.dataset(arguments, [arguments.output])
    audit(dataset, arguments.output, options.assessor(arguments), Policy.load(arguments.policy))
    print(impact(arguments.output, arguments.fact_checker, arguments.least_claims), end="")
