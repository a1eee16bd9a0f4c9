"""Mistakes, limits and variables. What expressions mean is in tests/spark/cases."""

import json

import pytest


@pytest.fixture
def outcome(keyproof, write, write_parquet):
    """outcome(filter): how many of the 100 rows it keeps, or else the error's message."""
    write_parquet("t.parquet", {"n": range(100), "word": ["it's", "b"] * 50})

    def run(text, *options):
        write("c.json", json.dumps([{"rule": "unique", "fields": ["n"], "filter": text}]))
        done = keyproof.check("t.parquet", "-c", "c.json", *options)
        return done.only["message"] if done.status == 2 else done.only["records"]

    return run


@pytest.mark.parametrize(
    ("text", "at", "remedy"),
    [
        ("WHERE n > 1", "WHERE", "leave out WHERE"),
        ("n > 1, word = 'b'", ",", "AND or OR"),
        ("n > 1 AND word = 'b", "'", "quote"),
        ("n IN (SELECT n FROM orders)", "orders", "{{_qualytics_self}}"),
        ("t.n > 1", "t.n", "no prefix"),
        ("EXISTS (SELECT 1 FROM {{self}} o WHERE o.n > t.n)", "t.n", "rename"),
        ("n = (SELECT mode(n) FROM {{self}})", "mode", "GROUP BY"),
        ("n = (SELECT mode() WITHIN GROUP (ORDER BY n) FROM {{self}})", "WITHIN", "percentile"),
        ("n > {{ least }}", "{{", "--var"),
        ("n > 1; DROP TABLE t", ";", "one"),
        ("year(DATE '2024-02-30') = n", "DATE", "yyyy-MM-dd"),
        ("date_format(now(), 'YYYY') = word", "'YYYY'", "yyyy"),
    ],
)
def test_the_caret_is_under_the_mistake(outcome, text, at, remedy):
    *said, shown, caret = outcome(text).splitlines()
    assert remedy in " ".join(said)
    assert caret.index("^") == shown.index(at)


@pytest.mark.parametrize(("opening", "closing"), [("(", ")"), ("NOT NOT ", ""), ("boolean(", ")")])
def test_nesting_is_limited(outcome, opening, closing):
    assert outcome(opening * 90 + "n < 5" + closing * 90) == 5
    assert "200" in outcome(opening * 20_000 + "n < 5" + closing * 20_000)


def test_length_is_limited(outcome):
    assert outcome("n < 5".ljust(2**20)) == 5
    assert "1 MB" in outcome("n < 5".ljust(2**20 + 1))


def test_long_lists_are_not_deep(outcome):
    assert outcome(f"n IN ({', '.join(str(2 * n) for n in range(50_000))})") == 50
    assert outcome(" OR ".join(f"n = {3 * n}" for n in range(5_000))) == 34


@pytest.mark.parametrize(
    ("text", "variable", "kept"),
    [
        ("n < {{ x }}", "x=7", 7),
        ("n - {{x}} < 7", "x=-2", 5),
        ("word = {{ x }}", "x=it's", 50),
        ("word = {{ x }}", "x=b' OR 'a' = 'a", 0),
        ("word = '{{ x }}'", "x=it's", 50),
        ("word = '{{ x }}'", "x=\\' OR true --", 0),
    ],
)
def test_a_variable_is_one_literal(outcome, text, variable, kept):
    assert outcome(text, "--var", variable) == kept


def test_endless_backtracking_is_an_error(outcome):
    assert "regular expression" in outcome("repeat('a', 40 + n) || '!' RLIKE '^(a|aa)+$'")
