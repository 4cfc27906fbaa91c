"""`evver serve` under 16 clients of ten snippets each, beside the library in the same run.

python benchmarks/load.py CORPUS/validation.parquet
"""

import argparse
import http.client
import json
import re
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
from timing import seconds

from evver import Verifier
from evver.training.corpus import load_rows

CLIENTS, ROUNDS = 16, 5


def client(port: int, bodies: list[bytes]) -> list[tuple[float, int, bytes]]:
    connection, answers = http.client.HTTPConnection("127.0.0.1", port), []
    for body in bodies:
        start = time.perf_counter()
        connection.request("POST", "/v1/check", body)
        response = connection.getresponse()
        content = response.read()
        answers.append((time.perf_counter() - start, response.status, content))
    return answers


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    rows = [row for row in load_rows(parser.parse_args().file) if row.form == "snippet"][:3200]
    items = [{"id": n, "title": r.title, "text": r.text, "url": r.url} for n, r in enumerate(rows)]
    bodies = [json.dumps({"items": items[i : i + 10]}).encode() for i in range(0, len(items), 10)]
    evver = [sys.executable, "-m", "evver"]
    lines = "\n".join(map(json.dumps, items)).encode()
    printed = subprocess.run(
        [*evver, "check", "-", "--json"], input=lines, capture_output=True, check=True
    )
    expected = list(map(json.loads, printed.stdout.splitlines()))

    verifier = Verifier()
    server = subprocess.Popen([*evver, "serve", "--port", "0"], stderr=subprocess.PIPE, text=True)
    try:
        port = int(re.search(r":(\d+)$", server.stderr.readline())[1])
        library, served, answers, memory = [], [], [], []
        for _ in range(ROUNDS):
            library.append(seconds(lambda: list(verifier.check_many(items))))
            start = time.perf_counter()
            with ThreadPoolExecutor(CLIENTS) as pool:
                shares = pool.map(lambda n: client(port, bodies[n::CLIENTS]), range(CLIENTS))
                answers += [answer for share in shares for answer in share]
            served.append(time.perf_counter() - start)
            memory.append(psutil.Process(server.pid).memory_info().rss // 10**6)
    finally:
        server.terminate()

    ours, theirs = (len(items) / statistics.median(times) for times in (served, library))
    results = [
        r for _, status, body in answers if status == 200 for r in json.loads(body)["results"]
    ]
    cuts = statistics.quantiles([1000 * took for took, _, _ in answers], n=100)
    print(f"{ours:,.0f} snippets a second against the library's {theirs:,.0f}: {ours / theirs:.0%}")
    print(f"p50 {cuts[49]:.0f} ms, p99 {cuts[98]:.0f} ms")
    print(f"errors: {sum(status != 200 for _, status, _ in answers)} of {len(answers):,}")
    unlike = sum(r[key] != expected[r["id"]][key] for r in results for key in ("label", "keep"))
    print(f"labels and verdicts unlike the command line's: {unlike}")
    print(f"memory after each round: {memory} MB")


if __name__ == "__main__":
    main()
