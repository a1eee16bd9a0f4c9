"""A scan that drops a check's result has not made that check."""

import sqlite3
from contextlib import closing

import pytest
from servers import open_files, until


@pytest.mark.parametrize(("is_deleted", "result"), [(False, "failure"), (True, "success")])
def test_check_that_changes_during_a_scan(server, write, is_deleted, result):
    """The scan waits for a writer's lock, with the checks already in hand."""
    path = write("data/shop.db", b"")
    with closing(sqlite3.connect(path, isolation_level=None)) as writer:
        writer.executescript("CREATE TABLE orders (id); INSERT INTO orders VALUES (1)")
        server.add_datastore(path="shop.db")
        server.add_check()
        writer.execute("BEGIN EXCLUSIVE")
        scan = server.begin()
        until(lambda: str(path) in open_files(server.process))
        if is_deleted:
            server.call("DELETE", "quality-checks/1")
        else:
            with closing(sqlite3.connect(server.state, timeout=60)) as state, state:
                state.execute(
                    "UPDATE checks SET definition = json_set(definition, '$.nulls', 'skip-any')"
                )
    ended = server.finish(scan)
    assert (ended["result"], ended["status"]["checks_in_error"]) == (result, not is_deleted)
    assert ended["status"]["checks_passed"] == 0
