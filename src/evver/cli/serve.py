"""`evver serve`"""

import argparse
import os

from evver import EvverError
from evver.cli import options
from evver.support.extras import needs


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "serve",
        "run an HTTP service with a web page",
        run,
        "evver serve --port 8000",
        "EVVER_TOKEN=secret evver serve --host 0.0.0.0 --policy unreliable-only",
    )
    parser.add_argument("--port", type=options.whole, default=8000, help="0 takes a free one")
    parser.add_argument("--host", default="127.0.0.1", help="default: this machine only")
    parser.add_argument("--token", help="require this bearer token (default: $EVVER_TOKEN)")
    for flag, default, what in (
        ("--max-body", 10_000_000, "bytes in a request"),
        ("--max-items", 1000, "items in a request"),
        ("--max-queue", 64, "requests in progress"),
    ):
        parser.add_argument(
            flag,
            type=options.positive,
            default=default,
            metavar="N",
            help=f"{what} (default: {default:,})",
        )
    options.add_judging(parser)


def run(arguments: argparse.Namespace) -> None:
    with needs("server"):
        from evver.server.app import create_app
        from evver.server.gate import Limits
        from evver.server.serve import serve
    if arguments.token == "":
        raise EvverError("--token is empty")
    token = arguments.token or os.environ.get("EVVER_TOKEN")
    reader = options.request_reader(arguments, arguments.max_items)
    limits = Limits(arguments.max_body, arguments.max_queue)
    app = create_app(options.assessor(arguments), reader, limits, token)
    serve(app, arguments.host, arguments.port, bool(token))
