"""`keyproof.discover`, against the command and plain Python."""

import json
import pickle
import random
from itertools import combinations

import pandas as pd
import pyarrow as pa
import pytest
from frames import KINDS, as_kind, assert_has_attributes
from keyproof import Error, check, discover

pytestmark = pytest.mark.usefixtures("in_own_folder")


def random_columns(rng, count=200):
    spreads = {"a": 3, "b": 40, "c": 300, "d": 2_000, "e": 10_000}
    columns = {name: rng.choices([None, *range(most)], k=count) for name, most in spreads.items()}
    return columns | {"code": [f"k{number}" for number in range(count)]}


def minimal_keys(columns, most):
    keys = []
    for size in range(1, most + 1):
        for fields in combinations(columns, size):
            rows = list(zip(*map(columns.get, fields), strict=True))
            if len(set(rows)) == len(rows) and not any(set(key) < set(fields) for key in keys):
                keys.append(fields)
    return sorted(keys)


@pytest.mark.parametrize("kind", KINDS)
def test_keys_are_those_of_the_command_and_of_trying_all(keyproof, write_parquet, kind):
    columns = random_columns(random.Random(kind))
    write_parquet("data.parquet", columns)
    found = discover(as_kind(kind, "data.parquet"), max_fields=2, coverage=0.9, time_limit=99.5)
    exact = [tuple(key.fields) for key in found.keys if key.anomalous_records == 0]
    assert sorted(exact) == minimal_keys(columns, 2)
    assert len(found.keys) > len(exact)

    flags = ("discover", "data.parquet", "--max-fields", "2", "--coverage", "0.9")
    expected = keyproof(*flags, "--format", "json").report
    assert json.loads(found.render("json")) == expected
    for name, value in expected.items():
        assert_has_attributes(getattr(found, name), value)
    assert f"{pickle.loads(pickle.dumps(found))}\n" == keyproof(*flags).stdout
    assert check(as_kind(kind, "data.parquet"), checks=found.checks).passed


def test_table_that_outgrows_the_sample_is_proved_on_all_rows():
    count = 600_000
    table = pa.table({"id": range(count), "almost": [*range(count - 1), 0]})
    assert [key.fields for key in discover(table, memory_limit="1MB").keys] == [["id"]]


def test_check_file_of_a_frame_names_no_data(tmp_path):
    frame = pd.DataFrame({"id": [1, 2, 3], "mixed": [1, "1", None]})
    found = discover(frame, name="users", write=tmp_path / "checks.yaml")
    assert (found.container, bool(found)) == ("users", True)
    assert "'mixed' is left out" in found.warnings[0]
    assert "Wrote 2 checks" in str(found)
    assert "containers" not in (tmp_path / "checks.yaml").read_text()
    assert check(frame, checks="checks.yaml").passed
    assert not check(pd.concat([frame, frame]), checks="checks.yaml").passed


def test_check_file_of_a_path_is_that_of_the_command(keyproof, write, tmp_path):
    write("a.csv", "id;note\n1;NA\n2;x\n")
    discover("a.csv", read={"delimiter": ";", "null_values": ["NA"]}, write="ours.yaml")
    keyproof("discover", "a.csv", "--delimiter", ";", "--null", "NA", "--write", "theirs.yaml")
    ours, theirs = (check(checks=tmp_path / name) for name in ("ours.yaml", "theirs.yaml"))
    assert ours.passed
    assert ours.checks == theirs.checks


@pytest.mark.parametrize(
    ("data", "keywords", "words"),
    [
        ("missing.csv", {}, "missing.csv"),
        (None, {}, "there is no data"),
        (pa.table({"id": [1]}), {"max_fields": 0}, "max_fields"),
        (pa.table({"id": [1]}), {"time_limit": -1}, "time_limit"),
    ],
)
def test_mistakes_are_refused(data, keywords, words):
    with pytest.raises(Error, match=words):
        discover(data, **keywords)
