"""Time and peak memory of `evver audit` at two sizes, on distinct items.

python benchmarks/audit.py CORPUS/validation.parquet
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from evver.training.corpus import load_rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--sizes", type=int, nargs="+", default=[50_000, 500_000])
    parser.add_argument("--engine", default="local")
    parser.add_argument("--titles", action="store_true", help="without their snippets")
    arguments = parser.parse_args()
    rows = [row for row in load_rows(arguments.file) if row.form == "snippet"]
    for size in arguments.sizes:
        with tempfile.TemporaryDirectory() as folder:
            path, out = Path(folder, "data.jsonl"), Path(folder, "audit")
            with path.open("w") as stream:
                for n in range(size):
                    row = rows[n % len(rows)]
                    item = {"title": f"{row.title} {n}", "url": row.url}
                    item["text"] = None if arguments.titles else row.text
                    claim = {
                        "claim": f"Claim {n // 10}",
                        "label": n // 10 % 3,
                        "claim_date": "2020",
                    }
                    stream.write(json.dumps(item | claim) + "\n")
            command = ["evver", "audit", path, "-o", out, "--engine", arguments.engine]
            start = time.perf_counter()
            process = subprocess.Popen([sys.executable, "-m", *command], stdout=subprocess.DEVNULL)
            _, status, usage = os.wait4(process.pid, 0)
            took = time.perf_counter() - start
            assert status == 0
            print(
                f"{size:,} items: {took:.0f} s, {size / took:,.0f} a second, "
                f"peak {usage.ru_maxrss // 1024} MB, "
                f"report {(out / 'report.html').stat().st_size / 1e6:.1f} MB, "
                f"evidence {(out / 'evidence.parquet').stat().st_size / 1e6:.0f} MB",
                flush=True,
            )


if __name__ == "__main__":
    main()
