"""What JSON records may hold, and how their values are spelt. Stored state depends on both."""

import csv
import json
import math
import random
import struct
from decimal import Decimal

import pytest

# As written, and as examples show it.
SPELLINGS = [
    ("1.50", "1.5"),
    ("1e3", "1000.0"),
    ("1E+05", "100000.0"),
    ("-0", "0"),
    ("-0e5", "-0.0"),
    ("1e-400", "1e-400"),
    ("1E400", "1E400"),
    ("0e999999999999999999999", "0.0"),
    ("1e20", "100000000000000000000.0"),
    ("10e20", "1e21"),
    ("15e-7", "0.0000015"),
    ("0.00000015", "1.5e-7"),
    ("4.9e-324", "4.9e-324"),
    ("5.6843418860808015e-14", "5.6843418860808015e-14"),
    ("0.10000000000000001", "0.10000000000000001"),
    ("1.7976931348623159e308", "1.7976931348623159e308"),
    ("9007199254740993.0", "9007199254740993.0"),
    ("123456789012345678901234567890", "123456789012345678901234567890"),
    ("123456789012345678901234567890.0", "123456789012345678901234567890.0"),
    ("[-nAN]", "[-nAN]"),
    ("INF", "INF"),
    ("[-Infinity]", "[-Infinity]"),
    ('[ 1.0E0 ,\ttrue , {"a" : null , } , ]', '[1.0,true,{"a":null}]'),
    ('{"b": 1, "\\u0061": 2, "b": 3}', '{"b":1,"a":2,"b":3}'),
    (r'["\u0000\u001f\u007f\/\u000a\b\"\\\u00e9"]', '["\\u0000\\u001F\x7f/\\n\\b\\"\\\\é"]'),
    (r'["\ud83d\uDE00"]', '["😀"]'),
    (r'"a\u0000\/\ud83d\ude00"', "a\0/😀"),
]

MALFORMED = [
    *["+1", "01", "1.", ".5", "1e+", "-", "1x", "1 2", "True", "nul", "-true", "infinit", "'a'"],
    *[
        "[,]",
        "[1,,]",
        "[1 2]",
        "[1:2]",
        "[[1]",
        "[1]]",
        "{,}",
        '{"a"}',
        '{"a":}',
        "{a:1}",
        '{"a":1]}',
    ],
    *[r'"\ud800"', r'"\udc00"', r'"\ud800\u0041"', r'"\x"', r'"\u12"', '"a\tb"', '"\0"', "\f1", ""],
]


def records(values):
    return "".join(f'{{"id": 1, "v": {value}}}\n' for value in values)


def shown(keyproof, write, values):
    write("t.jsonl", records(values))
    assert keyproof.check("t.jsonl", "--unique=id", "--failed-rows=f.csv").status == 1
    text = (keyproof.folder / "f.csv").read_text()
    return [row["v"] for row in csv.DictReader(text.splitlines())]


def test_values_keep_their_spelling(keyproof, write):
    written, spelt = zip(*SPELLINGS, strict=True)
    assert shown(keyproof, write, written) == list(spelt)


def test_a_real_is_shown_whole_and_compared_as_its_double(keyproof, write):
    draw = random.Random(15)
    reals = [2.0**power for power in range(-1074, 1024)]
    reals += [draw.random() * 10 ** draw.randint(-13, 22) for _ in range(6000)]
    reals += [real for (real,) in struct.iter_unpack("d", draw.randbytes(40_000))]
    written = [f"{real:.{draw.randint(13, 19)}e}" for real in reals if math.isfinite(real)]
    exact = list(map(Decimal, written))
    assert list(map(Decimal, shown(keyproof, write, written))) == exact
    write("t.jsonl", records(written * 2))
    keyproof.check("t.jsonl", "--unique=v", "--write-baseline=b.txt")
    lines = (keyproof.folder / "b.txt").read_text().splitlines()[2:-1]
    assert {Decimal(json.loads(line)["key"][0]) for line in lines} == {
        number if number == int(number) else Decimal(repr(float(number))) for number in exact
    }


