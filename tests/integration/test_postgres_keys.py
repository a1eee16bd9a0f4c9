"""Computed keys, periods, history and Exists In on PostgreSQL give the answers that files do."""

import subprocess
import uuid
from datetime import datetime

import pyarrow as pa
import pyarrow.csv
import pytest
from postgres_server import relay
from random_keys import (
    EVERY_GROUP,
    check_file,
    essence,
    exists_in,
    failed_groups,
    keys,
    random_table,
    unique,
)
from servers import until

pytestmark = pytest.mark.integration

DAYS, NUMBERS = ["opened", "closed"], ["low", "high"]
ON_ONE_TABLE = [
    unique("lower(email)"),
    unique("small % 3", "upper(left(email, 2))", nulls="skip-any", filter="active"),
    unique("small || '-' || name", "to_date(closed) > DATE '2024-01-20'"),
    unique("* except (n, id, email, price, ratio, opened, closed, low, high)"),
    {"rule": "notNull", "fields": ["coalesce(email, name)", "year(opened)"]},
    unique("small", period=DAYS),
    unique("name", "active", period=NUMBERS, nulls="skip-all", normalize=["trim"]),
]
ON_SEVERAL = [
    unique("id", against="old"),
    unique("id", against=["old", "older"], nulls="skip-any", filter="active"),
    unique("lower(email)", against=["older", "old"]),
    unique("name", "small", against="old"),
    unique("name", "small", against="old", normalize=["trim"], nulls="skip-all"),
    unique("price", against="old"),
    unique("ratio", "active", against="old"),
    unique("opened", "closed", against="old"),
    unique("small", period=DAYS, against=["old", "older"]),
    unique("name", period=NUMBERS, against="old", filter="small > 0"),
    exists_in("old", "id"),
    exists_in("old", "email", where="active", filter="small < 9", nulls="value"),
    exists_in("old", "name", "low", normalize=["trim"], nulls="skip-all"),
    exists_in("old", "upper(email)"),
    exists_in("old", "id", to=["small"]),
    exists_in("old", "id", to=["price"]),
    exists_in("old", "price", to=["id"]),
    exists_in("old", "small", to=["ratio"]),
    exists_in("old", "closed", to=["opened"]),
    exists_in("old", "opened", to=["closed"], where="small > 5"),
    exists_in("batch", "small", to=["id"]),
]
# PostgreSQL has no exact match for these. Some share a table with checks that send it their keys.
STREAMED = [
    unique("lower(name)", "small"),
    unique("name", "small", against="old", normalize=["casefold"]),
    exists_in("old", "id", where="soundex(email) = 'A620'"),
    exists_in("old", "id", to=["ratio"], where="ratio BETWEEN 1 AND 99"),
]


def streamed(run):
    return {int(note.split()[0]) for note in run.report["warnings"] if "were streamed" in note}


@pytest.fixture
def run_checks(keyproof, write, tmp_path):
    def run(containers, checks, *flags):
        write("checks.json", check_file(containers, checks))
        done = keyproof.check("-c", "checks.json", "--failed-rows=failed.jsonl", *flags)
        return done, failed_groups(tmp_path / "failed.jsonl")

    return run


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("batch", ["there", "elsewhere", "parquet", "csv"])
def test_answers_are_those_of_files(run_checks, postgres, write_parquet, tmp_path, batch, seed):
    names = ["batch", "old", "older"]
    tables = {name: random_table(f"{name}{seed}", 80, 100 * n) for n, name in enumerate(names)}
    files = {name: {"path": write_parquet(f"{name}.parquet", tables[name]).name} for name in names}
    places = {name: {"url": postgres.url, "table": name} for name in names}
    for name, table in tables.items():
        postgres.load(name, table)
    checks = ON_SEVERAL + STREAMED[1:]
    expected_streams = set(range(len(ON_SEVERAL), len(checks)))
    if batch == "there":
        checks = checks + STREAMED[:1] + ON_ONE_TABLE
        expected_streams.add(len(ON_SEVERAL) + len(STREAMED) - 1)
    elif batch == "elsewhere":
        other = postgres.another()
        other.load("batch", tables["batch"])
        places["batch"]["url"] = other.url
        expected_streams = set(range(len(checks))) - {len(ON_SEVERAL) - 1}
    else:
        pyarrow.csv.write_csv(tables["batch"], tmp_path / "batch.csv")
        places["batch"] = files["batch"] = {"path": f"batch.{batch}"}
        expected_streams -= {len(checks) - 1} if batch == "csv" else set()  # it reads as floats

    expected, expected_rows = run_checks(files, checks, *EVERY_GROUP)
    found, found_rows = run_checks(places, checks, *EVERY_GROUP)

    assert list(map(essence, found.checks)) == list(map(essence, expected.checks))
    assert sum(check["result"] == "failed" for check in found.checks) > len(checks) - 4
    assert keys(found.checks[2]) == keys(expected.checks[2])
    assert (found_rows, found.report["errors"] == []) == (expected_rows, batch != "csv")
    assert streamed(found) == expected_streams


