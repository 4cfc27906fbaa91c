import datetime as dt
import io

import openpyxl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import copied, read

from evver import Evidence, EvverError


def test_parquet(tmp_path):
    table = pa.table(
        {
            "Headline": ["A", None, None, "C"],
            "snippet": ["", "b", None, None],
            "vector": pa.array([[1], [2], None, [3]], pa.list_(pa.int8())),
            "seen": pa.array([1, 2, None, 3], pa.timestamp("ns")),
        },
        metadata={"made by": "me"},
    )
    pq.write_table(table, path := tmp_path / "e.parquet")
    assert read(path) == [Evidence(title="A"), Evidence(text="b"), Evidence(title="C")]
    kept = pq.read_table(io.BytesIO(copied(path, [True, False, True])))
    assert kept.equals(pq.read_table(path).take([0, 3]))
    assert kept.schema.metadata == {b"made by": b"me"}
    assert pq.read_table(io.BytesIO(copied(path, [False] * 3))).schema == kept.schema


def test_parquet_without_a_usable_column(tmp_path):
    pq.write_table(pa.table({"foo": ["a"]}), path := tmp_path / "e.parquet")
    with pytest.raises(EvverError, match="'foo'"):
        read(path)


@pytest.fixture
def workbook(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Evidence")
    day = dt.datetime(2021, 5, 4)
    for row in [
        ["March"],
        [],
        [" TITLE ", "Date", "ID"],
        ["A", day, 1],
        [],
        ["B", day, 2],
        ["=1+1", day, 3],
    ]:
        sheet.append(row)
    sheet["A7"].data_type = "s"
    sheet["A7"].hyperlink = "https://a.example/"
    more = book.create_sheet("More")
    more.append(["text"])
    more.append(["D"])
    book.save(path := tmp_path / "e.xlsx")
    return path


def test_every_usable_sheet_is_read(workbook, caplog):
    items = read(workbook)
    assert [(e.title or e.text, e.id) for e in items] == [
        ("A", "1"),
        ("B", "2"),
        ("=1+1", "3"),
        ("D", None),
    ]
    assert items[0].date == dt.datetime(2021, 5, 4)
    assert "sheet 'Sheet' has no title" in caplog.text


def test_a_workbook_copy_keeps_cells_as_they_were(workbook):
    book = openpyxl.load_workbook(io.BytesIO(copied(workbook, [False, True, True, False])))
    sheet = book["Evidence"]
    assert [cell.value for cell in sheet["A"]] == ["March", None, " TITLE ", "B", "=1+1"]
    assert sheet["A5"].data_type == "s"
    assert sheet["A5"].hyperlink.target == "https://a.example/"
    assert (sheet["B5"].value, sheet["C5"].value) == (dt.datetime(2021, 5, 4), 3)
    assert book["More"].max_row == 1
    assert book["Sheet"]["A1"].value == "Read me first"
