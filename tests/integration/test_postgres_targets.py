"""The server's checks of a file against a PostgreSQL table, and the other way round."""

import sqlite3
from contextlib import closing

import pytest
from postgres_server import PASSWORD

pytestmark = pytest.mark.integration


def test_the_password_of_a_target_is_in_no_check_and_no_answer(shop, postgres):
    postgres("CREATE TABLE known (id int PRIMARY KEY); INSERT INTO known VALUES (1), (2), (4)")
    shop.post("datastores", {"name": "crm", "url": postgres.url})
    shop.add_check(rule="existsIn", references={"container": "known"})
    shop.add_check(against="known")
    shop.add_check("known", "existsIn", references={"container": "orders"})
    shop.scan()
    shop.scan(datastore_id=2)
    results = [check["last_result"] for check in shop.items("quality-checks")]
    assert [result["anomalous_records"] for result in results] == [1, 3, 1]
    assert results[0]["message"].endswith("have no match in known")

    postgres("DROP TABLE known")
    assert shop.scan()["result"] == "failure"
    shop.sync(datastore_id=2)
    routes = [
        "quality-checks",
        "operations",
        "anomalies",
        "anomalies/2/rows",
        "anomalies/2/failed-rows",
    ]
    shown = [shop.request("GET", route).content.decode() for route in routes]
    with closing(sqlite3.connect(shop.state)) as state:
        for table in ["checks", "results", "evidence"]:
            shown.append(str(state.execute(f"SELECT * FROM {table}").fetchall()))
    assert PASSWORD not in "".join(shown) + shop.log.read_text()