def rows_scanned(postgres):
    """Of the table `old`, without an index. A session reports them as it ends."""
    sessions = f"SELECT count(*) FROM pg_stat_activity WHERE datname = '{postgres.name}'"
    until(lambda: postgres(sessions) == "1")
    return int(postgres("SELECT seq_tup_read FROM pg_stat_user_tables WHERE relname = 'old'"))


@pytest.mark.parametrize("place", ["file", "database"])
@pytest.mark.parametrize("key", ["id", "code", "token"])
def test_history_stays_there_and_its_index_serves(keyproof, postgres, write, place, key):
    """The role may only read. Of 100,000 rows, one comes over."""
    postgres("""CREATE TABLE old AS SELECT n AS id, 'c' || n AS code, md5(n::text)::uuid AS token
            FROM generate_series(1, 100000) AS n;
        CREATE INDEX ON old (id); CREATE INDEX ON old (code); CREATE INDEX ON old (token);
        CREATE TABLE batch AS SELECT * FROM old WHERE id = 7
            UNION ALL SELECT -n, 'd' || n, md5('x' || n)::uuid FROM generate_series(1, 9) AS n;
        ANALYZE""")
    postgres(f"""CREATE ROLE {postgres.name} LOGIN PASSWORD 'p';
        GRANT SELECT ON old, batch TO {postgres.name};
        REVOKE TEMP ON DATABASE {postgres.name} FROM PUBLIC""")
    write("batch.csv", postgres("COPY batch TO STDOUT (FORMAT csv, HEADER)") + "\n")
    before = rows_scanned(postgres)
    with relay(postgres, connections=2 if place == "file" else 3) as watched:
        url = postgres.url_for(postgres.name, "p", watched.port)
        batch = {"path": "batch.csv"} if place == "file" else {"url": url, "table": "batch"}
        containers = {"batch": batch, "old": {"url": url, "table": "old"}}
        checks = [unique(key, against="old"), exists_in("old", key)]
        run = keyproof.check("-c", write("checks.json", check_file(containers, checks)))
    assert [check["anomalous_records"] for check in run.checks] == [1, 9]
    assert run.checks[0]["groups"][0]["rows"][0]["locator"] == {"ctid": "(0,7)"}
    assert run.report["warnings"] == []
    assert watched.received < 40_000
    assert rows_scanned(postgres) - before < 100


def test_many_keys_go_in_chunks_and_one_may_have_many_rows(keyproof, postgres, write):
    """Every key is twice in the batch, and must still be sent only once."""
    postgres("""CREATE TABLE old AS SELECT repeat('k', 60) || greatest(n, 0) AS id
        FROM generate_series(-200000, 50000, 2) AS n""")
    write("batch.csv", "id\n" + "".join(f"{'k' * 60}{n}\n" for n in range(40_000)) * 2)
    flags = ["--against", postgres.url, "--against-table=old", "--memory-limit=64MB"]
    run = keyproof.check("batch.csv", "--unique=id", *flags)
    assert (run.only["against"], run.report["warnings"]) == ({"clashing_records": 40_000}, [])
    assert [group["against_count"] for group in run.only["groups"]] == [100_001] + [1] * 9


