"""Check files and folders, and which data each check runs on."""

import json

import pytest

CLEAN = "id\n1\n2\n"
REPEATED = "id\n1\n1\n1\n"


def outline(run):
    return [(check["container"], check["result"]) for check in run.checks]


def bare(*containers):
    return json.dumps([{"rule": "unique", "container": c, "fields": ["id"]} for c in containers])


def test_paths_start_from_the_file_and_take_variables(keyproof, write):
    write("runs[2]/monday/a.csv", "id\n1\nNA\n")
    write("runs[2]/monday/b.csv", "id\n01\n")
    write(
        "runs[2]/c.yaml",
        """
        containers:
          orders:
            path: ${DAY}/*.csv
            null_values: [NA]
            types: {id: bigint}
        checks:
          - {rule: unique, container: orders, fields: [id]}
          - {rule: notNull, fields: [id]}
        """,
    )
    run = keyproof.check("-c", "runs[2]/c.yaml", env={"DAY": "monday"})
    assert outline(run) == [("orders", "failed")] * 2
    assert [check["anomalous_records"] for check in run.checks] == [2, 1]


@pytest.mark.parametrize("folder", ["runs[2]", "runs{2}", "runs?"])
@pytest.mark.parametrize(
    ("path", "verdict"),
    [("a.csv", "failed"), ("*.csv", "failed"), ("{a}.csv", "failed"), ("b.csv", "error")],
)
def test_the_folder_of_a_check_file_is_no_pattern(keyproof, write, folder, path, verdict):
    write(f"{folder}/a.csv", "id\n1\n1\n")
    write("runs2/a.csv", "id\n2\n")
    write("runs2/b.csv", "id\n3\n")
    checks = [{"rule": "unique", "fields": ["id"]}]
    write(f"{folder}/c.json", json.dumps({"containers": {"t": {"path": path}}, "checks": checks}))
    [check] = keyproof.check("-c", f"{folder}/c.json").checks
    assert (check["result"], check["records"]) == (verdict, 2 if verdict == "failed" else None)


def test_a_folder_is_read_with_its_subfolders_in_name_order(keyproof, write):
    write("t.csv", CLEAN)
    write("q/b/c.json", '{"rule": "unique", "fields": ["id"], "name": "c", "container": "t"}')
    document = "{rule: unique, fields: [id], container: t, name: %s}\n"
    write("q/a.yml", document % "a" + "---\n" + document % "b")
    write("q/tables.yaml", "containers: {t: {path: ../t.csv}}")
    write("q/notes.txt", "not a check")
    write("q/.hidden/x.yaml", "not a check")
    assert [check["name"] for check in keyproof.check("-c", "q").checks] == ["a", "b", "c"]


def test_drafts_are_left_out_and_warnings_keep_the_status(keyproof, write):
    write("t.csv", REPEATED)
    write(
        "c.yaml",
        "- {rule: unique, fields: [id], severity: warning}\n"
        "- {rule: unique, fields: [missing], status: Draft}\n",
    )
    run = keyproof.check("t.csv", "-c", "c.yaml")
    assert (run.status, run.report["passed"]) == (0, True)
    assert (run.only["result"], run.only["severity"]) == ("failed", "warning")


def test_only_picks_by_name_or_tag(keyproof, write):
    write("t.csv", CLEAN)
    checks = [{"name": "a", "tags": ["night"]}, {"name": "b"}, {"name": "c"}]
    write("c.json", json.dumps([{"rule": "unique", "fields": ["id"]} | c for c in checks]))
    run = keyproof.check("t.csv", "-c", "c.json", "--only", "c", "--only", "night")
    assert [check["name"] for check in run.checks] == ["a", "c"]
    assert keyproof.check("t.csv", "-c", "c.json", "--only", "c", "--only", "day").status == 2


def test_checks_that_name_one_container_run_on_all_the_data(keyproof, write):
    write("export.csv", REPEATED)
    write("c.json", bare("orders", "orders"))
    assert outline(keyproof.check("export.csv", "-c", "c.json")) == [("export", "failed")] * 2


@pytest.mark.parametrize("data", [["d"], ["d/*"], ["d/orders", "d/Customers.csv"]])
def test_checks_that_name_several_containers_each_find_their_own(keyproof, write, data):
    write("d/orders/1.csv", CLEAN)
    write("d/orders/2.csv", CLEAN)
    write("d/Customers.csv", CLEAN)
    write("d/customers_old.csv", CLEAN)
    write("c.json", bare("orders", "customers", "refunds"))
    run = keyproof.check(*data, "-c", "c.json")
    assert outline(run) == [("orders", "failed"), ("customers", "passed")]
    (error,) = run.report["errors"]
    assert "no data is called 'refunds'" in error


@pytest.mark.parametrize(
    ("text", "data", "cause"),
    [
        ("", ["t.csv"], "c.yaml holds no check"),
        ("{rule: unique, fields: [id], status: Draft}", ["t.csv"], "all are drafts"),
        ("check:\n- {rule: unique, fields: [id]}", ["t.csv"], "did you mean 'checks'?"),
        ("- {rule: unique, fields: [id]}\n- {rule: uniq, fields: [id]}", [], "c.yaml:2: unknown"),
        (bare("a", "b"), ["t.csv"], "no data is called 'a', nor"),
        (bare("t", "b"), ["t.csv", "gone.csv"], "no file matches gone.csv"),
        (bare("a"), [], "no data is called 'a';"),
        ("containers: {users: {path: t.csv}}\nchecks: " + bare("user"), [], "mean 'users'?"),
        ("containers: {a: {path: t.csv}}\nchecks: " + bare("a"), ["new.csv"], "would read new.csv"),
    ],
)
def test_nothing_passes_silently(keyproof, write, text, data, cause):
    write("t.csv", CLEAN)
    write("c.yaml", text)
    run = keyproof.check(*data, "-c", "c.yaml")
    assert (run.status, run.stdout) == (2, "")
    assert cause in run.stderr


def test_a_missing_file_and_an_empty_folder_are_errors(keyproof, write):
    write("q/t.csv", CLEAN)
    for path, cause in [("gone.yaml", "can't read gone.yaml"), ("q", "holds no check file")]:
        run = keyproof.check("q/t.csv", "--unique", "id", "-c", path)
        assert run.status == 2
        assert cause in run.stderr
