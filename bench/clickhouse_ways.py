"""ClickHouse's ways to each answer."""

from collections.abc import Callable
from pathlib import Path

from chdb.session import Session

from bench.workloads import Check, Question, Workload

GROUPS = "SELECT sum(n) FROM (SELECT count() AS n FROM {source} GROUP BY {key} HAVING n > 1)"
WAYS = {
    Question.DUPLICATE_ROWS: {"GROUP BY": GROUPS},
    Question.DISTINCT_VALUES: {
        "uniqExact": "SELECT uniqExact({key}) FROM {source}",
        "GROUP BY": "SELECT count({key}) FROM (SELECT {key} FROM {source} GROUP BY {key})",
    },
    Question.NULL_ROWS: {"countIf": "SELECT countIf({key} IS NULL) FROM {source}"},
    Question.FLOOR: {"read": "SELECT countIf(NOT ignore({key})) FROM {source}"},
}
TEXT_COLUMNS = "token Nullable(String), amount Nullable(Float64)"
FORMATS = {".csv": "CSVWithNames", ".gz": "CSVWithNames", ".jsonl": "JSONEachRow"}


def quoted(path: Path) -> str:
    return "'" + str(path).replace("\\", "\\\\").replace("'", "\\'") + "'"


def prepare(workload: Workload, check: Check, way: str, path: Path) -> Callable[[], int]:
    """Connects, and gives the part to be timed."""
    place = quoted(path / "*" if path.is_dir() else path)
    reading = f"{FORMATS[path.suffix]}, '{TEXT_COLUMNS}'" if path.suffix in FORMATS else "Parquet"
    source = f"file({place}, {reading})"
    if workload.condition is not None:
        source += f" WHERE {workload.condition}"
    query = WAYS[check.question][way].format(source=source, key=", ".join(check.fields))
    session = Session()
    session.query("SELECT 1")
    return lambda: int(str(session.query(query, "CSV")))
