"""One answer, and one file of failed rows, for any memory limit and number of threads."""

import csv
import random
from collections import Counter

import pyarrow.parquet as pq
import pytest

SIZE = 150_000
SHAPES = {
    "few repeats": lambda draw, row: draw.randrange(SIZE * 200),
    "every row repeats": lambda draw, row: row % (SIZE // 2),
    "one key has half": lambda draw, row: draw.choice([7, row]),
}


@pytest.mark.parametrize("kind", ["text.csv", "numbers.parquet"])
@pytest.mark.parametrize("shape", SHAPES)
def test_limit_and_threads_change_nothing(keyproof, write, write_parquet, tmp_path, shape, kind):
    draw = random.Random(shape)
    keys = [SHAPES[shape](draw, row) for row in range(SIZE)]
    others = [None if row % 7 == 0 else row for row in range(SIZE)]
    if kind.endswith(".csv"):
        lines = (f"key-{key},{other or ''}\n" for key, other in zip(keys, others, strict=True))
        write(kind, "k,n\n" + "".join(lines))
    else:
        write_parquet(kind, {"k": keys, "n": others}, row_group_size=20_000)
    counts = Counter(keys)
    checks = ["--unique=k", "--not-null=n", f"--distinct-count=k = {len(counts)}"]
    (tmp_path / "spill").mkdir()
    outcomes = set()
    for limit, threads in [("4GB", 3), ("1MB", 1), ("1.5mb", 2)]:
        options = [f"--memory-limit={limit}", f"--threads={threads}", "--temp-dir=spill"]
        run = keyproof.check(kind, *checks, *options, "--failed-rows=out.csv")
        outcomes.add((run.stdout, (tmp_path / "out.csv").read_text()))
    assert len(outcomes) == 1
    assert list((tmp_path / "spill").iterdir()) == []

    repeated = [row + 1 for row, key in enumerate(keys) if counts[key] > 1]
    assert [c["anomalous_records"] for c in run.checks[:2]] == [len(repeated), others.count(None)]
    assert run.checks[2]["distinct_count"] == len(counts)
    failed = list(csv.DictReader(outcomes.pop()[1].splitlines()))
    grouped = [row for row in failed if row["_group"]]
    assert sorted(int(row["_row"]) for row in grouped) == repeated
    assert len({(row["_group"], row["k"]) for row in grouped}) == run.checks[0]["duplicate_groups"]
    assert [int(row["_row"]) for row in failed[len(grouped) :]] == list(range(1, SIZE + 1, 7))


def test_groups_go_on_across_row_groups(keyproof, write_parquet, tmp_path):
    draw = random.Random(1)
    size = 24_000
    keys = [draw.choice(["many", f"k{draw.randrange(size // 2)}"]) for _ in range(size)]
    notes = [draw.choice([None, "", key, "n" * draw.randrange(248, 258)]) for key in keys]
    columns = {"k": keys, "note": notes, "wide" * 200: range(size)}
    write_parquet("t.parquet", columns, row_group_size=1000)
    files = set()
    for options in [["--threads=3"], ["--threads=2", "--memory-limit=8MB"]]:
        keyproof.check("t.parquet", "--unique=k", "--failed-rows=out.parquet", *options)
        files.add((tmp_path / "out.parquet").read_bytes())
    assert len(files) == 1

    counts = Counter(keys)
    groups = {key: n for n, key in enumerate(sorted(k for k in counts if counts[k] > 1), 1)}
    rows = [(groups.get(key), row + 1, key, notes[row]) for row, key in enumerate(keys)]
    written = pq.ParquetFile(tmp_path / "out.parquet")
    assert written.num_row_groups > 2
    cells = written.read(["_group", "_row", "k", "note"]).to_pydict().values()
    assert list(zip(*cells, strict=True)) == sorted(row for row in rows if row[0])


def test_only_a_run_that_spills_needs_the_temporary_folder(keyproof, write):
    write("t.csv", "k\n" + "".join(f"{row}\n" for row in range(SIZE)))
    assert keyproof.check("t.csv", "--unique=k", "--temp-dir=gone").status == 0
    run = keyproof.check("t.csv", "--unique=k", "--temp-dir=gone", "--memory-limit=1MB")
    assert (run.status, run.only["result"]) == (2, "error")
    assert "--temp-dir" in run.stderr


def test_listing_that_cannot_fit_is_refused(keyproof, write):
    write("t.csv", "k\n" + "1\n" * SIZE)
    run = keyproof("duplicates", "t.csv", "--key=k", "--memory-limit=8MB")
    assert run.status == 2
    assert "--failed-rows" in run.stderr


@pytest.mark.parametrize("size", ["512", "0MB", "-1GB", "1KB", "MB", "nanGB", "5XB", "1e30GB", ""])
def test_size_needs_a_number_and_a_unit(keyproof, size):
    assert "such as 512MB" in keyproof.check("t.csv", "--unique=k", f"--memory-limit={size}").stderr


def test_checks_that_take_turns_give_the_same_answers(keyproof, write, tmp_path):
    names = [f"c{column}" for column in range(30)]
    rows = [
        ["" if row == column else str(row % (70 + column)) for column in range(30)]
        for row in range(100)
    ]
    write("t.csv", "".join(",".join(row) + "\n" for row in [names, *rows]))
    checks = [f"--{rule}={name}" for name in names for rule in ["unique", "not-null"]]
    outcomes = set()
    for limit in ["4GB", "1MB"]:
        options = [f"--memory-limit={limit}", "--filter=c0 IS NOT NULL", "--failed-rows=out.csv"]
        run = keyproof.check("t.csv", *checks, *options)
        outcomes.add((run.stdout, (tmp_path / "out.csv").read_text()))
    assert len(outcomes) == 1
    assert [check["anomalous_records"] for check in run.checks[1::2]] == [0] + [1] * 29
