"""What sources, flags and ratings add to the time for snippets and to cold start.

python benchmarks/overhead.py CORPUS/validation.parquet RATINGS...
"""

import os
import random
import sys
import tempfile
from pathlib import Path

from timing import cold_start, in_turns

from evver import Evidence, Verifier
from evver.model.runtime import TextModel
from evver.sources import store
from evver.sources.formats import read_table
from evver.training.corpus import load_rows


def main(file: str, *ratings: str) -> None:
    rows = [row for row in load_rows(Path(file)) if row.form == "snippet"]
    rows = random.Random(0).sample(rows, 512)
    items = [Evidence(row.title, row.text, row.url) for row in rows]
    pairs = [(row.title, row.text) for row in rows]
    model, verifier = TextModel(), Verifier(ratings=ratings)
    bare, full = in_turns(
        lambda: model.predict(pairs), lambda: verifier.filter(items, "2018-01-01"), repeats=11
    )
    print(f"snippets: {len(rows) / full:.0f} a second, {full / bare - 1:+.0%} on the model alone")

    with tempfile.TemporaryDirectory() as folder:
        os.environ["EVVER_DATA_DIR"] = f"{folder}/installed"
        for path in ratings:
            store.save(read_table(Path(path)))
        os.environ["EVVER_DATA_DIR"] = f"{folder}/none"
        installed = ["env", f"EVVER_DATA_DIR={folder}/installed"]
        none, stored, raw = cold_start([], installed, options=(["--ratings", ratings[0]],))
    print(f"cold start: {none:.2f} s with no ratings")
    print(f"  {stored / none - 1:+.0%} with all {len(ratings)} tables installed")
    print(f"  {raw / none - 1:+.0%} with --ratings {Path(ratings[0]).name}")


if __name__ == "__main__":
    main(*sys.argv[1:])