@pytest.mark.parametrize(
    ("values", "key"),
    [
        (["1", "1.0", '"1"', "0.1e1", "1.00000000000000000001"], "1"),
        (["-0", "-0.0", "1e-400"], "0"),
        (["0.1", "0.10000000000000001", '"0.1"'], "0.1"),
        (["9007199254740993", "9007199254740993.0", "90071992547409930e-1"], "9007199254740993"),
        (["1e22", "1" + "0" * 22], "1" + "0" * 22),
        (["1E401", "1" + "0" * 401], "1e401"),
    ],
)
def test_baselines_keep_their_keys(keyproof, write, values, key):
    write("t.jsonl", records(values))
    keyproof.check("t.jsonl", "--unique=v", "--write-baseline=b.txt")
    line = json.loads((keyproof.folder / "b.txt").read_text().splitlines()[2])
    assert (line["key"], line["count"]) == ([key], len(values))


def test_failed_rows_have_as_text_what_other_parsers_refuse(keyproof, write):
    write("t.jsonl", records(["[1.50,]", "null", "[NaN]", "1E400", r'{"\u0000":1}', r'"\u0000"']))
    keyproof.check("t.jsonl", "--unique=id", "--failed-rows=f.jsonl")
    lines = (keyproof.folder / "f.jsonl").read_text().splitlines()
    expected = [[1.5], None, "[NaN]", "1E400", r'{"\u0000":1}', "\0"]
    assert [json.loads(line)["v"] for line in lines] == expected


@pytest.mark.parametrize("value", MALFORMED)
def test_a_fault_in_any_member_is_an_error(keyproof, write, value):
    write("t.jsonl", records([1] * 1001 + [value]))
    run = keyproof("check", "t.jsonl", "--not-null=id")
    assert run.status == 2
    assert "t.jsonl, line 1002: the record is not valid JSON" in run.stderr


def test_the_first_fault_is_reported_by_any_number_of_threads(keyproof, write):
    write("t.jsonl", records([1] * 30_000 + ['"x"'] + ["?"] * 30_000))
    for threads in (1, 4):
        run = keyproof("check", "t.jsonl", "--unique=v", "--type=v=int", f"--threads={threads}")
        assert "t.jsonl, row 30001, field 'v': the value 'x'" in run.stderr


def test_values_may_be_nested_to_any_depth(keyproof, write):
    deep = '[{"a":' * 20_000 + "1" + "}]" * 20_000
    write("t.jsonl", records([deep] * 2))
    run = keyproof.check(
        "t.jsonl", "--unique=id", "--filter=v is not null", "--failed-rows=f.jsonl"
    )
    assert run.only["anomalous_records"] == 2
    assert json.loads((keyproof.folder / "f.jsonl").read_text().splitlines()[0])["v"] == deep
    assert "nested more than 200 deep" in keyproof("check", "t.jsonl", "--unique=v").stderr


def test_records_may_have_any_number_of_members(keyproof, write):
    rows = [{"id": 1} | {f"c{n}": n + row for n in range(row, 12_000, 2)} for row in range(5)]
    write("t.jsonl", "\n".join(map(json.dumps, rows)))
    run = keyproof.check("t.jsonl", "--unique=id", "--failed-rows=f.jsonl")
    assert (run.status, run.report["warnings"]) == (1, [])
    lines = (keyproof.folder / "f.jsonl").read_text().splitlines()
    assert [
        {
            name: value
            for name, value in json.loads(line).items()
            if name[0] != "_" and value is not None
        }
        for line in lines
    ] == rows


@pytest.mark.parametrize("width", [2, 20])
@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ('"c1": 1, "\\u00631": 2', "the member 'c1' occurs twice"),
        ('"C1": 1', "this record has 'C1' where others have 'c1'"),
    ],
)
def test_a_member_in_doubt_is_refused(keyproof, write, width, members, cause):
    names = [f"c{n}" for n in range(width)]
    write("t.jsonl", json.dumps(dict.fromkeys(names, 1)) + f"\n{{{members}}}")
    run = keyproof("check", "t.jsonl", "--unique", ",".join(names))
    assert f"row 2, field 'c1': {cause}" in run.stderr


def test_more_names_than_the_memory_holds_are_refused(keyproof, write):
    write("t.jsonl", json.dumps({f"c{n}": n for n in range(50_000)}))
    assert keyproof("check", "t.jsonl", "--unique=c0", "--memory-limit=100MB").status == 0
    run = keyproof("check", "t.jsonl", "--unique=c0", "--memory-limit=16MB")
    assert "so many different names needs more memory" in run.stderr
