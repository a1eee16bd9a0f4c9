"""All the rows that the command finds in a table, whose column `never` is NULL throughout."""

import pyarrow.parquet as pq


def in_order(rows):
    return sorted(rows, key=lambda row: repr(row | {"at": str(row.get("at"))}))


def rows_of(keyproof, *arguments):
    file = keyproof.folder / "all-rows.parquet"
    run = keyproof.check(*arguments, "--not-null", "never", "--failed-rows", file)
    assert run.status == (1 if run.checks and run.only["records"] else 0), run.stderr
    rows = pq.read_table(file).to_pylist() if run.status == 1 else []
    return in_order({name: row[name] for name in row if not name.startswith("_")} for row in rows)
