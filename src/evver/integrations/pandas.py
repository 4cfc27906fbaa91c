"""Assess or filter a DataFrame."""

from collections.abc import Mapping
from typing import Any

from evver import Verifier
from evver.evidence import DateLike
from evver.fields import Fields
from evver.integrations._columns import KEEP, TYPES, result_columns
from evver.support.extras import needs

with needs("pandas"):
    import pandas as pd

__all__ = ["add_columns", "filter_rows"]


def add_columns(
    frame: pd.DataFrame,
    *,
    columns: Mapping[str, str] | None = None,
    claim_date: DateLike = None,
    verifier: Verifier | None = None,
    **settings: Any,
) -> pd.DataFrame:
    """A copy with the `evver_` columns. Without a `verifier`, `settings` make one."""
    if verifier and settings:
        raise TypeError("give either a verifier or its settings")
    results = result_columns(
        verifier or Verifier(**settings), frame.to_dict("records"), Fields(columns), claim_date
    )
    kinds = {name: kind if kind in (bool, float) else object for name, kind in TYPES.items()}
    # As arrays, so that an index with repeated labels is no obstacle.
    return frame.assign(**{n: pd.Series(c, dtype=kinds[n]).to_numpy() for n, c in results.items()})


def filter_rows(frame: pd.DataFrame, **options: Any) -> pd.DataFrame:
    """The rows that the policy keeps, with their own columns. It takes `add_columns`'s options."""
    return frame[add_columns(frame, **options)[KEEP].to_numpy()]
