"""`evver check`"""

import argparse
import json
import sys
from collections import deque
from collections.abc import Iterator

from evver import Evidence, EvverError
from evver.cli import options
from evver.cli.terminal import Tally, print_row, progress, say


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "check",
        "label each item of evidence",
        run,
        'evver check --text "No, this photo does not show a shark on a motorway"',
        "evver check results.json evidence.xlsx",
        "evver check evidence.csv --column text=Passage --json > labels.jsonl",
        "cat headlines.txt | evver check -",
    )
    parser.add_argument("files", nargs="*", metavar="FILE", help="- reads standard input")
    parser.add_argument("--text", help="check this text instead of a file")
    parser.add_argument("--url", help="the address that --text comes from")
    parser.add_argument("--json", action="store_true", help="print JSON Lines, an object an item")
    options.add_reading(parser)
    options.add_judging(parser)


def run(arguments: argparse.Namespace) -> None:
    if bool(arguments.files) == (arguments.text is not None or arguments.url is not None):
        raise EvverError("give either files (- for standard input), or --text or --url")
    waiting: deque[Evidence] = deque()

    def remembered() -> Iterator[Evidence]:
        for evidence in _evidence(arguments):
            waiting.append(evidence)
            yield evidence

    tally = Tally()
    assessments = options.verifier(arguments).check_many(remembered())
    # Rows that scroll by are progress enough, and a bar would be drawn among them.
    for number, assessment in enumerate(progress(assessments, hide=sys.stdout.isatty()), 1):
        evidence = waiting.popleft()
        tally.add(assessment)
        if arguments.json:
            print(json.dumps(assessment.to_dict()))
        else:
            print_row(number, evidence, assessment)
    if arguments.files:
        sys.stdout.flush()
        say(str(tally))


def _evidence(arguments: argparse.Namespace) -> Iterator[Evidence]:
    if not arguments.files:
        yield Evidence(text=arguments.text, url=arguments.url)
        return
    from evver.readers.detect import open_reader

    for path in arguments.files:
        with open_reader(path, options.read_options(arguments)) as reader:
            yield from (record.evidence for record in reader.records())
