"""A table that is reloaded as it is checked must not look empty, however the check reaches it."""

import json
import subprocess

import pytest
from postgres_server import PASSWORD, relay
from servers import until

pytestmark = pytest.mark.integration

TABLE = "CREATE TABLE t (id int, note text); INSERT INTO t VALUES (7);"
LOAD = "INSERT INTO t VALUES (1), (1), (2)"
RELOAD = f"TRUNCATE t; {LOAD}"
VIEW = f"{TABLE} CREATE VIEW orders AS SELECT * FROM t;"
PARTS = """CREATE TABLE orders (id int) PARTITION BY RANGE (id);
    CREATE TABLE t PARTITION OF orders DEFAULT; INSERT INTO t VALUES (7);"""
FUNCTION = f"""{TABLE} CREATE FUNCTION ids() RETURNS SETOF int STABLE LANGUAGE plpgsql
    AS 'BEGIN RETURN QUERY SELECT id FROM t; END';"""
CALLS = f"{FUNCTION} CREATE VIEW orders AS SELECT ids() AS id;"
SPARE = "CREATE TABLE spare (LIKE t);"
FILL_SPARE = "INSERT INTO spare VALUES (1), (1), (2);"

RELOADS = {
    "view": (VIEW, RELOAD),
    "nested views": (
        f"{TABLE} CREATE VIEW v AS TABLE t; CREATE VIEW orders AS SELECT id FROM v",
        RELOAD,
    ),
    "table": (f"{TABLE} ALTER TABLE t RENAME TO orders", RELOAD.replace(" t", " orders")),
    "partition": (PARTS, RELOAD),
    "swapped partition": (
        PARTS + SPARE,
        f"""{FILL_SPARE} ALTER TABLE orders DETACH PARTITION t;
        ALTER TABLE orders ATTACH PARTITION spare DEFAULT""",
    ),
    "heir": ("CREATE TABLE orders (id int); CREATE TABLE t () INHERITS (orders)", RELOAD),
    "rewrite": (
        """CREATE TABLE orders (id int, n int); INSERT INTO orders VALUES (1), (1), (2)""",
        "ALTER TABLE orders ALTER n TYPE int8",
    ),
    "redefined view": (
        VIEW + SPARE,
        f"{FILL_SPARE} CREATE OR REPLACE VIEW orders AS SELECT * FROM spare",
    ),
    "materialized view": (
        f"{TABLE} CREATE MATERIALIZED VIEW m AS TABLE t; CREATE VIEW orders AS TABLE m",
        f"{RELOAD}; REFRESH MATERIALIZED VIEW m",
    ),
    "function": (CALLS, RELOAD),
    "new table": (
        CALLS,
        f"DROP TABLE t; CREATE TABLE t (id int); GRANT ALL ON t TO PUBLIC; {LOAD}",
    ),
    "renamed table": (
        f"{CALLS} {SPARE} GRANT SELECT ON spare TO PUBLIC",
        f"{FILL_SPARE} ALTER TABLE t RENAME TO old; ALTER TABLE spare RENAME TO t",
    ),
}


@pytest.fixture
def reader(postgres):
    """reader(): the URL of a role that may read only the column id."""

    def make():
        role = f"{postgres.name}_reader"
        postgres(f"CREATE ROLE {role} LOGIN PASSWORD 'x'; GRANT SELECT (id) ON orders TO {role}")
        if postgres("SELECT 1 FROM pg_proc WHERE proname = 'ids'"):
            postgres(f"GRANT SELECT ON t TO {role}")
        return postgres.url_for(role, "x")

    return make


@pytest.fixture
def check_during(keyproof, postgres):
    """The result of a check that starts before `change` is committed, and waits for it."""

    def run(change, url, *flags):
        command = [keyproof.binary, "check", url, "--table=orders", "--unique=id", "--format=json"]
        with postgres.psql() as loader:
            loader.stdin.write(f"BEGIN; {change}; SELECT 1;\n".encode())
            loader.stdin.flush()
            assert loader.stdout.readline()
            with subprocess.Popen([*command, *flags], stdout=subprocess.PIPE) as waiting:
                until(lambda: postgres("SELECT 1 FROM pg_locks WHERE NOT granted"))
                loader.communicate(b"COMMIT;")
                return json.loads(waiting.communicate()[0])["checks"][0]

    return run


