"""Baselines, against the command's files and reports."""

import pickle

import pyarrow.parquet as pq
import pytest
from frames import KINDS, as_kind, assert_is_report_of
from keyproof import Baseline, Error, WrittenBaseline, check, duplicates

OLD = {"email": ["ann", "ann", "bo", "bo", "cy", "cy", "di"]}
NEW = {"email": ["ann", "ann", "ann", "bo", "bo", "cy", "di"]}


@pytest.fixture(autouse=True)
def _tables(write_parquet, in_own_folder):
    write_parquet("old.parquet", OLD)
    write_parquet("data.parquet", NEW)


@pytest.mark.parametrize("kind", KINDS)
def test_baseline_is_written_and_read_as_by_the_command(keyproof, tmp_path, kind):
    first = check(as_kind(kind, "old.parquet"), unique="email", write_baseline="known.jsonl")
    assert (first.passed, first.written_baseline) == (
        False,
        WrittenBaseline("known.jsonl", 1, 3, 0),
    )
    keyproof("check", "old.parquet", "--unique", "email", "--write-baseline", "theirs.jsonl")
    assert (tmp_path / "known.jsonl").read_text() == (tmp_path / "theirs.jsonl").read_text()

    same = check(as_kind(kind, "old.parquet"), unique="email", baseline=tmp_path / "known.jsonl")
    assert (same.passed, same.written_baseline, len(same.failed_rows())) == (True, None, 0)

    report = check(as_kind(kind, "data.parquet"), unique="email", baseline="known.jsonl")
    flags = ("--unique", "email", "--baseline", "known.jsonl", "--failed-rows", "failed.parquet")
    assert_is_report_of(report, keyproof.check("data.parquet", *flags))
    assert report.checks[0].baseline == Baseline(1, 1, 1, new_records=3)
    assert [(one.key, one.count, one.known_count) for one in report.checks[0].groups] == [
        (["ann"], 3, 2)
    ]
    assert report.failed_rows()["_row"] == pq.read_table("failed.parquet")["_row"]


def test_failed_rows_leave_a_tightened_baseline_alone(tmp_path):
    known = tmp_path / "known.jsonl"
    check("old.parquet", unique="email", write_baseline=known)
    report = check("data.parquet", unique="email", baseline=known, write_baseline=known)
    assert pickle.loads(pickle.dumps(report)).written_baseline.groups == 2
    before = known.stat()
    assert report.failed_rows()["email"].to_pylist() == ["ann"] * 3
    assert (known.stat().st_ino, known.stat().st_mtime_ns) == (before.st_ino, before.st_mtime_ns)


def test_duplicates_are_the_new_groups():
    assert len(duplicates("old.parquet", "email", write_baseline="known.jsonl")) == 3
    assert not duplicates("old.parquet", "email", baseline="known.jsonl")
    found = duplicates("data.parquet", "email", baseline="known.jsonl")
    assert [group.key for group in found] == [["ann"]]


def test_missing_baseline_and_one_over_other_data_are_refused():
    with pytest.raises(Error, match="missing.jsonl"):
        check("data.parquet", unique="email", baseline="missing.jsonl")
    with pytest.raises(Error, match="won't replace"):
        check("data.parquet", unique="email", write_baseline="old.parquet")
    assert pq.read_table("old.parquet").to_pydict() == OLD
