import datasets
import pandas as pd
import pytest
from support import HOAX, LEAK, NEWS, mbfc, write

from evver import EvverError
from evver.integrations import datasets as for_datasets
from evver.integrations import pandas as for_pandas

ROWS = {"Headline": [LEAK, NEWS, None, HOAX], "link": [None, None, None, "https://a.example/"]}
LABELS = ["fact_checked", "credible", None, "unreliable"]


def test_pandas_adds_columns_and_filters():
    frame = pd.DataFrame(ROWS, index=[7, 7, 3, 1])
    before = frame.copy()
    added = for_pandas.add_columns(frame)
    assert [None if pd.isna(label) else label for label in added["evver_label"]] == LABELS
    assert for_pandas.filter_rows(frame, policy="paper").equals(frame.iloc[[1]])
    assert frame.equals(before)
    assert for_pandas.filter_rows(frame[:0]).columns.tolist() == list(ROWS)


def test_pandas_maps_columns_and_reads_timestamps(verifier):
    frame = pd.DataFrame({"x": [NEWS] * 2, "date": pd.to_datetime(["2021-05-01", None])})
    with pytest.raises(EvverError, match="no title, text or URL column"):
        for_pandas.add_columns(frame)
    kept = for_pandas.filter_rows(
        frame, columns={"text": "x"}, claim_date="2020-01-01", verifier=verifier
    )
    assert kept.index.tolist() == [1]


@pytest.mark.parametrize("how", ["plain", "processes", "stream"])
def test_datasets_adds_columns_and_filters(how):
    data = datasets.Dataset.from_dict(ROWS)
    data = data.to_iterable_dataset() if how == "stream" else data
    options = {"num_proc": 2} if how == "processes" else {}
    added = for_datasets.add_columns(data, **options)
    assert [row["evver_label"] for row in added] == LABELS
    assert added.features["evver_site"].dtype == "string"
    assert list(for_datasets.filter_rows(data, policy="paper", **options)) == [
        {"Headline": NEWS, "link": None}
    ]


def test_datasets_cache_notices_new_ratings(tmp_path):
    datasets.DatasetDict(train=datasets.Dataset.from_dict(ROWS)).save_to_disk(tmp_path / "data")
    for rating in ("high", "low"):
        ratings = write(tmp_path, "ratings.json", mbfc(a=rating))
        added = for_datasets.add_columns(
            datasets.load_from_disk(tmp_path / "data"), ratings=ratings
        )
        assert added["train"][3]["evver_rating"] == rating
    with pytest.raises(EvverError, match="Columns found: 'x'"):
        for_datasets.add_columns(datasets.Dataset.from_dict({"x": [NEWS]}))
