"""CSV has no types: in a filter, a column takes one from its use, or else from all its cells."""

import json
import re

import pytest

ORDERS = """\
id,price,qty,zip,ordered,shipped,status,paid,nothing
1,999.50,9,0150,2024-01-05,2024-1-10,active,true,
2,1200.25,10,150,2024-10-01,2024-09-30T23:00:00-05:00,active,FALSE,
3,5000,100,0151,2024-11-30,2024-11-30,closed,,
4,,-1,,2024-12-01,,active,true,
5,0.10,2,A150,2024-06-01,2024-06-01 00:00:01,,false,
"""


@pytest.fixture
def kept(keyproof, write, tmp_path):
    """kept(filter, csv): the ids of the rows that it keeps, or else the error's message."""

    def run(text, content=ORDERS, *options):
        write("t.csv", content)
        arguments = ["--not-null", "nothing", f"--filter={text}", "--failed-rows", "kept.jsonl"]
        result = keyproof.check("t.csv", *arguments, *options).only
        if result["result"] == "error":
            return result["message"]
        lines = (tmp_path / "kept.jsonl").read_text().splitlines()
        return [int(json.loads(line)["id"]) for line in lines]

    return run


def table(**columns):
    rows = enumerate(zip(*columns.values(), strict=True), 1)
    lines = [f"{number},{','.join(row)}," for number, row in rows]
    return "\n".join([f"id,{','.join(columns)},nothing", *lines, ""])


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("price > 1000", [2, 3]),
        ("1000 < price", [2, 3]),
        ("price = 999.5", [1]),
        ("price = 0.1D", [5]),
        ("price IN (5000, 0.1)", [3, 5]),
        ("price BETWEEN 999.5 AND 1200", [1]),
        ("qty < 10", [1, 4, 5]),
        ("price * 3 = 0.3", [5]),
        ("price * qty > 10000", [2, 3]),
        ("qty % 2 = 0", [2, 3, 5]),
        ("round(price) = 1000", [1]),
        ("-qty > 0", [4]),
        ("coalesce(price, 0) < 0.5", [4, 5]),
        ("coalesce(price, '0') < 0.5", [4, 5]),
        ("price > qty", [1, 2, 3]),
        ("greatest(qty, id) = qty", [1, 2, 3]),
        ("(qty, status) IN ((9.0, 'active'), (100, 'x'))", [1]),
        ("exists(array(qty, id), x -> x > 50)", [3]),
        ("zip = '0150'", [1]),
        ("zip LIKE '0%'", [1, 3]),
        ("qty > '10'", [1, 3, 5]),
        ("length(price) = 4", [3, 5]),
        ("status <> 'closed' AND zip <> 'A150' AND zip = 150", [1, 2]),
        ("try_cast(zip AS INT) = 150", [1, 2]),
        ("ordered >= '2024-06-01'", [2, 3, 4, 5]),
        ("shipped < '2024-02-01'", [1]),
        ("shipped > '2024-06-01'", [2, 3, 5]),
        ("shipped = '2024-01-10'", [1]),
        ("shipped = DATE '2024-11-30'", [3]),
        ("shipped > ordered", [1, 2, 5]),
        ("shipped = ordered", [3]),
        ("month(shipped) = 10", [2]),
        ("unix_timestamp(shipped) - unix_timestamp(ordered) = 1", [5]),
        ("to_char(shipped, 'MM') = '10'", [2]),
        ("datediff(shipped, ordered) = 5", [1]),
        ("ordered + 1 = '2024-12-01'", [3]),
        ("ordered + INTERVAL 1 MONTH > '2024-12-15'", [3, 4]),
        ("paid", [1, 4]),
        ("NOT paid", [2, 5]),
        ("paid = true AND qty > 0", [1]),
        ("price IS NULL", [4]),
        ("nothing + INTERVAL 1 DAY > ordered OR nothing * 2 > 1 OR id = 1", [1]),
        ("nothing - ordered > INTERVAL 1 DAY OR id = 1", [1]),
    ],
)
def test_a_column_takes_its_type_from_its_use(kept, text, ids):
    assert kept(text) == ids


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("v = 9007199254740993", [1]),
        ("v > 9007199254740992", [1, 3, 6]),
        ("v > 1 AND v < 2", [4]),
        ("v = 1", []),
        ("v < 0 AND v > -1", [5]),
        ("v < -99999999999999999999999999999999999", [7]),
        ("v = 0", [8]),
    ],
)
def test_numbers_of_any_length_compare_exactly(kept, text, ids):
    values = ["9007199254740993", "9007199254740992", "1" + "0" * 60, "1." + "0" * 60 + "1"]
    assert kept(text, table(v=[*values, "-1e-400", "NaN", "-Infinity", "-0.0"])) == ids


