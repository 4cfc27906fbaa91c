"""`evver filter`"""

import argparse
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from evver import EvverError
from evver.cli import options
from evver.cli.terminal import Tally, progress, say
from evver.support.output import same_file, user_output, whole_folder


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "filter",
        "copy a file without the evidence that the policy rejects",
        run,
        "evver filter results.json -o kept.json",
        "evver filter evidence.csv -o kept.csv --rejected rejected.csv",
    )
    parser.add_argument(
        "file", metavar="FILE", help="a file, a folder of saved pages, or - for standard input"
    )
    parser.add_argument(
        "-o",
        "--output",
        required=True,
        type=Path,
        metavar="KEPT",
        help="written in the input's format; - is standard output",
    )
    parser.add_argument("--rejected", type=Path, metavar="FILE", help="write the rest here")
    options.add_reading(parser)
    options.add_judging(parser)


def run(arguments: argparse.Namespace) -> None:
    from evver.readers.detect import open_reader
    from evver.readers.folder import FolderReader

    targets = {True: arguments.output} | ({False: arguments.rejected} if arguments.rejected else {})
    _check_targets(arguments.file, list(targets.values()))
    verdicts, tally = bytearray(), Tally()
    with ExitStack() as stack:
        how = options.read_options(arguments)
        reader: Any
        if is_folder := arguments.file != "-" and Path(arguments.file).is_dir():
            reader = FolderReader(Path(arguments.file), how)
        else:
            reader = stack.enter_context(open_reader(arguments.file, how))
        # Opened first, so that an unwritable place fails before the long work.
        output: Any = whole_folder if is_folder else user_output
        outputs = {side: stack.enter_context(output(path)) for side, path in targets.items()}
        evidence = options.evidence(arguments, reader.records)
        verifier = options.verifier(arguments)
        for assessment in progress(verifier.check_many(evidence, options.claim_date(arguments))):
            verdicts.append(assessment.keep)
            tally.add(assessment)
        for side, out in outputs.items():
            reader.copy((bool(verdict) == side for verdict in verdicts), out)
    say(str(tally))


def _check_targets(source: str, targets: list[Path]) -> None:
    if len(targets) == 2 and same_file(*targets):
        raise EvverError("-o and --rejected name the same file")
    original = Path("/dev/stdin" if source == "-" else source)
    for target in targets:
        if original.is_file() and same_file(original, target):
            raise EvverError(f"{target} is the input; write to another file")
        kinds = {Path(str(p).lower().removesuffix(".gz")).suffix for p in (source, target)}
        if len(kinds) == 2 and "" not in kinds:
            say(f"{target} is written in the format of {source}, whatever its name")
