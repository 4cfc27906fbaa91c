"""A benchmark in pandas. The default policy rejects leaks."""

from pathlib import Path

import pandas as pd

from evver.integrations.pandas import add_columns

frame = add_columns(pd.read_csv(Path(__file__).parent / "dataset.csv"))

print(pd.crosstab(frame["label"], frame["evver_label"]))
print(*frame[frame["evver_keep"]]["title"], sep="\n")
