"""The libraries that would slow every start are loaded only by the runs that need them."""

import re

import pytest

IDS = [1, 1, 2]


def write_csv(write, write_parquet):
    return write("a.csv", "id\n" + "".join(f"{number}\n" for number in IDS))


def write_json(write, write_parquet):
    return write("a.jsonl", "".join(f'{{"id": {number}}}\n' for number in IDS))


def write_table(write, write_parquet):
    return write_parquet("a.parquet", {"id": IDS})


def heavy_libraries_of(keyproof, *arguments):
    run = keyproof.check(*arguments, "--unique=id", env={"LD_DEBUG": "files"})
    assert (run.status, run.only["anomalous_records"]) == (1, 2)
    loaded = set(re.findall(r"calling init: \S*/lib(\w+)\.so", run.stderr))
    assert "jansson" in loaded
    return loaded & {"duckdb", "pq", "curl", "microhttpd", "gnutls", "crypto"}


@pytest.mark.parametrize("write_input", [write_csv, write_json, write_table])
def test_a_filter_and_examples_load_nothing_heavy(keyproof, write, write_parquet, write_input):
    path = write_input(write, write_parquet)
    options = ["--filter=id < 2", "--examples=5", "--failed-rows=failed.parquet"]
    assert heavy_libraries_of(keyproof, path, *options) == set()


def test_a_subquery_loads_only_duckdb(keyproof, write):
    subquery = "--filter=id IN (SELECT min(id) FROM {{self}})"
    assert heavy_libraries_of(keyproof, write_csv(write, None), subquery) == {"duckdb"}
