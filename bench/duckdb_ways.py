"""DuckDB's ways to each answer."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import duckdb

from bench.workloads import (
    OUT_OF_MEMORY,
    Check,
    Question,
    Workload,
    failed_rows_path,
    key_parts,
    parquet_files,
)

READ_CSV = "read_csv($path, all_varchar = true, types = {'amount': 'DOUBLE'})"
READERS = {
    ".csv": READ_CSV,
    ".gz": READ_CSV,
    ".jsonl": "read_ndjson($path, columns = {token: 'TEXT'})",
}
NUMBERED = """
    WITH numbered AS NOT MATERIALIZED (SELECT file_row_number + 1 AS _row, * FROM {source})
"""
OTHER = "read_parquet($other) AS other ON ours.{key} = other.{other_key}"
WAYS = {
    Question.DUPLICATE_ROWS: {
        "GROUP BY": """
            SELECT coalesce(sum(n), 0)
            FROM (SELECT count(*) AS n FROM {source} GROUP BY {key} HAVING n > 1)
        """,
        "window": """
            SELECT count(*)
            FROM (SELECT 1 FROM {source} QUALIFY count(*) OVER (PARTITION BY {key}) > 1)
        """,
    },
    Question.DISTINCT_VALUES: {
        "count(DISTINCT)": "SELECT count(DISTINCT {key}) FROM {source}",
        "GROUP BY": "SELECT count({key}) FROM (SELECT {key} FROM {source} GROUP BY {key})",
    },
    Question.NULL_ROWS: {"count": "SELECT count(*) - count({key}) FROM {source}"},
    Question.CLASHING_ROWS: {
        "semi join": f"SELECT count(*) FROM {{source}} AS ours SEMI JOIN {OTHER}",
        "IN both ways": """
            SELECT count(*) FROM {source} WHERE {key} IN (
                SELECT {other_key} FROM read_parquet($other)
                WHERE {other_key} IN (SELECT {key} FROM {source}))
        """,
    },
    Question.MISSING_ROWS: {
        "anti join": f"SELECT count(*) FROM {{source}} AS ours ANTI JOIN {OTHER}",
        "left join": f"""
            SELECT count(*) - count(other.{{other_key}}) FROM {{source}} AS ours LEFT JOIN {OTHER}
        """,
    },
    Question.FAILED_ROWS: {
        "join": NUMBERED
        + """
            SELECT 'unique:{key}' AS _check, _group, $path AS _file, numbered.*
            FROM numbered JOIN (
                SELECT {key}, row_number() OVER (ORDER BY {key}) AS _group
                FROM (SELECT {key} FROM numbered GROUP BY {key} HAVING count(*) > 1)
            ) USING ({key})
            ORDER BY _group, _row
        """,
        "window": NUMBERED
        + """
            SELECT 'unique:{key}' AS _check, dense_rank() OVER (ORDER BY {key}) AS _group,
                   $path AS _file, *
            FROM (FROM numbered QUALIFY count(*) OVER (PARTITION BY {key}) > 1)
            ORDER BY _group, _row
        """,
    },
}


def prepare(workload: Workload, check: Check, way: str, path: Path) -> Callable[[], int]:
    """Connects, and gives the part to be timed."""
    source = READERS.get(path.suffix, "read_parquet($path)")
    if workload.condition is not None:
        source += f" WHERE {workload.condition}"
    key = ", ".join(key_parts(check))
    query = WAYS[check.question][way].format(source=source, key=key, other_key=check.other_field)
    values = {"path": str(parquet_files(path))}
    if workload.other:
        values["other"] = str(parquet_files(workload.other_path(path)))
    if check.question is Question.FAILED_ROWS:
        query = f"COPY ({query}) TO $out (COMPRESSION snappy)"
        values["out"] = str(failed_rows_path())
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    if workload.limit_mb is not None:
        connection.execute(f"SET memory_limit = '{workload.limit_mb}MiB'")
        connection.execute("SET preserve_insertion_order = false")
    connection.execute("SET temp_directory = ?", [tempfile.gettempdir()])
    # The first query with a parameter imports modules, which is not the engine's work.
    connection.execute("SELECT ?", [str(path)]).fetchall()

    def count() -> int:
        try:
            return int(connection.execute(query, values).fetchall()[0][0])
        except duckdb.OutOfMemoryException:
            return OUT_OF_MEMORY

    return count
