import json
import os
from dataclasses import dataclass

import pytest
from hypothesis import settings
from support import ROOT, SHARED

from evver import Verifier
from evver.cli.main import main

# The developer's own ratings must not reach the tests.
os.environ["EVVER_DATA_DIR"] = str(ROOT / "tests" / "no-data")
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

settings.register_profile("quick", derandomize=True, max_examples=100, deadline=None, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def verifier():
    return Verifier()


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference data is not beside the checkout")
    return SHARED


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def objects(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def evver(capsys):
    """Runs the command line in this process."""

    def run(*arguments):
        try:
            status = main([str(argument) for argument in arguments])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run
