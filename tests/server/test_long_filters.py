"""A filter that is busy with one row still hears of an abort, and of a stop."""

import pytest
from servers import until

LONG = "repeat(v, 400000)"


def busy_scan(server):
    begun = server.begin(datastore_id=2)
    until(lambda: "cells" in (server.get(f"operations/{begun['id']}")["status"]["step"] or ""))
    return begun


@pytest.mark.parametrize(
    "condition",
    [
        f"{LONG} rlike 'a*a*[bc]'",
        f"levenshtein({LONG}, upper({LONG})) = 0",
        # No row reaches the limit, but one batch lasts longer than any test waits.
        "repeat(v, 1500) rlike 'a*a*[bc]'",
    ],
)
def test_abort_and_stop_reach_into_a_row(shop, write, condition):
    write("data/long/cells.csv", "id,v\n" + "1,a\n" * 2000)
    shop.add_datastore("long", "long")
    shop.add_check("cells", filter=condition)
    shop.start("--max-scans", "1")
    running = busy_scan(shop)
    assert shop.put(f"operations/abort/{running['id']}")["result"] == "aborted"
    assert shop.scan()["result"] == "success"
    busy_scan(shop)
    shop.stop()
    shop.start()
    assert shop.get("quality-checks/1")["last_result"] is None
