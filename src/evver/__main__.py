from evver.cli.main import program

raise SystemExit(program())
