"""On seeded random arrays, whole or by element, the command agrees with Python's sets."""

import json
import random
from collections import Counter

import pytest

ELEMENTS = {
    "integers": [None, 2**53, 2**53 + 1, *range(-20, 20)],
    "texts": [None, "", "a", "A", "a,b", "b", "NULL", *(f"a shared start {n}" for n in range(30))],
}

pytestmark = [
    pytest.mark.parametrize("file_format", ["parquet", "jsonl"]),
    pytest.mark.parametrize("kind", ELEMENTS),
    pytest.mark.parametrize("count", [50, 5000]),
]


@pytest.fixture
def arrays(request, write, write_parquet, file_format, kind, count):
    """Written to the column `items` of arrays.FORMAT."""
    rng = random.Random(request.node.name)
    lengths = rng.choices([0, 1, 1, 2, 2, 3, 6, 9, 40], k=count)
    draws = [rng.choice([rng.choices, rng.sample])(ELEMENTS[kind], k=min(n, 37)) for n in lengths]
    arrays = [None if rng.random() < 0.05 else draw for draw in draws]
    if file_format == "parquet":
        write_parquet("arrays.parquet", {"items": arrays}, row_group_size=count // 3)
    else:
        write("arrays.jsonl", "".join(json.dumps({"items": array}) + "\n" for array in arrays))
    return arrays


def test_rows_whose_array_repeats_an_element(keyproof, tmp_path, arrays, file_format):
    options = ("--unique", "items", "--elements", "--failed-rows", "failed.jsonl")
    found = keyproof.check(f"arrays.{file_format}", *options).only
    failed = map(json.loads, (tmp_path / "failed.jsonl").read_text().splitlines())
    expected = [n for n, array in enumerate(arrays, 1) if array and len(set(array)) < len(array)]
    assert (found["records"], found["anomalous_records"]) == (len(arrays), len(expected))
    assert sorted(row["_row"] for row in failed) == expected


def test_whole_arrays_as_keys(keyproof, arrays, file_format):
    sizes = Counter(None if array is None else tuple(array) for array in arrays).values()
    groups = sorted((size for size in sizes if size > 1), reverse=True)
    found = keyproof.check(f"arrays.{file_format}", "--unique", "items").only
    assert (found["anomalous_records"], found["duplicate_groups"]) == (sum(groups), len(groups))
    assert [group["count"] for group in found["groups"]] == groups[:10]
