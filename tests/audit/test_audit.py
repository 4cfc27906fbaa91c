import errno
import json
import os
import resource
import shutil
import signal
import subprocess
import sys

import pyarrow.parquet as pq
import pytest
from support import EXAMPLE_DATASET, HOAX, LEAK, NEWS, many_items, mbfc, results_of, write

from evver.audit import run, store
from evver.model.config import BUNDLED
from evver.model.runtime import TextModel


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


def audited(evver, tmp_path, rows, *options):
    path = write(tmp_path, "data.jsonl", "".join(json.dumps(row) + "\n" for row in rows))
    done = evver("audit", path, "-o", tmp_path / "out", *options)
    assert done.status == 0, done.err
    return results_of(tmp_path / "out")


def test_the_summary_adds_up_and_says_what_it_was_made_from(evver, tmp_path):
    done = evver("audit", EXAMPLE_DATASET, "-o", tmp_path)
    summary, rows = results_of(tmp_path)
    assert (summary["total"], len(rows), summary["format_version"]) == (20, 20, 1)
    for figures in (summary, *summary["groups"].values()):
        assert figures["total"] == sum(figures["labels"].values()) + figures["unjudged"]
    assert {name: group["total"] for name, group in summary["groups"].items()} == {
        "false": 11,
        "true": 9,
    }
    assert summary["duplicates"]["across_splits"] == 1
    assert (rows[10]["duplicate_of"], rows[0]["in_other_split"]) == (0, True)
    assert (rows[0]["place"], rows[0]["claim_date"]) == ("dataset.csv, line 2", "2021-08-30")
    assert len(summary["made_from"]["input"][0]["sha256"]) == 64
    assert "shortcut" in done.out
    assert "published after their claim: 5." in done.out
    assert names_in(tmp_path) == [
        "claims.parquet",
        "evidence.parquet",
        "report.html",
        "summary.json",
    ]


def test_items_get_the_labels_of_check(evver, tmp_path):
    evver("audit", EXAMPLE_DATASET, "-o", tmp_path)
    checked = evver("check", EXAMPLE_DATASET, "--json").objects
    keys = ("label", "keep", "reasons")
    assert [[r[k] for k in keys] for r in results_of(tmp_path)[1]] == [
        [c[k] for k in keys] for c in checked
    ]


def test_claims_with_leaks_and_without_evidence(evver, tmp_path):
    evidence = {"a": [LEAK], "b": [LEAK, NEWS], "c": [NEWS, NEWS.upper()], "d": []}
    rows = [
        {"claim": c, "label": "X" if c == "a" else "x", "evidence": e} for c, e in evidence.items()
    ]
    summary, _ = audited(evver, tmp_path, rows)
    counts = {k: v["count"] for k, v in summary["claims"].items() if k != "total"}
    assert (counts["with_leak"], counts["left_without_evidence"], counts["without_evidence"]) == (
        2,
        1,
        1,
    )
    assert list(summary["groups"]) == ["X"]
    assert summary["duplicates"] == {
        "total": 3,
        "within_claim": 1,
        "within_split": 3,
        "across_splits": 0,
    }
    claims = pq.read_table(tmp_path / "out/claims.parquet").to_pydict()
    assert (claims["leaks"], claims["kept"]) == ([1, 1, 0, 0], [0, 1, 2, 0])


def test_a_claims_own_fact_check_is_a_leak_whatever_it_reads_like(evver, tmp_path):
    claim = "The harbour bridge will close for a whole year starting on the first day of March"
    copied = (
        "Engineers for the county told us that repairs to the deck will take four months at most"
    )
    quoted = "We will keep one lane open in each direction for as long as the work goes on"
    page = "https://www.herald.example/2021/bridge/"
    evidence = [
        {
            "text": NEWS,
            "url": "https://web.archive.org/web/2022/http://herald.example/2021/bridge?utm_x=1",
        },
        {"text": f"... {copied.upper()} ..."},
        {"text": NEWS, "url": "https://herald.example/2021/bridge?page=2"},
        {"text": claim},
        {"text": quoted},
    ]
    ruling = f'{claim}, a post says. {copied}. "{quoted}," the mayor said.'
    rows = [{"claim": claim, "claim_url": page, "ruling": ruling, "evidence": evidence}]
    summary, rows = audited(evver, tmp_path, rows)
    assert [row["own_fact_check"] for row in rows] == ["page", "ruling", None, None, None]
    assert (rows[0]["label"], rows[0]["text_label"], rows[0]["keep"]) == (
        "fact_checked",
        "credible",
        False,
    )
    assert summary["own_fact_check"] == {"page": 1, "ruling": 1}


