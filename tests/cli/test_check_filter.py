import gzip
import json
import subprocess
import sys

import pytest
from support import LEAK, NEWS, ROOT, write

from evver import __version__
from evver.readers.delimited import DelimitedReader

HEADER, GOOD, BAD = "id,title,rank\r\n", f"a,{NEWS},01\r\n", f'b,"{LEAK}",02\r\n'


@pytest.fixture
def table(tmp_path):
    return write(tmp_path, "e.csv", HEADER + GOOD + BAD)


def test_version_and_help(evver):
    assert evver("--version").out == f"evver {__version__}\n"
    assert "examples:" in evver("filter", "--help").out
    assert evver().status == 2


def test_json_follows_the_contract(evver, table):
    run = evver("check", table, table, "--json")
    assert [(o["id"], o["keep"]) for o in run.objects] == [("a", True), ("b", False)] * 2
    keys = "id label keep probabilities text_probabilities source flags reasons"
    assert list(run.objects[0]) == keys.split()
    assert "2 kept, 2 rejected" in run.err


def test_the_table_gives_reasons_and_no_escapes(evver):
    run = evver("check", "--text", f"\x1b[2J\x9b\u202e {LEAK}")
    assert "reject   fact_checked" in run.out
    assert "reads like a fact-check" in run.out
    assert not set(run.out) & set("\x1b\x9b\u202e")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give either"),
        (["missing.csv"], "missing.csv: no such file"),
        (["--text", "a", "--model", "nowhere"], "not a model folder"),
        (["-", "--column", "tilte=x"], "not a field"),
        (["-", "--column", "title"], "FIELD=NAME"),
    ],
)
def test_bad_usage(evver, arguments, message):
    run = evver("check", *arguments)
    assert (run.status, run.out) == (2, "")
    assert message in run.err


def test_standard_input_and_output(table):
    command = [sys.executable, "-m", "evver", "filter", "-", "-o", "-"]
    done = subprocess.run(
        command, input=gzip.compress(table.read_bytes()), capture_output=True, check=True
    )
    assert done.stdout.decode() == HEADER + GOOD


def test_filter_writes_both_sides(evver, table, tmp_path):
    kept, rejected = tmp_path / "k.csv", tmp_path / "r.csv.gz"
    assert evver("filter", table, "-o", kept, "--rejected", rejected).status == 0
    assert kept.read_bytes().decode() == HEADER + GOOD
    assert gzip.decompress(rejected.read_bytes()).decode() == HEADER + BAD


def test_filter_never_overwrites_its_input(evver, table, tmp_path):
    (tmp_path / "soft.csv").symlink_to(table)
    (tmp_path / "hard.csv").hardlink_to(table)
    other = tmp_path / "k.csv"
    for targets in (
        [table],
        [tmp_path / "soft.csv"],
        [other, "--rejected", tmp_path / "hard.csv"],
        [other, "--rejected", other],
    ):
        assert evver("filter", table, "-o", *targets).status == 2
    assert table.read_bytes().decode() == HEADER + GOOD + BAD


def test_a_broken_row_leaves_the_old_output(evver, tmp_path):
    source, kept = (
        write(tmp_path, "e.csv", HEADER + GOOD + "a,b,c,d\n"),
        write(tmp_path, "k.csv", "old"),
    )
    run = evver("filter", source, "-o", kept)
    assert run.status == 2
    assert "e.csv, line 3" in run.err
    assert kept.read_text() == "old"
    assert set(tmp_path.iterdir()) == {source, kept}


def test_a_full_disk_leaves_no_half_file(evver, table, tmp_path, monkeypatch):
    def fail(self, keep, out):
        out.write(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(DelimitedReader, "copy", fail)
    run = evver("filter", table, "-o", tmp_path / "k.csv")
    assert (run.status, run.err) == (2, "evver: No space left on device\n")
    assert list(tmp_path.iterdir()) == [table]


def test_the_demo(evver, tmp_path):
    evver("filter", ROOT / "examples/search_results.json", "-o", tmp_path / "k.json")
    kept = json.loads((tmp_path / "k.json").read_text())["results"]
    assert [item["title"].split()[0] for item in kept] == ["Motorway", "How"]


def test_every_real_search_response(evver, shared):
    for path in (shared / "data/search_responses").iterdir():
        run = evver("check", path, "--json")
        assert run.status == 0
        assert sum(bool(o["label"]) for o in run.objects) >= 0.9 * len(run.objects) > 0
