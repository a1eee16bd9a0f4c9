"""Conditions that take a column at a time must keep the rows that they keep a row at a time."""

import datetime
import json
import random
from decimal import Decimal

import pyarrow as pa
import pytest

ROWS = 2200
NUMBERS = ["0", "5", "-5", "5.5", "-0.25", "99.999", "1e1", "16777217", "9223372036854775807"]
NUMBERS += ["-9223372036854775808", "12345678901234567890.5", "0.0000000000000000001", "NULL"]
TIMES = ["'2024-02-29'", "DATE '1500-01-01'", "'9999-12-31'", "TIMESTAMP '2024-02-29 10:00:00.5'"]
TEXTS = ["'a'", "'ab'", "'ac'", "''", "'é'", "NULL"]
DAYS = [datetime.date(*day) for day in [(2024, 2, 29), (2024, 3, 1), (1500, 1, 1), (9999, 12, 31)]]
MOMENTS = [datetime.datetime(*day.timetuple()[:3], 10, 0, 0, 500_000) for day in DAYS]
ODD_CELLS = ["-0", "-.25", "5.", "+5", " 5", "5e0", "005.50", "-5.0000000001", "16777217.0"]
ODD_CELLS += ["99.999", "99.9991", "999999999999999999", "-9223372036854775808"]


def typed_columns(chance):
    def column(values, kind):
        return pa.array(chance.choices([*values, None], k=ROWS), kind)

    amounts = [Decimal(text) for text in ["0", "5", "-5", "5.5", "-0.25", "99.99", "100"]]
    return {
        "n1": column([0, 5, -5, 6, 10, 16777217, 2**31 - 1], pa.int32()),
        "n2": column([0, 5, -5, 10, 2**63 - 1, -(2**63), 10**17], pa.int64()),
        "n3": column(amounts, pa.decimal128(6, 2)),
        "n4": column([*amounts, Decimal(2**63 - 1), Decimal(-(10**25))], pa.decimal128(30, 2)),
        "n5": column([0, -0.0, 5, -5, 5.5, 16777216, float("nan"), -float("inf")], pa.float32()),
        "n6": column([0, -0.0, 5, -0.25, 99.999, -float("nan"), float("inf")], pa.float64()),
        "t1": column(DAYS, pa.date32()),
        "t2": column(MOMENTS, pa.timestamp("us")),
        "t3": column(MOMENTS[:2], pa.timestamp("ns")),
        "s1": column(["a", "ab", "ac", "", "é", "b"], pa.string()),
        "b1": column([True, False], pa.bool_()),
    }


def cell_columns(chance):
    def numeral():
        digits = "".join(chance.choices("0059", k=chance.randint(1, 10)))
        point = chance.randrange(len(digits))
        return chance.choice(["", "-"]) + chance.choice(
            [digits, f"{digits[:point]}.{digits[point:]}"]
        )

    spellings = {
        "n1": ["0", "5", "-5", "10", "16777217", "123456789012"],
        "n2": ODD_CELLS,
        "n3": [numeral() for _ in range(300)],
        "t1": [*map(str, DAYS), *map(str, MOMENTS), "2024-2-29", "2024-02-29T10:00:00.500000001"],
        "s1": ["a", "ab", "ac", "é", "b"],
    }
    return {name: chance.choices([*cells, ""], k=ROWS) for name, cells in spellings.items()}


def condition(chance, names, depth):
    if depth > 0 and chance.random() < 0.5:
        left, right = (condition(chance, names, depth - 1) for _ in range(2))
        return chance.choice([f"({left} AND {right})", f"({left} OR {right})", f"NOT ({left})"])
    name = chance.choice(names)
    if name == "b1":
        return name
    literals = {"n": NUMBERS, "t": TIMES, "s": TEXTS}[name[0]]
    first, second = chance.choices(literals, k=2)
    other = chance.choice([own for own in names if own[0] == name[0]])
    sign = chance.choice(["=", "!=", "<", "<=", ">", ">="])
    listed = ", ".join(chance.choices(chance.sample(literals, 3), k=chance.choice([2, 50])))
    forms = [f"{name} {sign} {first}", f"{first} {sign} {name}", f"{name} {sign} {other}"]
    forms += [f"{name} BETWEEN {first} AND {second}", f"{name} IN ({listed})"]
    forms += [f"{name} IS {chance.choice(['', 'NOT '])}NULL", f"length(string({name})) > 1"]
    return chance.choice(forms)


def outcomes(keyproof, write, path, filters):
    checks = [{"rule": "notNull", "fields": ["half"], "filter": text} for text in filters]
    run = keyproof.check(path, "-c", write("checks.json", json.dumps(checks)), "--examples", 0)
    return [(check.get("records"), check.get("anomalous_records")) for check in run.checks]


@pytest.mark.parametrize("form", ["csv", "plain", "dictionary"])
def test_a_column_at_a_time_keeps_the_same_rows(keyproof, write, write_parquet, form):
    chance = random.Random(form)
    columns = (cell_columns if form == "csv" else typed_columns)(chance)
    filters = [condition(chance, list(columns), 2) for _ in range(400)]
    columns |= {"half": chance.choices(["x", None], k=ROWS), "one": ["1"] * ROWS}
    if form == "csv":
        rows = [columns, *zip(*columns.values(), strict=True)]
        path = write("t.csv", "".join(",".join(c or "" for c in row) + "\n" for row in rows))
    else:
        path = write_parquet("t.parquet", pa.table(columns), use_dictionary=form == "dictionary")
    found = outcomes(keyproof, write, path, filters)
    # A call that names two columns takes a row at a time.
    by_row = [f"if(one = '1', {text}, NULL)" for text in filters]
    expected = outcomes(keyproof, write, path, by_row)
    assert dict(zip(filters, found, strict=True)) == dict(zip(filters, expected, strict=True))
    assert len(set(found)) > 100


@pytest.mark.parametrize(
    "cell", ["-", ".", "-.", "1.2.3", "1-2", "--1", "1:", "/1", "1é", "1234567.8.9"]
)
def test_a_cell_that_only_resembles_a_number_is_refused(keyproof, write, cell):
    write("t.csv", f"k,n\n1,1\n2,{cell}\n")
    assert "line 3: " in keyproof.check("t.csv", "--unique=k", "--filter=n < 5").only["message"]


@pytest.mark.parametrize(
    ("text", "row"),
    [
        ("int(word) > 0", 2),
        ("n = 2 OR int(word) > 0", 3),
        ("NOT (n > 3 AND int(word) > 0)", 4),  # NULL goes on
        ("n > 3 AND int(word) > 0", 5),
    ],
)
def test_an_entry_of_a_dictionary_fails_at_the_first_row_that_reaches_it(
    keyproof, write_parquet, text, row
):
    path = write_parquet("t.parquet", {"n": [1, 2, 3, None, 5], "word": list("1xyxy")})
    message = keyproof.check(path, "--unique=n", f"--filter={text}").only["message"]
    assert f"row {row}: " in message