def test_a_stored_relative_date_is_not_counted_from_today(evver, tmp_path):
    _, [row] = audited(
        evver, tmp_path, [{"text": f"3 days ago ... {NEWS}", "claim_date": "2019-01-01"}]
    )
    assert (row["keep"], row["year"]) == (True, None)


def test_repeated_text_is_judged_once(evver, tmp_path, monkeypatch):
    seen, logits = [], TextModel.logits
    monkeypatch.setattr(store, "CHUNK_ITEMS", 4)
    monkeypatch.setattr(
        TextModel, "logits", lambda self, pairs: seen.extend(pairs) or logits(self, pairs)
    )
    audited(evver, tmp_path, [{"text": text} for text in [LEAK, NEWS, HOAX] * 20])
    assert len(seen) == 3


def test_half_a_character_is_no_obstacle(evver, tmp_path):
    _, [row] = audited(
        evver, tmp_path, [{"claim": "\ud83d", "label": "\ud83d", "text": f"{NEWS} \ud83d"}]
    )
    assert row["text"] == f"{NEWS} \ufffd"


@pytest.mark.parametrize(
    ("limit", "status"),
    [
        ("leaked=5%", 1),
        ("leaked=0.9", 0),
        ("leaked=90%,duplicates=0%", 1),
        ("duplicates=5%", 0),
        ("leaked=5", 2),
        ("x=1%", 2),
    ],
)
def test_fail_above(evver, tmp_path, limit, status):
    assert evver("audit", EXAMPLE_DATASET, "-o", tmp_path, "--fail-above", limit).status == status
    assert (tmp_path / "report.html").exists() == (status < 2)


def test_clean_keeps_the_kept_lines_and_never_the_place_of_the_input(evver, tmp_path):
    path = shutil.copy(EXAMPLE_DATASET, tmp_path)
    assert evver("audit", path, "-o", tmp_path / "out", "--clean", path).status == 2
    evver("audit", path, "-o", tmp_path / "out", "--clean", tmp_path / "clean.csv")
    header, *lines = EXAMPLE_DATASET.read_text().splitlines()
    kept = [
        line
        for line, row in zip(lines, results_of(tmp_path / "out")[1], strict=True)
        if row["keep"]
    ]
    assert (tmp_path / "clean.csv").read_text().splitlines() == [header, *kept]
    assert 0 < len(kept) < len(lines)


def test_outputs_inside_the_dataset_are_not_read_and_the_command_repeats(evver, tmp_path):
    shutil.copy(EXAMPLE_DATASET, tmp_path)
    command = ("audit", tmp_path, "-o", tmp_path / "out", "--clean", tmp_path / "clean")
    assert evver(*command).status == 0
    again = evver(*command)
    assert (again.status, "up to date" in again.err) == (0, True)
    assert "exists already" in evver(*command, "--policy", "unreliable-only").err


def test_other_peoples_files_and_later_formats_are_left_alone(evver, tmp_path):
    write(tmp_path, "report.html", "mine")
    assert "not an audit's" in evver("audit", EXAMPLE_DATASET, "-o", tmp_path).err
    write(tmp_path, "summary.json", '{"format_version": 2, "made_from": {}}')
    assert "Upgrade evver" in evver("audit", EXAMPLE_DATASET, "-o", tmp_path).err
    assert (tmp_path / "report.html").read_text() == "mine"


def test_bad_input_leaves_the_last_audit_whole(evver, tmp_path):
    before = audited(evver, tmp_path, [{"text": NEWS}] * 2)
    with (tmp_path / "data.jsonl").open("a") as stream:
        stream.write("{broken\n")
    done = evver("audit", tmp_path / "data.jsonl", "-o", tmp_path / "out")
    assert (done.status, "line 3" in done.err) == (2, True)
    assert results_of(tmp_path / "out") == before
    assert "unfinished.sqlite" not in names_in(tmp_path / "out")


