"""Filters together with the rules, and with each other."""

import json
import random
from collections import Counter

import pyarrow as pa
import pytest

ROWS = 40_000


def check_file(write, *checks):
    return write("checks.json", json.dumps(checks))


def unique(text):
    return {"rule": "unique", "fields": ["k"], "filter": text}


@pytest.fixture(params=["csv", "jsonl", "parquet"])
def table(request, write, write_parquet):
    """A file, and its rows as (k, n, word)."""
    chance = random.Random(request.param)
    rows = [
        (f"key{chance.randrange(ROWS * 2)}", number % 1000, chance.choice(["a", "ab", "b", None]))
        for number in range(ROWS)
    ]
    named = [dict(zip(["k", "n", "word"], row, strict=True)) for row in rows]
    if request.param == "parquet":
        return write_parquet("t.parquet", pa.Table.from_pylist(named), row_group_size=9000), rows
    if request.param == "jsonl":
        return write("t.jsonl", "\n".join(map(json.dumps, named))), rows
    lines = "".join(f"{k},{n},{word or ''}\n" for k, n, word in rows)
    return write("t.csv", "k,n,word\n" + lines), rows


FILTERS = {
    "n < 300": lambda n, word: n < 300,
    "n >= 999": lambda n, word: n >= 999,
    "word = 'a' AND n <> 5": lambda n, word: word == "a" and n != 5,
    "word <> 'a'": lambda n, word: word not in ("a", None),
    "word > 'a'": lambda n, word: word in ("ab", "b"),
    "word IS NULL OR n % 7 = 0": lambda n, word: word is None or n % 7 == 0,
    "word IS NOT NULL": lambda n, word: word is not None,
    "n IN (SELECT max(n) FROM {{self}})": lambda n, word: n == 999,
    "true": lambda n, word: True,
    "false": lambda n, word: False,
}


@pytest.mark.parametrize("threads", [1, 3])
def test_each_check_counts_only_the_rows_of_its_own_filter(keyproof, write, table, threads):
    path, rows = table
    checks, expected = [], []
    for text, keeps in FILTERS.items():
        kept = [row for row in rows if keeps(*row[1:])]
        sizes = Counter(row[0] for row in kept)
        count = {"comparison": "eq", "value": len(sizes)}
        checks += [
            unique(text),
            {"rule": "notNull", "fields": ["word"], "filter": text},
            {"rule": "distinctCount", "fields": ["k"], "filter": text, "properties": count},
        ]
        expected += [
            (len(kept), sum(size for size in sizes.values() if size > 1)),
            (len(kept), sum(row[2] is None for row in kept)),
            (len(kept), len(sizes)),
        ]
    run = keyproof.check(path, "-c", check_file(write, *checks), "--threads", threads)
    assert [
        (result["records"], result.get("distinct_count", result["anomalous_records"]))
        for result in run.checks
    ] == expected


@pytest.mark.parametrize("threads", [1, 3])
def test_a_failing_filter_names_its_first_row_and_spares_other_checks(
    keyproof, write, table, threads
):
    path, _ = table
    checks = check_file(write, unique("10 / (n - 700) < 99 AND 10 / (n - 3) < 99"), unique("n = 1"))
    run = keyproof.check(path, "-c", checks, "--threads", threads)
    broken, sound = run.checks
    place = {".csv": "line 5:", ".jsonl": "line 4:", ".parquet": "row 4:"}[path.suffix]
    assert (run.status, broken["result"], sound["records"]) == (2, "error", ROWS // 1000)
    assert place in broken["message"]


def test_checks_with_different_filters_read_standard_input_together(keyproof, write):
    checks = check_file(write, unique("n = 1"), unique("n > n0"))
    run = keyproof.check("-", "-c", checks, stdin="k,n,n0\na,1,0\na,1,5\nb,10,9\n")
    assert [(check["records"], check["result"]) for check in run.checks] == [
        (2, "failed"),
        (2, "passed"),
    ]


def test_duplicates_takes_a_filter(keyproof, write):
    write("t.csv", "k,n\na,1\na,2\nb,2\nb,3\n")
    run = keyproof("duplicates", "t.csv", "--key", "k", "--filter", "n > 1", "--format", "json")
    assert [group["key"] for group in run.only["groups"]] == [["b"]]


def test_the_clock_holds_still_for_a_run(keyproof, write, table):
    text = "now() = current_timestamp AND current_date = to_date(now()) AND year(now()) > 2024"
    run = keyproof.check(table[0], "-c", check_file(write, unique(text)))
    assert run.only["records"] == ROWS


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("nme = 'a'", "did you mean 'name'"),
        ("CHARINDEX('-', name) = 2", "instr"),
        ("EDITDISTANCE(name, 'a') < 3", "levenshtein"),
        ("lenght(name) = 1", "did you mean 'length'"),
        ("xpath(name, 'a') IS NULL", "'xpath' is not supported"),
        ("rand() < 0.5", "pmod(hash"),
        ("instr(name) = 1", "too few arguments"),
        ("n + 1", "true or false"),
        ("n = true", "bigint and boolean"),
        ("n > 'many'", "'many'"),
        ("n < 0 AND 1 / 0 = 1", "zero"),
        ("name.first = 'a'", "backticks"),
        ("(" * 60 + "flag" + " BETWEEN flag AND flag)" * 60, "too much work"),
    ],
)
def test_mistakes_get_a_caret_and_a_remedy(keyproof, write_parquet, text, said):
    write_parquet("t.parquet", {"name": ["a"], "n": [1], "flag": [True]})
    run = keyproof.check("t.parquet", "--unique", "n", "--filter", text)
    assert run.status == 2
    assert said in run.only["message"]
    assert "^" in run.only["message"]
