"""`evver check`"""

import argparse
import json
import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path

from evver import Evidence, EvverError
from evver.cli import options
from evver.cli.terminal import Tally, print_row, progress, say
from evver.explain import weighty_words


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "check",
        "label each item of evidence",
        run,
        'evver check --text "No, this photo does not show a shark on a motorway"',
        "evver check results.json evidence.xlsx",
        "evver check evidence.csv --column text=Passage --json > labels.jsonl",
        "evver check saved-pages/ --claim-date 2021-05-01 --policy leaks-only",
        "cat headlines.txt | evver check -",
    )
    parser.add_argument(
        "files",
        nargs="*",
        metavar="FILE",
        help="a file, a folder of saved pages, or - for standard input",
    )
    parser.add_argument("--text", help="check this text instead of a file")
    parser.add_argument("--url", help="the address that --text comes from")
    parser.add_argument("--json", action="store_true", help="print JSON Lines, an object an item")
    parser.add_argument("--explain", action="store_true", help="add the words that weighed most")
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

    tally, verifier = Tally(), options.verifier(arguments)
    assessments = verifier.check_many(remembered(), options.claim_date(arguments))
    # Rows that scroll by are progress enough, and a bar would be drawn among them.
    for number, assessment in enumerate(progress(assessments, hide=sys.stdout.isatty()), 1):
        evidence = waiting.popleft()
        tally.add(assessment)
        extra = {}
        if arguments.explain:
            extra["words"] = weighty_words(verifier._assessor.model, evidence, assessment)
        if arguments.json:
            print(json.dumps(assessment.to_dict() | extra))
        else:
            print_row(number, evidence, assessment, extra.get("words", []))
    if arguments.files:
        sys.stdout.flush()
        say(str(tally))


def _evidence(arguments: argparse.Namespace) -> Iterator[Evidence]:
    if not arguments.files:
        yield Evidence(text=arguments.text, url=arguments.url)
        return
    from evver.readers.detect import open_reader
    from evver.readers.folder import FolderReader

    for path in arguments.files:
        how = options.read_options(arguments)
        if path != "-" and Path(path).is_dir():
            yield from options.evidence(arguments, FolderReader(Path(path), how).records)
            continue
        with open_reader(path, how) as reader:
            yield from options.evidence(arguments, reader.records)