def test_two_audits_do_not_share_a_folder(evver, tmp_path):
    with store.open_store(tmp_path / "unfinished.sqlite"):
        assert "another audit is running" in evver("audit", EXAMPLE_DATASET, "-o", tmp_path).err


@pytest.fixture
def big(evver, tmp_path):
    """A dataset of several chunks, and the result of an unbroken audit."""
    path = many_items(tmp_path, 1200)
    evver("audit", path, "-o", tmp_path / "whole")
    return path, results_of(tmp_path / "whole")


def killed(path, out, target, calls):
    """Run an audit that gets SIGKILL at a call of `target`."""
    script = f"""
import itertools, os, sys
from evver.audit import run, store, tables
from evver.cli.main import main
store.CHUNK_ITEMS = 200
calls, real = itertools.count(1), {target}
{target} = lambda *a: os.kill(os.getpid(), 9) if next(calls) == {calls} else real(*a)
main(sys.argv[1:])
"""
    done = subprocess.run([sys.executable, "-c", script, "audit", path, "-o", out], check=False)
    assert done.returncode == -signal.SIGKILL


@pytest.mark.parametrize(
    ("target", "calls", "resumes"),
    [
        ("store.Store._add_item", 700, False),
        ("run.judge_chunk", 3, True),
        ("tables._evidence", 1, True),
        ("run.write_report", 1, True),
        ("run._remove_store", 1, False),
    ],
)
def test_a_killed_audit_resumes_to_the_same_result(evver, tmp_path, big, target, calls, resumes):
    path, whole = big
    killed(path, tmp_path / "out", target, calls)
    done = evver("audit", path, "-o", tmp_path / "out")
    assert ("Resuming" in done.err) == resumes
    assert results_of(tmp_path / "out") == whole
    assert names_in(tmp_path / "out") == names_in(tmp_path / "whole")


@pytest.mark.parametrize("stopped", [False, True])
@pytest.mark.parametrize("what", ["input", "model", "ratings", "policy"])
def test_a_change_is_noticed(evver, tmp_path, monkeypatch, what, stopped):
    path = write(tmp_path, "a.csv", f"text,url\n{NEWS},https://a.example/x\n")
    ratings = write(tmp_path, "ratings.json", mbfc(a="high"))
    model = shutil.copytree(BUNDLED, tmp_path / "model")
    command = ["audit", path, "-o", tmp_path / "out", "--ratings", ratings, "--model", model]
    with monkeypatch.context() as patch:
        if stopped:
            patch.setattr(run, "_write", lambda *_: signal.raise_signal(signal.SIGINT))
        evver(*command)
    if what == "input":
        path.write_text(path.read_text().replace("a.example", "b.example"))
    elif what == "model":
        config = json.loads((model / "config.json").read_text())
        (model / "config.json").write_text(json.dumps(config | {"max_tokens": 8}))
    elif what == "ratings":
        ratings.write_text(mbfc(a="very-low"))
    else:
        command += ["--policy", "paper"]
    assert f"The {what} changed" in evver(*command).err
    evver(*command, "-o", tmp_path / "fresh")
    assert results_of(tmp_path / "out") == results_of(tmp_path / "fresh")


@pytest.mark.parametrize("room", [50_000, 600_000])
def test_a_disk_that_fills_up_leaves_a_resumable_folder(evver, tmp_path, big, room):
    path, whole = big
    done = subprocess.run(
        [sys.executable, "-m", "evver", "audit", path, "-o", tmp_path / "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
        capture_output=True,
        text=True,
        check=False,
    )
    assert (done.returncode, "free some space" in done.stderr, "Traceback" in done.stderr) == (
        2,
        True,
        False,
    )
    evver("audit", path, "-o", tmp_path / "out")
    assert results_of(tmp_path / "out") == whole


def test_a_disk_that_fills_up_at_the_end_loses_no_work(evver, tmp_path, big, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    path, whole = big
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert "No space left" in evver("audit", path, "-o", tmp_path / "out").err
    assert "1200 items are judged" in evver("audit", path, "-o", tmp_path / "out").err
    assert results_of(tmp_path / "out") == whole
