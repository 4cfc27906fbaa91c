"""`evver mcp`"""

import argparse

from evver.cli import options
from evver.support.extras import needs


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "mcp",
        "offer evver's tools to an agent, over standard input and output",
        run,
        "evver mcp --policy unreliable-only",
    )
    options.add_judging(parser)


def run(arguments: argparse.Namespace) -> None:
    with needs("mcp"):
        from evver.server.mcp import create_server
    create_server(options.assessor(arguments), options.request_reader(arguments)).run()
