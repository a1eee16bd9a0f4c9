"""Tables and views of SQLite files."""

import sqlite3
from contextlib import closing

import pytest
from projects import nodes


@pytest.fixture
def sql(tmp_path):
    def run(script, name="shop.sqlite"):
        with closing(sqlite3.connect(tmp_path / name)) as database:
            database.executescript(script)

    return run


@pytest.fixture
def check(keyproof):
    return lambda *flags, table="orders": keyproof.check("shop.sqlite", "--table", table, *flags)


@pytest.mark.parametrize(
    ("definition", "locators"),
    [
        ("(n INTEGER PRIMARY KEY, id)", [{"n": "10"}, {"n": "30"}]),
        ("(n, id, PRIMARY KEY (id, n)) WITHOUT ROWID", [{"id": "a", "n": n} for n in ["10", "30"]]),
        ("(n, id)", [{"rowid": "1"}, {"rowid": "3"}]),
        ("(rowid, id)", [{"_rowid_": "1"}, {"_rowid_": "3"}]),
    ],
)
def test_rows_go_by_their_key_whatever_the_indexes(check, sql, definition, locators):
    sql(f"""CREATE TABLE orders {definition}; CREATE INDEX by_id ON orders (id DESC);
        INSERT INTO orders VALUES (10, 'a'), (20, 'b'), (30, 'a'), (40, 'c')""")
    (group,) = check("--unique", "id").only["groups"]
    assert (group["key"], [row["locator"] for row in group["rows"]]) == (["a"], locators)


@pytest.mark.parametrize(
    ("kind", "values", "anomalous"),
    [
        ("TEXT COLLATE NOCASE", "'a' 'A' '' NULL", 0),
        ("", "1 1.0 '1' '01' 0.0 -0.0", 5),
        ("REAL", "0.1 0.10000000000000002 1e300 9e999", 0),
        ("INTEGER", "9007199254740992 9007199254740993 -9223372036854775808 'x' 'x'", 2),
        ("BLOB", "x'00' x'0000' x'' x'ff' x'ff'", 2),
        ("TEXT", "char(97,0,98) char(97,0,99)", 0),
    ],
)
def test_values_compare_exactly(check, sql, kind, values, anomalous):
    rows = "), (".join(values.split())
    sql(f"CREATE TABLE orders (id {kind}); INSERT INTO orders VALUES ({rows})")
    assert check("--unique", "id").only["anomalous_records"] == anomalous


@pytest.mark.parametrize(
    "condition",
    ["n > 1", "price < 2", "paid", "day >= DATE '2024-02-01'", "code = '07'", "data IS NULL"],
)
def test_filters_see_the_types_that_values_have(check, sql, condition):
    sql("""CREATE TABLE orders (n INT, price DECIMAL, paid BOOLEAN, day DATE, code TEXT, data BLOB);
        INSERT INTO orders VALUES (1, 2, 0, '2024-01-31', '7', x'00'),
                                  (2, 1.5, 1, '2024-02-01', '07', NULL)""")
    assert check("--unique", "n", "--filter", condition).only["records"] == 1


def test_view_with_odd_names_is_read_in_one_order(check, sql):
    sql("""CREATE VIEW "a ""b'; %s" AS WITH RECURSIVE r (n) AS (VALUES (1) UNION SELECT n + 1 FROM r
        WHERE n < 5000) SELECT n, 'k' || (n % 4999) AS "i""d" FROM r ORDER BY random()""")
    (group,) = check("--unique", 'i"d', table="A \"b'; %s").only["groups"]
    assert [row["values"] for row in group["rows"]] == [{"n": "1"}, {"n": "5000"}]


def test_uncommitted_rows_are_not_seen_and_the_file_is_not_changed(keyproof, check, sql, tmp_path):
    sql("PRAGMA journal_mode = WAL; CREATE TABLE orders (id); INSERT INTO orders VALUES (1)")
    with closing(sqlite3.connect(tmp_path / "shop.sqlite")) as writer:
        writer.execute("INSERT INTO orders VALUES (1)")
        assert check("--unique", "id").status == 0
        writer.commit()
        before = (tmp_path / "shop.sqlite").read_bytes()
        assert check("--unique", "id").status == 1
        assert check("--unique", "id", "--output", "shop.sqlite").status == 2
        assert (tmp_path / "shop.sqlite").read_bytes() == before


def test_other_names_and_check_files(keyproof, sql, write):
    sql("CREATE TABLE orders (id); INSERT INTO orders VALUES (1), (1)", name="file:data?")
    write("in/checks.yaml", "containers: {o: {url: 'sqlite:///../file:data?', table: orders}}\n"
          "checks: [{container: o, rule: unique, fields: [id]}]")  # fmt: skip
    flags = ["file:data?", "--table=orders", "--unique=id"]
    assert "--input-format sqlite" in keyproof("check", *flags).stderr
    assert keyproof("check", *flags, "--input-format=sqlite").status == 1
    assert keyproof("check", "-c", "in/checks.yaml").status == 1


def test_bad_input_is_explained(keyproof, check, sql, write, tmp_path):
    assert "No such file" in check("--unique=id").stderr
    assert not (tmp_path / "shop.sqlite").exists()
    sql("CREATE TABLE orders (id); INSERT INTO orders VALUES (CAST(x'ff' AS TEXT))")
    assert "not UTF-8 in the column 'id'" in check("--unique=id").stderr
    assert "did you mean 'orders'?" in check("--unique=id", table="order").stderr
    assert "it has orders" in keyproof.check("shop.sqlite", "--unique=id").stderr
    write("shop.sqlite", "id\n1\n" * 100)
    assert "not a database" in check("--unique=id").stderr


@pytest.mark.parametrize("rule", ['dqs:unique "serial"', "sh:uniqueValuesFor (v:tag v:serial)"])
def test_deploy_reads_the_real_indexes(project, sql, rule):
    sql("""CREATE TABLE pumps (externalId PRIMARY KEY, serial INT, tag);
        CREATE INDEX late ON pumps (externalId, serial, tag);
        INSERT INTO pumps VALUES ('p0', 7, 'a'), ('p1', 8, 'a'), ('p2', 7, 'a')""")
    project.rules(f"v:PumpKeys sh:targetClass v:Pump ; {rule} .")
    project.view(source={"url": "../shop.sqlite", "table": "pumps"})
    sql(project.refusal().partition("run: ")[2])
    project.deploy()
    project.run()
    assert nodes(project.records()) == ["p0", "p2"]


def test_server_keeps_a_file_to_its_roots(server, sql):
    for name in ["shop.sqlite", "data/shop"]:
        sql("CREATE TABLE orders (id); INSERT INTO orders VALUES (1), (1)", name)
    for body in [{"url": "sqlite:///../shop.sqlite"}, {"path": "../shop.sqlite"}]:
        answer = server.request("POST", "datastores", {"name": "shop", **body})
        assert "outside the data roots" in answer.fault[1]
    assert server.request("POST", "datastores", {"name": "shop"}).status == 422
    assert (
        server.post("datastores", {"name": "shop", "url": "sqlite:///shop"})["container_count"] == 1
    )
    server.add_check()
    assert (server.sync()["result"], server.scan()["status"]["checks_failed"]) == ("success", 1)
