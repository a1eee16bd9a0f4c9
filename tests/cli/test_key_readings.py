"""Keys that are written in several ways, or that an option can't be applied to as they are."""

import json

import pytest


def records(*values):
    return "".join(f'{{"k": {value}}}\n' for value in values)


@pytest.mark.parametrize(
    "wrap", ["{}", '[null, "1e5\\"", {{"n": null, "b": true, "a": {} }}, 1.5]']
)
def test_json_integers_are_equal_however_they_are_written(keyproof, write, wrap):
    groups = [
        ["1e22", "1" + "0" * 22, "10.0E+21"],
        ["1e23", "1" + "0" * 23],
        ["9007199254740993.0", "9007199254740993", "90071992547409930e-1"],
        ["9007199254740992.00", "9007199254740992"],
        ["-1.2345678901234567891e19", "-12345678901234567891"],
        ["0.0025e30", "25" + "0" * 26],
        ["1e500", "1" + "0" * 500],
        ["-0e30", "0"],
        ["1e-7", "0.0000001"],
    ]
    alone = ["9007199254740994", "99999999999999991611392", "1" + "0" * 21 + "1", "-1e22", '"1e22"']
    write("t.jsonl", records(*(wrap.format(value) for value in sum(groups, alone))))
    result = keyproof.check("t.jsonl", "--unique=k").only
    assert result["duplicate_groups"] == len(groups)
    assert result["anomalous_records"] == sum(map(len, groups))


@pytest.mark.parametrize(
    ("values", "status"),
    [
        (["1.5e22"] * 2, 0),
        (["1.5e22", "15" + "0" * 21], 0),
        (['"1.5e22"'] * 2, 0),
        (["1.5e22"] * 3, 1),
        (["1.5e22", '"1.5e22"'] * 2, 1),
        (["1.6e22"] * 2, 1),
    ],
)
def test_a_baseline_with_an_exponent_fits(keyproof, write, values, status):
    check = {"check": "unique:k"}
    lines = [
        {"format": "keyproof-baseline", "version": 1},
        check | {"fields": ["k"]},
        check | {"key": ["1.5e22"], "count": 2},
        {"end": True},
    ]
    write("b.jsonl", "".join(json.dumps(line) + "\n" for line in lines))
    write("t.jsonl", records(*values))
    assert keyproof.check("t.jsonl", "--unique=k", "--baseline=b.jsonl").status == status


@pytest.mark.parametrize(
    ("cells", "status"),
    [
        (["a", "b"], 0),
        (["a;b", "b;c"], 0),
        (["a;b;a", "b"], 2),
        (['"[""a"", ""a""]"', "b"], 2),
        (["a;a", "a;a"], 1),
    ],
)
def test_elements_of_lists_in_text_are_not_passed_over(keyproof, write, cells, status):
    write("t.csv", "k\n" + "\n".join(cells))
    run = keyproof.check("t.csv", "--unique=k", "--elements")
    assert run.status == status
    assert ("an element repeats" in run.stdout) == (status == 2)


@pytest.mark.parametrize(("tags", "status"), [([1, 2], 0), ([1, 1], 2)])
def test_elements_of_an_array_beside_another_field(keyproof, write_parquet, tags, status):
    write_parquet("t.parquet", {"id": [1, 2], "tags": [tags, None]})
    assert keyproof.check("t.parquet", "--unique=id,tags", "--elements").status == status


@pytest.mark.parametrize(
    ("values", "status"),
    [
        ([b"a", b"b"], 0),
        ([b"\xff", b"\xfe"], 0),
        ([b"a", b"A"], 2),
        (["é".encode(), "É".encode()], 2),
        ([b"a", b"a"], 1),
    ],
)
def test_bytes_that_may_be_text_are_normalised_to_see(keyproof, write_parquet, values, status):
    write_parquet("t.parquet", {"k": values})
    flags = ["t.parquet", "--unique=k", "--normalize=casefold"]
    run = keyproof.check(*flags)
    assert run.status == status
    if status == 2:
        assert "--type 'k=string'" in run.only["message"]
        assert keyproof.check(*flags, "--type", "k=string").status == 1