@pytest.mark.parametrize(
    ("text", "cell", "remedy"),
    [
        ("v > 1", "N/A", "--null"),
        ("v + 1 > 1", "N/A", "--null"),
        ("v > 1D", "12F", "not a number"),
        ("v > id", "N/A", "--null"),
        ("v = id", "N/A", "--null"),
        ("v > 1", '"1,5"', "decimal comma"),
        ("v * 2 > 1", '"1.200,50"', "decimal comma"),
        ("CAST(v AS INT) > 1", "1.5", "doesn't fit"),
    ],
)
def test_a_cell_that_is_no_number_is_named(kept, text, cell, remedy):
    message = kept(text, table(v=["1", "2", cell, "4"]))
    assert "t.csv, line 4: the column 'v'" in message
    assert cell.strip('"') in message
    assert remedy in message


@pytest.mark.parametrize("cell", ["31/01/2024", "01/31/24", "1.2.2024", "5 Jan 2024", "2024/01/31"])
@pytest.mark.parametrize(
    "text", ["v > '2024-01-01'", "v = '2024-01-31'", "year(v) = 2024", "v < w", "v + 1 > w"]
)
def test_dates_that_are_not_iso_point_to_to_date(kept, text, cell):
    message = kept(text, table(v=[cell], w=[cell]))
    assert "'v'" in message
    assert "to_date" in message


@pytest.mark.parametrize(
    ("cell", "remedy"),
    [("1,200.5", 0), ("1200,5", 1), ("1.200,5", 1), ("1 200,5", 1)],
)
def test_the_remedies_for_commas_work(kept, cell, remedy):
    content = table(column=[f'"{cell}"'])
    written = re.findall(r"double\(.+?\)\)", kept("column > 1", content))[remedy]
    assert kept(f"{written} = 1200.5", content) == [1]


def test_to_date_reads_day_first_dates(kept):
    content = table(v=["31/01/2024", "01/06/2024"])
    assert kept("to_date(v, 'dd/MM/yyyy') > '2024-02-01'", content) == [2]
    assert "to_date" in kept("v > '01/02/2024'", content)


@pytest.mark.parametrize("cell", ["202401", "2024", "12:30", "2024-01-05 or so"])
def test_what_only_spark_would_take_for_a_date_is_named(kept, cell):
    assert f"'{cell}', which is not a date" in kept("v > '2024-01-01'", table(v=[cell]))


def test_other_text_is_just_not_equal_to_a_date(kept):
    assert kept("v <> '2024-01-05'", table(v=["2024-01-05", "pending"])) == [2]


def test_all_cells_decide_between_two_columns(kept):
    rows = 30_000
    assert kept("a > b", table(a=["1"] * rows + ["1.000001"], b=["1"] * (rows + 1))) == [rows + 1]


def test_an_exponent_leaves_comparisons_exact(kept):
    content = table(a=["9007199254740993", "1e3"], b=["9007199254740992", "1000"])
    assert (kept("a > b", content), kept("a = b", content)) == ([1], [2])


def test_columns_of_words_compare_as_text(kept):
    content = table(a=["pear", "fig", "10", "kiwi", "lime"], b=["nut", "yam", "9", "kiwi", "date"])
    assert kept("a > b", content) == [1, 5]
    assert kept("a = b", content) == [4]


def test_placeholders_do_not_turn_numbers_into_text(kept):
    content = table(a=["10", "n/a", "n/a", "n/a"], b=["9", "n/a", "n/a", "n/a"])
    assert "line 3" in kept("a > b", content)
    assert kept("a > b", content, "--null", "n/a") == [1]


@pytest.mark.parametrize("name", ["unit-price", "unit.id"])
def test_a_name_that_needs_backticks_is_shown_with_them(kept, name):
    assert f"`{name}`" in kept(f"{name} > 1", table(**{name: ["2"]}))


def test_the_line_counts_quoted_line_breaks(kept):
    assert "line 4:" in kept("v > 1", table(v=["1", "x"], note=['"two\nlines"', ""]))


def test_a_filtered_column_is_still_text_as_a_key(keyproof, write):
    write("t.csv", "k\n1\n01\n1.0\n0\n0\n")
    result = keyproof.check("t.csv", "--unique", "k", "--filter", "k > 0").only
    assert (result["result"], result["records"]) == ("passed", 3)
