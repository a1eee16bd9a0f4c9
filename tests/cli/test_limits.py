"""Long values, many names and slow filters: the right answer, or a refusal at a stated limit."""

import json
import random
import re

import pytest

TIGHT = ("--memory-limit", "16MB")
LONG = 100_000
SHAPES = "@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix e: <http://e.org/> .\n"
NODES = "@prefix e: <http://e.org/> . e:a a e:C; e:s 1 . e:b a e:C; e:s 1 . e:c e:s 1 ."


def column(values):
    return "v\n" + "".join(f"{value}\n" for value in values)


def test_checks_that_take_turns_keep_their_own_findings(keyproof, write):
    write("t.csv", column(["long-value-a", "long-value-b"] * 2 + ["long-value-a"]))
    filters = ["v like '%a'", "v rlike 'b$'", "v = 'none'"]
    checks = [
        {"name": f"c{n}", "rule": "unique", "fields": ["v"], "filter": filters[n % 3]}
        for n in range(450)
    ]
    checks[1]["filter"] = checks[40]["filter"] = "v = (select max(v) from {{self}})"
    write("c.json", json.dumps(checks))
    run = keyproof.check("t.csv", "-c", "c.json", *TIGHT, "--failed-rows", "f.csv")
    assert [check["anomalous_records"] for check in run.checks] == [3, 2, 0] * 150
    lines = (keyproof.folder / "f.csv").read_text().splitlines()[1:]
    names = [f"c{n}" for n in range(450) for _ in range([3, 2, 0][n % 3])]
    assert [line.split(",")[0] for line in lines] == names


def test_more_checks_than_the_memory_holds_are_refused(keyproof, write):
    write("t.csv", column([1]))
    checks = [{"name": f"c{n}", "rule": "notNull", "fields": ["v"]} for n in range(4100)]
    write("c.json", json.dumps(checks))
    assert "16 KB for each" in keyproof("check", "t.csv", "-c", "c.json", *TIGHT).stderr


def test_long_values_are_counted_exactly(keyproof, write):
    write("t.csv", column("x" * LONG + str(n % 120) for n in range(150)))
    wish = {"comparison": "gte", "value": 2}
    write("c.json", json.dumps({"rule": "distinctCount", "fields": ["v"], "properties": wish}))
    tight = keyproof.check("t.csv", "-c", "c.json", *TIGHT).only
    assert (tight["distinct_count"], tight["records"]) == (120, 150)
    assert tight == keyproof.check("t.csv", "-c", "c.json").only


def test_long_keys_of_a_dictionary_are_normalised(keyproof, write_parquet):
    values = ["x" * 20_000 + tail for tail in ("a", "A", "b")] * 100 + [None, "c"]
    write_parquet("t.parquet", {"v": values})
    run = keyproof.check("t.parquet", "--unique=v", "--normalize=casefold", *TIGHT, "--examples=0")
    assert (run.only["anomalous_records"], run.only["duplicate_groups"]) == (300, 2)


