"""Peak memory of `evver filter` at two sizes, for each format that streams. For Linux.

python benchmarks/memory.py [FORMAT...]
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

SIZES = (20_000, 200_000)
FORMATS = ("jsonl", "csv", "txt", "parquet")
WORDS = ("council", "storm", "photo", "claim", "budget", "vaccine", "court", "river", "false")


def write_titles(path: Path, count: int) -> None:
    rng = random.Random(0)
    titles = [" ".join(rng.choices(WORDS, k=rng.randint(5, 9))) for _ in range(count)]
    if path.suffix == ".parquet":
        import pyarrow.parquet

        pyarrow.parquet.write_table(pyarrow.table({"title": titles}), path)
    elif path.suffix == ".jsonl":
        path.write_text("".join(json.dumps({"title": title}) + "\n" for title in titles))
    else:
        path.write_text("\n".join(["title"] * (path.suffix == ".csv") + titles))


def peak_megabytes(*arguments: object) -> float:
    command = [sys.executable, "-m", "evver", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(command)}")
    return usage.ru_maxrss / 1024


def main() -> None:
    # A child's peak counts its parent's memory, so the inputs are made in another process.
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as maker:
        for kind in sys.argv[1:] or FORMATS:
            source, kept = Path(folder, f"in.{kind}"), Path(folder, f"kept.{kind}")
            peaks = []
            for size in SIZES:
                maker.submit(write_titles, source, size).result()
                peaks.append(peak_megabytes("filter", source, "-o", kept))
            sizes = ", ".join(f"{p:.0f} MB for {n:,}" for p, n in zip(peaks, SIZES, strict=True))
            print(f"{kind}: {sizes}; ratio {peaks[1] / peaks[0]:.2f}", flush=True)


if __name__ == "__main__":
    main()
