"""The entry point: parses arguments and turns errors into messages and exit statuses."""

import argparse
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

from evver import EvverError, __version__
from evver.cli import (
    audit,
    check,
    corpus,
    evaluate,
    impact,
    mcp,
    ratings,
    reproduce,
    review,
    serve,
    train,
)
from evver.cli import filter as filter_command
from evver.cli.terminal import printable, say

COMMANDS = (
    check,
    filter_command,
    audit,
    review,
    ratings,
    serve,
    mcp,
    corpus,
    train,
    evaluate,
    reproduce,
    impact,
)
EXAMPLES = """\
examples:
  evver check --text "No, this photo does not show a shark on a motorway"
  evver check results.json
  evver filter evidence.csv -o kept.csv --rejected rejected.csv
  evver audit averitec/dev.json -o audit
  evver ratings update

exit status: 0 done, 1 a --fail-above limit was passed, 2 bad input or usage"""


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="evver",
        description="Label web evidence as credible, unreliable or leaked from a fact-check.",
        epilog=EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"evver {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in COMMANDS:
        command.add_to(commands)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    logger, handler = logging.getLogger("evver"), _Messages()
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        status: int = arguments.run(arguments) or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        # Someone such as `head` has read enough. Keep Python from flushing again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (EvverError, OSError) as error:
        print(f"evver: {printable(_message(error))}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        say("evver: interrupted")
        return 130
    finally:
        logger.removeHandler(handler)


def program() -> int:
    """`main`, where being terminated removes partial files as Ctrl-C does."""
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    return main()


def _message(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return str(error)