@pytest.mark.parametrize(
    ("name", "has_column_grant"),
    [*((name, True) for name in RELOADS), ("nested views", False), ("function", False)],
)
def test_reload_is_waited_for(postgres, reader, check_during, name, has_column_grant):
    tables, change = RELOADS[name]
    postgres(tables)
    found = check_during(change, reader() if has_column_grant else postgres.url)
    assert (found["result"], found["records"], found["anomalous_records"]) == ("failed", 3, 2)


def test_reload_behind_a_foreign_table_is_waited_for(postgres, check_during):
    postgres(f"""{TABLE} CREATE EXTENSION postgres_fdw;
        CREATE SERVER same FOREIGN DATA WRAPPER postgres_fdw
            OPTIONS (host '127.0.0.1', port '{postgres.port}', dbname '{postgres.name}');
        CREATE USER MAPPING FOR owner SERVER same OPTIONS (user 'owner', password '{PASSWORD}');
        CREATE FOREIGN TABLE orders (id int) SERVER same OPTIONS (table_name 't')""")
    assert check_during(RELOAD, postgres.url)["anomalous_records"] == 2


@pytest.mark.parametrize("flags", [(), ("--normalize=nfc", "--type=id=string")])
def test_reload_of_a_table_that_only_later_rows_read_is_an_error(postgres, check_during, flags):
    postgres(f"{FUNCTION} CREATE VIEW orders AS SELECT 0 AS id UNION ALL SELECT ids()")
    found = check_during(RELOAD, postgres.url, *flags)
    assert (found["result"], "truncated" in found["message"]) == ("error", True)


def test_locks_last_from_one_query_to_the_next(keyproof, postgres, reader):
    postgres(VIEW + LOAD)
    held = []

    def look(request):
        if b"GROUP BY" in request:
            held.append(postgres("SELECT mode FROM pg_locks WHERE relation = 't'::regclass"))

    url = reader()
    with relay(postgres, on_request=look) as way:
        url = url.replace(f":{postgres.port}/", f":{way.port}/")
        assert keyproof.check(url, "--table=orders", "--unique=id").status == 1
    assert held == ["AccessShareLock"] * 2


def test_harmless_changes_and_faults_are_no_error(keyproof, postgres):
    postgres(f"""{FUNCTION} CREATE VIEW orders AS SELECT id, 1 / 0 AS fault FROM ids() AS id;
        BEGIN; TRUNCATE t; ROLLBACK""")

    def change(request):
        if b"GROUP BY" in request:
            postgres("CREATE INDEX ON t (id); ANALYZE t; INSERT INTO t VALUES (7)")

    with relay(postgres, on_request=change) as way:
        run = keyproof.check(postgres.url_for(port=way.port), "--table=orders", "--unique=id")
    assert (run.status, run.only["records"]) == (0, 1)


@pytest.mark.parametrize("tables", [VIEW, CALLS], ids=["view", "function"])
def test_rows_that_a_policy_hides_behind_a_view_are_an_error(keyproof, postgres, reader, tables):
    postgres(tables + LOAD)
    url, role = reader(), f"{postgres.name}_reader"
    postgres(f"""ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (id > 1);
        GRANT SELECT ON t TO {role}; ALTER VIEW orders OWNER TO {role}""")
    run = keyproof.check(url, "--table=orders", "--unique=id")
    assert (run.status, "row-level security" in run.stderr) == (2, True)


def test_columns_that_the_role_may_not_read_are_not_said_to_agree(keyproof, postgres, reader):
    postgres(VIEW + LOAD)
    (group,) = keyproof.check(reader(), "--table=orders", "--unique=id").only["groups"]
    assert (group["differing_fields"], group["uncompared_fields"]) == ([], ["note"])
