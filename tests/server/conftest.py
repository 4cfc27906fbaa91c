import re
import subprocess
import sys

import httpx
import pytest


@pytest.fixture(scope="module")
def start():
    """Starts `evver serve` on loopback, and gives a client whose `process` is the server."""
    running = []

    def started(*options, prelude=""):
        script = f"{prelude}\nfrom evver.cli.main import program\nraise SystemExit(program())"
        command = [sys.executable, "-c", script, "serve", "--port", "0", *map(str, options)]
        process = subprocess.Popen(command, stderr=subprocess.PIPE, text=True)
        running.append(process)
        address = re.search(r"http://127\.0\.0\.1:\d+", process.stderr.readline())[0]
        client = httpx.Client(base_url=address, timeout=60, trust_env=False)
        client.process = process
        return client

    yield started
    for process in running:
        process.kill()
        process.wait()


@pytest.fixture(scope="module")
def server(start):
    return start()
