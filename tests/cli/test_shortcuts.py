"""The ways by which the engine saves time change no answer. Each needs data of a certain shape."""

import json
from collections import Counter

import pyarrow as pa
import pytest

ROWS = 200_000
KEYS = {
    "sorted": lambda n: n * 3,
    "dense": lambda n: n * 7919 % ROWS,
    "dense with copies": lambda n: None if n % 5000 == 1 else n - (n % 1001 == 0) * 77,
    "far apart later": lambda n: n if n < 150_000 else n // 2 * 10**9,
    "frequent": lambda n: ["open", "a much longer status", None][n % 3] if n % 50 else str(n),
    "short": lambda n: str(n - (n % 997 == 0)),
    "mostly repeats": lambda n: f"a long key, number {n * 7919 % (ROWS // 3) if n % 9 else -n}",
    "long with copies": lambda n: f"a long key, number {n - (n % 97 == 0)}",
}


@pytest.mark.parametrize("shape", KEYS)
def test_groups_are_the_true_ones(keyproof, write_parquet, shape):
    keys = [KEYS[shape](n) for n in range(ROWS)]
    write_parquet("t.parquet", {"k": keys}, row_group_size=50_000)
    groups = [(key, count) for key, count in Counter(keys).most_common() if count > 1]
    for flags in ([], ["--temp-dir", "/dev/null"], ["--failed-rows", "failed.csv"]):
        result = keyproof.check("t.parquet", "--unique", "k", "--examples", "3", *flags).only
        assert (result["records"], result["duplicate_groups"]) == (ROWS, len(groups))
        assert result["anomalous_records"] == sum(count for _, count in groups)
        assert [[row["row"] - 1 for row in group["rows"]] for group in result["groups"]] == [
            [n for n, other in enumerate(keys) if other == key][:10] for key, _ in groups[:3]
        ]


def test_footers_of_many_files_stay_with_their_files(keyproof, write_parquet, write):
    for number in range(270):
        kind = pa.int8() if number % 7 == 0 else pa.int64()
        write_parquet(f"t/[{number}]*.parquet", {"k": pa.array(range(number % 3), kind)})
    result = keyproof.check("t", "--unique", "k").only
    assert (result["records"], [group["count"] for group in result["groups"]]) == (270, [180, 90])
    write("t/[99]*.parquet", "PAR1")
    assert "t/[99]*.parquet is not a whole" in keyproof.check("t", "--unique", "k").stderr


@pytest.mark.parametrize("size", [2, 3, 5, 7, 9, 15, 17, 33])
def test_accent_is_folded_wherever_it_stands(keyproof, write, size):
    words = ["a" * at + letter + "a" * (size - 2 - at) for at in range(size - 1) for letter in "éÉ"]
    write("t.csv", "\n".join(["k", *words]))
    result = keyproof.check("t.csv", "--unique=k", "--normalize=casefold").only
    assert result["anomalous_records"] == len(words)


def test_members_are_sorted_again_once_normalised(keyproof, write, write_parquet):
    objects = [{"a": " x ", "b": "y"}, {"a": "x", "b": " y "}]
    write("t.jsonl", "\n".join(json.dumps({"k": value}) for value in objects))
    maps = pa.array([list(value.items()) for value in objects], pa.map_(pa.string(), pa.string()))
    write_parquet("t.parquet", {"k": maps})
    for name in ("t.jsonl", "t.parquet"):
        assert keyproof.check(name, "--unique=k", "--normalize=trim").only["result"] == "failed"
