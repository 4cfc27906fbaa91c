import csv
import json

import openpyxl
import pyarrow.parquet as pq
import pytest
from support import EXAMPLE_DATASET, NEWS, many_items, results_of, write


def filled_in(sheet, answer):
    book = openpyxl.load_workbook(sheet)
    for row in book.active.iter_rows(min_row=2):
        row[1].value = answer(row[2].value)
    book.save(sheet)


def test_corrections_give_precision_and_a_corrected_rate(evver, tmp_path):
    audit, sheet = tmp_path / "audit", tmp_path / "sample.xlsx"
    evver("audit", EXAMPLE_DATASET, "-o", audit)
    evver("review", audit, "--sample", sheet)
    filled_in(sheet, lambda label: "Leaked" if label == "unreliable" else "OK")
    done = evver("review", audit, "--corrections", sheet)
    review, labels = json.loads((audit / "review.json").read_text()), results_of(audit)[0]["labels"]
    rate = (labels["fact_checked"] + labels["unreliable"]) / sum(labels.values())
    # Every item was reviewed, so nothing is uncertain.
    assert list(review["corrected"]["fact_checked"].values()) == pytest.approx([rate] * 3, abs=1e-4)
    assert [p["share"] for p in review["precision"].values()] == [1, 1, 0]
    assert "Precision" in done.out
    assert "Corrected by a review" in (audit / "report.html").read_text()
    assert "unreliable" not in pq.read_table(audit / "corrections.parquet")["label"].to_pylist()


def test_the_sample_is_stratified_and_its_mistakes_are_named(evver, tmp_path):
    audit, sheet = tmp_path / "audit", tmp_path / "sample.xlsx"
    evver("audit", many_items(tmp_path, 300), "-o", audit)
    evver("review", audit, "--sample", sheet, "--size", 30)
    labels = [row[2] for row in openpyxl.load_workbook(sheet).active.values][1:]
    assert (len(labels), len(set(labels))) == (30, 3)
    assert "exists already" in evver("review", audit, "--sample", sheet).err
    for answer, message in (
        (lambda _: None, "your_label is empty"),
        (lambda _: "maybe", "row 2: unknown label 'maybe'"),
        (lambda label: "ok" if label != "credible" else None, "labelled credible is reviewed"),
    ):
        filled_in(sheet, answer)
        assert message in evver("review", audit, "--corrections", sheet).err
    evver("audit", EXAMPLE_DATASET, "-o", audit)
    assert "not an item of this audit" in evver("review", audit, "--corrections", sheet).err


def test_cells_stay_text(evver, tmp_path):
    row = {"title": f"=1+1 {NEWS}", "text": "@SUM(A1)\x07", "claim": "0012"}
    evver("audit", write(tmp_path, "a.json", json.dumps([row])), "-o", tmp_path)
    for name in ("a.xlsx", "a.csv"):
        evver("review", tmp_path, "--sample", tmp_path / name)
    cells = [c for c in openpyxl.load_workbook(tmp_path / "a.xlsx").active[2] if c.value]
    assert {cell.data_type for cell in cells} == {"s"}
    assert [cell.value for cell in cells[2:5]] == [row["title"], "@SUM(A1)", "0012"]
    header, line = csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert line[3:5] == [f"'{row['title']}", "'@SUM(A1)"]
    saved = write(tmp_path, "b.csv", f"My review\n\n{';'.join(header[:2]).upper()}\n{line[0]};ok\n")
    assert evver("review", tmp_path, "--corrections", saved).status == 0
