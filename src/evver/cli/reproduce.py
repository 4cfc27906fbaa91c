"""`evver reproduce`"""

import argparse
from dataclasses import replace
from pathlib import Path

from evver.assessor import Assessor
from evver.cli import options
from evver.cli.terminal import printable
from evver.sources.lookup import Sources
from evver.support.extras import needs


def add_to(commands: options.Commands) -> None:
    parser = options.add_command(
        commands,
        "reproduce",
        "make the paper's Tables 2 to 4; run it again to resume",
        run,
        "evver reproduce corpus/ -o tables --quick",
        "evver reproduce CREDULE.csv -o tables --audit LIAR-PLUS/ --audit VERITE/",
        "evver reproduce corpus/ -o tables --short FacebookAI/roberta-base --titles 20000",
    )
    parser.add_argument("corpus", type=Path, help="a labelled file, or a folder of splits")
    parser.add_argument("-o", "--output", required=True, type=Path, metavar="FOLDER")
    parser.add_argument("--quick", action="store_true", help="a small encoder on a small sample")
    for kind in ("short", "long"):
        parser.add_argument(
            f"--{kind}",
            action="append",
            default=[],
            metavar="ENCODER",
            help=f"for {kind} input, in place of the paper's five; may be repeated",
        )
    for kind in ("titles", "articles"):
        parser.add_argument(
            f"--{kind}", type=options.positive, metavar="N", help=f"train on a sample of N {kind}"
        )
    parser.add_argument("--long-tokens", type=options.positive, metavar="N", help="default: 4096")
    parser.add_argument(
        "--audit",
        action="append",
        dest="audits",
        type=Path,
        metavar="PATH",
        help="a dataset for Table 4; repeatable (default: those in `audits` beside the corpus)",
    )
    options.add_device(parser)
    options.add_ratings(parser)
    options.add_model(parser, device=False)


def run(arguments: argparse.Namespace) -> None:
    with needs("training"):
        from evver.model.base import load_model
        from evver.training.corpus import load_corpus, rated
        from evver.training.paper.audits import datasets_in
        from evver.training.paper.reproduce import QUICK, Plan, reproduce
    given = options.given(arguments, "titles", "articles", "long_tokens", "audits", "device")
    given.setdefault(
        "audits", datasets_in(arguments.corpus.absolute().parent / "audits", arguments.quick)
    )
    if encoders := [
        (name, kind) for kind in ("short", "long") for name in getattr(arguments, kind)
    ]:
        given["encoders"] = encoders
    plan = replace(QUICK if arguments.quick else Plan(), **given)
    sources = Sources(arguments.ratings)
    assessor = Assessor(load_model(arguments.model, arguments.threads), sources)
    corpus = rated(load_corpus(arguments.corpus), sources)
    for line in reproduce(corpus, arguments.output, plan, assessor).splitlines():
        print(printable(line))
