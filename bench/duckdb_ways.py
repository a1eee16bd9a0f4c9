"""DuckDB's ways to each answer."""

import tempfile
import uuid
from collections.abc import Callable
from pathlib import Path

import duckdb

from bench.workloads import OUT_OF_MEMORY, Check, Question, Workload

READ_CSV = "read_csv(?, all_varchar = true, types = {'amount': 'DOUBLE'})"
READERS = {".csv": READ_CSV, ".gz": READ_CSV, ".jsonl": "read_ndjson(?, columns = {token: 'TEXT'})"}
TEXTS = ("token", "status", "state")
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
    Question.FLOOR: {"read": "SELECT count(*), {sums} FROM {source}"},
}


def prepare(workload: Workload, check: Check, way: str, path: Path) -> Callable[[], int]:
    """Connects, and gives the part to be timed."""
    source = READERS.get(path.suffix, "read_parquet(?)")
    path = path / "*" if path.is_dir() else path
    if workload.condition is not None:
        source += f" WHERE {workload.condition}"
    sums = (f"sum(strlen({name}))" if name in TEXTS else f"sum({name})" for name in check.fields)
    query = WAYS[check.question][way].format(
        source=source, key=", ".join(check.fields), sums=", ".join(sums)
    )
    connection = duckdb.connect()
    connection.execute("SET enable_progress_bar = false")
    if workload.limit_mb is not None:
        connection.execute(f"SET memory_limit = '{workload.limit_mb}MiB'")
        connection.execute("SET preserve_insertion_order = false")
        connection.execute("SET temp_directory = ?", [f"{tempfile.gettempdir()}/{uuid.uuid4()}"])
    # The first query with a parameter imports modules, which is not the engine's work.
    connection.execute("SELECT ?", [str(path)]).fetchall()

    def count() -> int:
        try:
            return int(connection.execute(query, [str(path)]).fetchall()[0][0])
        except duckdb.OutOfMemoryException:
            return OUT_OF_MEMORY

    return count
