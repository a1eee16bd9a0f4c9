"""The API against Qualytics' own client."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.integration

CHECKS = [
    {"rule_type": "unique", "container": "orders", "fields": ["id"], "tags": ["daily"]},
    {"rule_type": "notNull", "container": "orders", "fields": ["note"], "coverage": 0.9},
    {
        "rule_type": "distinctCount",
        "container": "orders",
        "fields": ["status"],
        "properties": {"comparison": "lte", "value": 2},
        "filter": "id > 0",
    },
]


@pytest.fixture
def qualytics(shop, tmp_path, write):
    """Runs the client as an author, who has created CHECKS."""
    settings = {
        "HOME": str(tmp_path),
        "QUALYTICS_URL": shop.url,
        "QUALYTICS_TOKEN": shop.new_token("author"),
        "COLUMNS": "1000",
        "NO_COLOR": "1",
        "no_proxy": "*",
    }

    def run(command):
        done = subprocess.run(
            [Path(sys.executable).with_name("qualytics"), *command.split()],
            env=os.environ | settings,
            cwd=tmp_path,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    write("new.json", json.dumps(CHECKS))
    assert "Created 3, failed 0" in run("checks create --datastore-id 1 --file new.json")
    return run


def shown(output):
    """The JSON that follows the client's own lines."""
    start = min(output.index(mark) for mark in "[{" if mark in output)
    return json.loads(output[start:])


def test_checks_are_listed_changed_and_deleted(qualytics, shop, write):
    listed = shown(qualytics("checks list --datastore-id 1 --containers orders --format json"))
    assert [check["rule_type"] for check in listed] == [check["rule_type"] for check in CHECKS]
    write("change.json", '{"coverage": 0.25}')
    qualytics("checks update --id 1 --file change.json")
    check = shown(qualytics("checks get --id 1 --format json"))
    assert (check["coverage"], check["global_tags"]) == (0.25, [{"name": "daily"}])
    qualytics("checks delete --id 1")
    qualytics("checks delete --ids 2,3 --no-archive")
    assert "Found 1 " in qualytics("checks list --datastore-id 1 --status Archived")
    assert "Activated 1, failed 0" in qualytics("checks activate --id 1")
    assert [check["id"] for check in shop.items("quality-checks?archived=include")] == [1]


def test_export_imports_elsewhere_and_runs_on_the_command_line(qualytics, shop, keyproof):
    shop.add_datastore("copy")
    assert "Exported 3 checks" in qualytics("checks export --datastore-id 1 --output checks")
    for _ in range(2):
        assert "Failed on" not in qualytics("checks import --datastore-id 2 --input checks")

    def definitions(datastore):
        keys = ["rule_type", "fields", "coverage", "filter", "properties", "global_tags"]
        checks = shop.items(f"quality-checks?datastore={datastore}")
        return sorted([check[key] for key in keys] for check in checks)

    assert definitions(2) == definitions(1)
    results = keyproof.check("data/orders.csv", "-c", "checks").checks
    assert sorted(result["result"] for result in results) == ["failed", "failed", "passed"]


def test_checks_across_tables_keep_their_targets_in_an_export(qualytics, shop, write, keyproof):
    write("data/states.csv", "name,since,until,in_use\nopen,1,5,yes\nopen,5,,yes\npaid,1,,no\n")
    write("data/past.csv", "note\nd\n")
    shop.sync()
    shop.call("DELETE", "quality-checks", [{"id": check} for check in (1, 2, 3)])
    target = {"ref_container_name": "states", "field_name": "name", "ref_filter": "in_use = 'yes'"}
    lookup = {"rule_type": "existsIn", "container": "orders", "fields": ["status"]}
    write("lookup.json", json.dumps(lookup | {"properties": target}))
    assert "Created 1, failed 0" in qualytics("checks create --datastore-id 1 --file lookup.json")
    shop.add_check(fields=["note"], against="past")
    shop.add_check("states", fields=["name"], period=["since", "until"])
    write("change.json", '{"description": "a known state"}')
    qualytics("checks update --id 4 --file change.json")

    shop.add_datastore("copy")
    assert "Exported 3 checks" in qualytics("checks export --datastore-id 1 --output checks")
    for _ in range(2):
        assert "Failed on" not in qualytics("checks import --datastore-id 2 --input checks")
    shop.scan(datastore_id=2)
    copies = shop.items("quality-checks?datastore=2")
    targets = [copies[0]["references"]["container"], *copies[1]["against"]]
    assert [(one["datastore"]["name"], one["name"]) for one in targets] == [
        ("copy", "states"),
        ("copy", "past"),
    ]
    assert [check["last_result"]["anomalous_records"] for check in copies] == [2, 1, 0]
    results = keyproof.check("data", "-c", "checks").checks
    assert [result["anomalous_records"] for result in results] == [2, 1, 0]


def test_scan_and_triage(qualytics, shop):
    scan = qualytics("operations scan --datastore-id 1 --container-names orders --poll-interval 1")
    assert "Successfully Finished Scan" in scan
    found = shown(qualytics("anomalies list --datastore-id 1 --format json"))
    assert [anomaly["type"] for anomaly in found] == ["record", "shape", "shape"]
    qualytics("anomalies update --id 1 --status Acknowledged --description seen")
    qualytics("anomalies archive --id 2")
    qualytics("anomalies archive --ids 3 --status Invalid")
    assert "Found 2 " in qualytics("anomalies list --datastore-id 1 --status Resolved,Invalid")
    statuses = [anomaly["status"] for anomaly in shop.items("anomalies?archived=include")]
    assert statuses == ["Invalid", "Resolved", "Acknowledged"]
    assert "Started Sync" in qualytics("operations sync --datastore-id 1 --background")
    assert "Found 2 " in qualytics("operations list --datastore-id 1")