def test_failed_rows_of_a_megabyte_are_sorted(keyproof, write):
    rows = "".join(f"{n * 7 % 10},{'x' * 1_000_000}\n" for n in range(30))
    write("t.csv", "id,v\n" + rows)
    run = keyproof.check("t.csv", "--unique=id", *TIGHT, "--examples=0", "--failed-rows=f.csv")
    assert run.status == 1
    lines = (keyproof.folder / "f.csv").read_text().splitlines()[1:]
    assert [int(line.split(",")[4]) for line in lines] == [n // 3 for n in range(30)]


@pytest.mark.parametrize(
    "value",
    [
        "repeat(v, 20000000)",
        "repeat('a', 20000000)",
        "lpad(v, 20000000, 'x')",
        "sequence(int(v), 1000000)",
        "replace(repeat(v, 5000), '1', space(5000))",
        "string(array_repeat(repeat(v, 5000), 5000))",
        "transform(sequence(1, 50), n -> repeat(v, 500000))",
        "split(repeat(v, 1000000), '')",
    ],
)
def test_computed_values_keep_to_the_memory_limit(keyproof, write, value):
    write("t.csv", column([1, 1]))
    flags = ["t.csv", "--unique=v", "--filter", f"{value} IS NOT NULL"]
    assert "more than 16 MB" in keyproof.check(*flags, *TIGHT).only["message"]
    assert keyproof.check(*flags, "--memory-limit=2GB").only["anomalous_records"] == 2


def test_shared_items_count_in_full(keyproof, write):
    write("t.csv", column([1]))
    value = "array_repeat(array_repeat(array_repeat(v, 9999), 9999), 9999)"
    run = keyproof.check("t.csv", "--unique=v", "--filter", f"hash({value}) = 0")
    assert "more than 256 MB" in run.only["message"]


def test_a_pattern_that_would_not_end_is_refused(keyproof, write):
    write("t.csv", column(["a" * 400_000]))
    run = keyproof.check("t.csv", "--unique=v", "--filter", "v rlike 'a*a*[bc]'")
    assert run.status == 2
    assert "line 2: the filter has taken 5 seconds on one row" in run.only["message"]


def test_patterns_find_the_same_in_long_texts(keyproof, write):
    """Those are matched with callouts, which must change no answer."""
    rng = random.Random(1)
    text = "".join(rng.choices("aab c1", k=3000))
    write("t.csv", column([f"<{text}>"] * 2))
    patterns = [
        r"a+b",
        r"(a+) (b*)c",
        r"(?:a|b|ab)+c",
        r"(ab?)+?1",
        r"(a+)b\1",
        r"\w+\s+\w+1",
        r"^<.*c1",
        r"a{1,20}b{1,3} ?c?1?",
        r"(?<=b)a*(?=c+)c",
        r"(a*b){2}|c+",
        r"(?:[ab]{2}){1,200}c",
    ]
    for pattern in patterns:
        count = len(list(re.finditer(pattern, f"<{text}>")))
        run = keyproof.check(
            "t.csv", "--unique=v", f"--filter=regexp_count(v, r'{pattern}') = {count}"
        )
        assert (count > 0, run.only["records"]) == (True, 2), pattern


@pytest.mark.parametrize("pattern", ["(?>b+?)a", "(?>b+?c?)a", "(?=a)b*a"])
def test_a_pattern_is_tried_at_every_place(keyproof, write, pattern):
    write("t.csv", column(["bba"] * 2))
    assert keyproof.check("t.csv", "--unique=v", f"--filter=v rlike '{pattern}'").status == 1


def test_a_leading_loop_passes_over_a_long_run_once(keyproof, write):
    write("t.csv", column(["a" * 400_000]))
    patterns = ["a*[bc]", "(a+)[bc]", ".*?[bc]", "[a-z]a+[bc]"]
    condition = " OR ".join(f"v rlike '{pattern}'" for pattern in patterns)
    run = keyproof.check("t.csv", "--unique=v", "--filter", condition)
    assert (run.status, run.only["records"]) == (0, 0)


def test_a_prefix_has_its_latest_meaning(keyproof, write):
    write(
        "t.ttl",
        "@base <http://e.org/> . @prefix : <a/> . :x <s> :v .\n"
        "@prefix : <b/> . :x <s> :v . <y> <s> <http://e.org/b/v> .",
    )
    result = keyproof.check("t.ttl", "--unique=s").only
    assert (result["records"], result["anomalous_records"]) == (3, 2)


@pytest.mark.parametrize("directive", ["@prefix e:", "@base"])
def test_a_very_long_prefix_is_refused(keyproof, write, directive):
    write("t.ttl", f"{directive} <http://e.org/{'x' * 5000}> .")
    assert (
        "t.ttl:1: a prefix or a base may take 4 KB"
        in keyproof("check", "t.ttl", "--unique=s").stdout
    )


def test_targets_come_down_a_long_chain_of_shapes(keyproof, write):
    write("t.ttl", NODES)
    chain = SHAPES + "e:s0 sh:targetClass e:C .\n"
    chain += "".join(f"e:s{n} sh:node e:s{n + 1} .\n" for n in range(2000))
    write("s.ttl", chain + "e:s2000 sh:uniqueValuesFor e:s; sh:node e:s0 .")
    assert keyproof.check("t.ttl", "-c", "s.ttl").only["anomalous_records"] == 2
    write("s.ttl", chain + "".join(f"e:s{n} sh:uniqueValuesFor e:s .\n" for n in range(2000)))
    assert "more than a million" in keyproof("check", "t.ttl", "-c", "s.ttl").stderr


def test_failed_rows_number_the_names_that_repeat(keyproof, write):
    write("t.csv", "id,a,A,a_1,a,_row\n" + "1,2,3,4,5,6\n" * 2)
    keyproof.check("t.csv", "--unique=id", "--failed-rows=f.csv")
    header = (keyproof.folder / "f.csv").read_text().splitlines()[0]
    assert header == "_check,_group,_file,_row,id,a,A_1,a_1_1,a_2,_row_1"


def test_very_wide_failed_rows_are_written_and_read(keyproof, write):
    write("t.csv", ",".join(f"c{n}" for n in range(10_001)) + "\n" + ("1," * 10_000 + "1\n") * 2)
    assert keyproof.check("t.csv", "--unique=c1", "--failed-rows=f.csv").status == 1
    run = keyproof.check("t.csv", "--unique=c1", "--failed-rows=f.parquet")
    assert (run.status, run.report["errors"]) == (1, [])
    again = keyproof.check("f.parquet", "--unique=c10000")
    assert again.only["groups"][0]["differing_fields"] == ["_row"]
    assert again.report["warnings"] == []
