"""Baselines against plain Python, and the text of every kind of key."""

import datetime as dt
import json
import random
import uuid
from collections import Counter
from decimal import Decimal

import naive
import pyarrow as pa
import pytest
from random_tables import FORMATS, WRITERS, Row, random_values

KEYS = [["wide"], ["text"], ["label"], ["small", "code"], ["label", "small"]]


def recorded(path):
    lines = [json.loads(line) for line in path.read_bytes().splitlines()]
    return {tuple(line["key"]): line["count"] for line in lines if "key" in line}


def groups_of(values, fields, options):
    rows = [Row("", number, None, row) for number, row in enumerate(values, 1)]
    groups = naive.group_rows(rows, fields, **options)[1]
    steps = options["normalize"]
    return {
        tuple(naive.as_text(naive.normalized(group[0].values[f], steps)) for f in fields): [
            row.number for row in group
        ]
        for group in groups
    }


@pytest.mark.parametrize("seed", range(6))
def test_verdicts_examples_and_files_match_plain_python(keyproof, tmp_path, seed):
    rng = random.Random(seed)
    fields = KEYS[seed % len(KEYS)]
    options = {
        "nulls": rng.choice(["value", "skip-any", "skip-all"]),
        "normalize": ["trim", "casefold", "nfc"] if "label" in fields else ["nfc"],
    }
    flags = ["--unique", ",".join(fields), "--nulls", options["nulls"]]
    flags += ["--normalize", ",".join(options["normalize"])]

    def run(values, *more):
        file_format = rng.choice(FORMATS)
        path = tmp_path / f"{rng.randrange(10**9)}.{file_format}"
        WRITERS[file_format](rng, path, values)
        return keyproof.check(path, *flags, "--threads", rng.randint(1, 3), *more)

    old = random_values(rng, rng.choice([40, 3000]))
    new = rng.sample(old, len(old) * 9 // 10) + rng.choices(old, k=rng.choice([0, 3, 60]))
    known, again = tmp_path / "known.jsonl", tmp_path / "again.jsonl"
    run(old, "--write-baseline", known)
    run(rng.sample(old, len(old)), "--write-baseline", again)
    before = {key: len(rows) for key, rows in groups_of(old, fields, options).items()}
    assert recorded(known) == before
    assert known.read_bytes() == again.read_bytes()

    result = run(new, "--baseline", known, "--write-baseline", known, "--failed-rows", "f.jsonl")
    now = groups_of(new, fields, options)
    fresh = {key: rows for key, rows in now.items() if len(rows) > before.get(key, 0)}
    assert result.status == bool(fresh)
    assert result.only["baseline"] == {
        "new_groups": len(fresh),
        "known_groups": len(now) - len(fresh),
        "fixed_groups": len(before.keys() - now.keys()),
        "new_records": sum(map(len, fresh.values())),
    }
    assert [
        (group["count"], group["known_count"], [row["row"] for row in group["rows"]])
        for group in result.only["groups"]
    ] == [(len(rows), before.get(key, 0), rows[:10]) for key, rows in fresh.items()][:10]
    failed = [json.loads(line)["_row"] for line in (tmp_path / "f.jsonl").read_bytes().splitlines()]
    assert Counter(failed) == Counter(row for rows in fresh.values() for row in rows)
    assert recorded(known) == {k: min(before[k], len(now[k])) for k in before.keys() & now.keys()}


ID = uuid.UUID("923e4567-e89b-12d3-a456-426614174000")
MOMENT = dt.datetime(2026, 1, 31, 6, 30, 0, 250000)
WIDE = "12345678901234567890123.4"
SPELLINGS = {
    "text": (pa.string(), [(v, v) for v in (None, "null", "NULL", "", "a\0b", 'é"\\\n')]),
    "binary": (pa.binary(), [(b"", "\\x"), (b"\xff\0", "\\xff00"), (None, None)]),
    "flag": (pa.bool_(), [(True, "true"), (False, "false")]),
    "byte": (pa.uint8(), [(255, "255")]),
    "short": (pa.int16(), [(-2, "-2")]),
    "unsigned": (pa.uint64(), [(2**64 - 1, str(2**64 - 1))]),
    "single": (pa.float32(), [(0.1, "0.1"), (-0.0, "0"), (float("nan"), "NaN")]),
    "double": (
        pa.float64(),
        [(0.1 + 0.2, "0.30000000000000004"), (0.3, "0.3"), (7.0, "7"), (1e300, "1.0E300")],
    ),
    "price": (pa.decimal128(4, 2), [(Decimal("-1.50"), "-1.5"), (Decimal(10), "10"), (0, "0")]),
    "wide": (pa.decimal128(38, 4), [(Decimal(WIDE), WIDE)]),
    "day": (pa.date32(), [(dt.date(1969, 12, 31), "1969-12-31")]),
    "time": (pa.time64("us"), [(dt.time(6, 5, 4, 30), "06:05:04.00003")]),
    "millis": (pa.timestamp("ms"), [(MOMENT, "2026-01-31 06:30:00.25")]),
    "zoned": (pa.timestamp("us", "UTC"), [(MOMENT, "2026-01-31 06:30:00.25")]),
    "nanos": (pa.timestamp("ns"), [(-1, "1969-12-31 23:59:59.999999999")]),
    "uuid": (pa.uuid(), [(ID.bytes, str(ID))]),
    "list": (pa.list_(pa.int32()), [([], []), ([None], [None]), ([-1, 2], ["-1", "2"])]),
    "texts": (pa.list_(pa.string()), [(v, v) for v in (["a, b"], ["a", "b"])]),
    "struct": (
        pa.struct({"b": pa.float32(), "a": pa.binary()}),
        [({"b": 0.5, "a": b"\1"}, {"a": "\\x01", "b": "0.5"}), ({}, {}), (None, None)],
    ),
    "map": (pa.map_(pa.string(), pa.int8()), [([("k", 1), ("j", 2)], [["j", "2"], ["k", "1"]])]),
}


def test_every_type_has_its_exact_text_and_reads_back(keyproof, write_parquet, tmp_path):
    count = 12
    write_parquet(
        "t.parquet",
        {
            name: pa.array([pairs[row % len(pairs)][0] for row in range(count)], kind)
            for name, (kind, pairs) in SPELLINGS.items()
        },
    )
    flags = ["t.parquet", *(f"--unique={name}" for name in SPELLINGS)]
    assert keyproof.check(*flags, "--write-baseline", "known.jsonl").report["errors"] == []
    lines = [json.loads(line) for line in (tmp_path / "known.jsonl").read_bytes().splitlines()]
    for name, (_, pairs) in SPELLINGS.items():
        keys = [x["key"][0] for x in lines if "key" in x and x["check"] == f"unique:{name}"]
        assert sorted(keys, key=repr) == sorted((text for _, text in pairs), key=repr)
    assert keyproof.check(*flags, "--baseline", "known.jsonl").status == 0


def test_groups_past_the_memory_limit_give_the_same_answer(keyproof, write, tmp_path):
    keys = [f"key-{number}\n" for number in range(40000)]
    write("old.csv", "id\n" + "".join(keys * 2))
    write("new.csv", "id\n" + "".join(keys[5:] * 2 + keys[-3:] + ["fresh\n"] * 2))
    flags = ("--unique", "id", "--memory-limit", "1MB")
    keyproof.check("old.csv", *flags, "--write-baseline", "known.jsonl")
    assert recorded(tmp_path / "known.jsonl") == {(key.strip(),): 2 for key in keys}
    result = keyproof.check("new.csv", *flags, "--baseline", "known.jsonl").only
    counts = {"new_groups": 4, "known_groups": 39992, "fixed_groups": 5, "new_records": 11}
    assert result["baseline"] == counts