def test_keys_that_postgresql_cannot_hold_match_nothing(keyproof, postgres, write_parquet):
    token = uuid.UUID(int=10)
    postgres(f"""CREATE TABLE old (code text, token uuid, at timestamp, day date);
        INSERT INTO old VALUES ('a', '{token}', '2024-01-01', DATE '1970-01-01' + 6000000)""")
    second = int((datetime(2024, 1, 1) - datetime(1970, 1, 1)).total_seconds()) * 10**9
    columns = {
        "code": ["a", "a\0"],
        "token": [str(token).upper(), str(uuid.UUID(int=11))],
        "bytes": pa.array([token.bytes, bytes(16)], pa.uuid()),
        "at": pa.array([second, second + 1], pa.timestamp("ns")),
        "day": pa.array([6_000_000, 0], pa.date32()),
    }
    checks = [exists_in("old", n, to=[n.replace("bytes", "token")]) for n in columns]
    containers = {
        "batch": {"path": write_parquet("batch.parquet", columns).name},
        "old": {"url": postgres.url, "table": "old"},
    }
    (keyproof.folder / "checks.json").write_text(check_file(containers, checks))
    run = keyproof.check("-c", "checks.json")
    assert [[g["rows"][0]["row"] for g in check["groups"]] for check in run.checks] == [[2]] * 5
    assert streamed(run) == {4}


@pytest.mark.parametrize("batch", ["a.csv", "a.parquet", "new"])
@pytest.mark.parametrize("key", ["token", "bytes"])
def test_uuids_and_bytes_meet_their_text(keyproof, postgres, write, write_parquet, batch, key):
    token = str(uuid.UUID(int=10)).upper()
    postgres(f"""CREATE TABLE old AS SELECT '{token}'::uuid AS token, 'ab'::bytea AS bytes;
        CREATE TABLE new AS SELECT '{token}'::text AS token, 'ab'::bytea AS bytes""")
    write("a.csv", f"token,bytes\n{token},\\x6162\n")
    write_parquet("a.parquet", {"token": [token], "bytes": [b"ab"]})
    data = [postgres.url, "--table=new"] if batch == "new" else [batch]
    run = keyproof.check(*data, "--unique", key, "--against", postgres.url, "--against-table=old")
    assert run.only["against"] == {"clashing_records": 1}


@pytest.mark.parametrize(
    ("end", "words"),
    [("0", "old n=2: the period ends before it starts"), ("'NaN'", "of 'high' is no date")],
)
@pytest.mark.parametrize("batch", ["file", "database"])
def test_a_wrong_period_in_history_is_an_error(keyproof, postgres, write, batch, end, words):
    postgres(f"""CREATE TABLE old (n int PRIMARY KEY, low float8, high float8);
        INSERT INTO old VALUES (1, 1, 2), (2, 1, {end});
        CREATE TABLE batch AS SELECT 3 AS n, low, high FROM old WHERE n = 1""")
    write("batch.csv", "n,low,high\n3,1,2\n")
    data = ["batch.csv"] if batch == "file" else [postgres.url, "--table=batch"]
    history = ["--against", postgres.url, "--against-table=old"]
    run = keyproof.check(*data, "--unique=n", "--period=low,high", *history)
    assert (run.status, words in run.only["message"]) == (2, True), run.only


def test_history_that_is_reloaded_after_the_snapshot_is_not_taken_for_empty(keyproof, postgres):
    postgres("CREATE TABLE batch AS SELECT 1 AS id; CREATE TABLE old AS SELECT 2 AS id")
    command = ["check", postgres.url, "--table=batch", "--unique=id", "--against-table=old"]
    with postgres.psql() as loader:
        loader.stdin.write(b"BEGIN; TRUNCATE old; INSERT INTO old VALUES (1); SELECT 1;\n")
        loader.stdin.flush()
        loader.stdout.readline()
        with subprocess.Popen([keyproof.binary, *command], stdout=subprocess.PIPE) as run:
            waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted"
            until(lambda: postgres(waiting) == "1")
            loader.communicate(b"COMMIT;")
            assert b"contain duplicate values" in run.communicate()[0]
    assert run.returncode == 1
