"""Every kind of the server's threads at once, for ThreadSanitizer to watch."""

import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from projects import WORKFLOW
from receivers import receiving
from servers import PATIENCE, SLOW_FILTER, until

ROUNDS = 4
LISTS = ["status", "openapi.json", "/", "datastores", "containers", "quality-checks", "anomalies"]


def make_due(server, table):
    with closing(sqlite3.connect(server.state, timeout=60)) as database, database:
        database.execute(f"UPDATE {table} SET next_run = 1")


def test_everything_at_once(shop, project, write, write_parquet, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    write("data/big/rows.csv", "id\n" + "123456\n" * 1_000_000)
    write_parquet(
        "data/timed/parts.parquet", {"id": ["a long key", "a long key"]}, row_group_size=1
    )
    project.deploy("--now", "2020-01-01")
    shop.start("--max-scans=3", "--threads=2")
    shop.add_datastore("big", "big")
    shop.add_datastore("timed", "timed")
    shop.add_check()
    shop.add_check("rows", filter=SLOW_FILTER)
    shop.add_check("parts")
    shop.post("operations/schedule", {"datastore_id": 3, "crontab": "0 6 1 1 *"})

    def scan_and_triage(turn):
        assert shop.scan()["result"] == "success"
        hook.calls.get(timeout=PATIENCE)
        (anomaly,) = shop.items("anomalies?datastore=1")
        path = f"anomalies/{anomaly['id']}"
        assert shop.request("GET", f"{path}/failed-rows").status == 200
        shop.call("DELETE", f"{path}?archive=true&status=Resolved")

    def abort(turn):
        scan = shop.begin(datastore_id=2)
        until(lambda: shop.get(f"operations/{scan['id']}")["status"]["step"])
        shop.put(f"operations/abort/{scan['id']}")
        assert shop.finish(scan)["result"] == "aborted"

    def keep_schedule(turn):
        make_due(shop, "schedules")
        until(lambda: sum(item["schedule_id"] == 1 for item in shop.items("operations")) > turn)
        assert shop.sync(datastore_id=3)["result"] == "success"

    def run_workflow(turn):
        make_due(shop, "workflows")
        # One that the schedule is running just now is refused.
        assert shop.request("POST", f"workflows/{WORKFLOW}/run").status in (200, 409)

    def write_checks(turn):
        body = shop.check_body("parts", "notNull", filter=f"id > {turn}")
        shop.post("quality-checks/validate", body)
        shop.post("quality-checks", body | {"status": "Draft"})
        shop.post(f"containers/{body['container_id']}/suggest-checks", {})

    def browse(turn):
        for path in LISTS:
            assert shop.request("GET", path).status == 200
        assert shop.request("POST", "datastores", {"name": turn}).status == 422

    def repeat(act):
        for turn in range(ROUNDS):
            act(turn)

    acts = [scan_and_triage, abort, keep_schedule, run_workflow, write_checks, browse, browse]
    with receiving() as hook, receiving() as hanging, ThreadPoolExecutor(len(acts)) as pool:
        hanging.may_answer.clear()
        shop.put("datastores/1", {"webhook_url": hook.url})
        shop.put("datastores/3", {"webhook_url": hanging.url})
        list(pool.map(repeat, acts))
        assert shop.items("records")
        shop.begin(datastore_id=2)
        shop.stop()
