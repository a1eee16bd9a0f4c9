"""ClickHouse's ways to each answer."""

from collections.abc import Callable
from pathlib import Path

from chdb.session import Session

from bench.workloads import Check, Question, Workload, failed_rows_path, key_parts, parquet_files

GROUPS = "SELECT sum(n) FROM (SELECT count() AS n FROM {source} GROUP BY {key} HAVING n > 1)"
ON = "ON ours.{key} = other.{other_key}"
WAYS = {
    Question.DUPLICATE_ROWS: {"GROUP BY": GROUPS},
    Question.DISTINCT_VALUES: {
        "uniqExact": "SELECT uniqExact({key}) FROM {source}",
        "GROUP BY": "SELECT count({key}) FROM (SELECT {key} FROM {source} GROUP BY {key})",
    },
    Question.NULL_ROWS: {"countIf": "SELECT countIf({key} IS NULL) FROM {source}"},
    Question.CLASHING_ROWS: {
        "IN both ways": """
            SELECT count() FROM {source} WHERE {key} IN (
                SELECT {other_key} FROM {other} WHERE {other_key} IN (SELECT {key} FROM {source}))
        """,
        "semi join": "SELECT count() FROM {other} AS other RIGHT SEMI JOIN {source} AS ours " + ON,
    },
    Question.MISSING_ROWS: {
        "NOT IN": "SELECT countIf({key} NOT IN (SELECT {other_key} FROM {other})) FROM {source}",
        "anti join": "SELECT count() FROM {source} AS ours LEFT ANTI JOIN {other} AS other " + ON,
    },
    Question.FAILED_ROWS: {
        "join": """
            SELECT 'unique:{key}' AS _check, _group, {place} AS _file, numbered.*
            FROM (SELECT _row_number + 1 AS _row, * FROM {source}) AS numbered JOIN (
                SELECT {key}, row_number() OVER (ORDER BY {key}) AS _group
                FROM (SELECT {key} FROM {source} GROUP BY {key} HAVING count() > 1)
            ) AS groups USING ({key})
            ORDER BY _group, _row
        """,
    },
}
TEXT_COLUMNS = "token Nullable(String), amount Nullable(Float64)"
FORMATS = {".csv": "CSVWithNames", ".gz": "CSVWithNames", ".jsonl": "JSONEachRow"}
LAKES = {".delta": "deltaLakeLocal", ".iceberg": "icebergLocal"}


def quoted(path: Path) -> str:
    return "'" + str(path).replace("\\", "\\\\").replace("'", "\\'") + "'"


def prepare(workload: Workload, check: Check, way: str, path: Path) -> Callable[[], int]:
    """Connects, and gives the part to be timed."""
    place = quoted(parquet_files(path))
    reading = f"{FORMATS[path.suffix]}, '{TEXT_COLUMNS}'" if path.suffix in FORMATS else "Parquet"
    source = f"file({place}, {reading})"
    if path.suffix in LAKES:
        source = f"{LAKES[path.suffix]}({quoted(path.resolve())})"
    if workload.condition is not None:
        source += f" WHERE {workload.condition}"
    query = WAYS[check.question][way].format(
        source=source,
        place=place,
        key=", ".join(key_parts(check)),
        other=f"file({quoted(parquet_files(workload.other_path(path)))}, Parquet)",
        other_key=check.other_field,
    )
    session = Session()
    session.query("SELECT 1")
    if check.question is not Question.FAILED_ROWS:
        return lambda: int(str(session.query(query, "CSV")))
    out = f"file({quoted(failed_rows_path())}, Parquet)"
    session.query("SET output_format_parquet_compression_method = 'snappy'")

    def write() -> int:
        session.query(f"INSERT INTO FUNCTION {out} {query}")
        return int(str(session.query(f"SELECT count() FROM {out}", "CSV")))

    return write
