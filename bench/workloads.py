"""What is measured on files: each workload is one row of the benchmark's table."""

import tempfile
from dataclasses import dataclass
from decimal import Decimal
from enum import Enum, auto
from pathlib import Path

from bench import datasets as data

OUT_OF_MEMORY = -1  # in place of an answer
THIRD_OF_AMOUNTS = Decimal("166.67")


class Question(Enum):
    DUPLICATE_ROWS = auto()
    DISTINCT_VALUES = auto()
    NULL_ROWS = auto()
    FAILED_ROWS = auto()  # write the duplicate rows to a file, and count them
    CLASHING_ROWS = auto()  # whose key is in the other table
    MISSING_ROWS = auto()  # whose key is not


@dataclass(frozen=True)
class Check:
    fields: tuple[str, ...]
    question: Question = Question.DUPLICATE_ROWS
    other_field: str = ""  # the key of the workload's other table


@dataclass(frozen=True)
class Workload:
    title: str
    dataset: data.Dataset
    checks: tuple[Check, ...]
    other: data.Dataset | None = None
    amount_below: Decimal | None = None  # a filter
    limit_mb: int | None = None
    growth: int = 1  # it has this many times the rows
    peers: tuple[str, ...] = ("Polars", "DuckDB", "ClickHouse")

    @property
    def condition(self) -> str | None:
        """The filter, in SQL that Spark and the peers share."""
        return None if self.amount_below is None else f"amount < {self.amount_below}"

    def other_path(self, path: Path) -> Path:
        return path.with_name(self.other.file_name) if self.other else path


def key_parts(check: Check) -> tuple[str, ...]:
    """With `*` spelt out, for the peers."""
    return data.COLUMNS if check.fields == ("*",) else check.fields


def parquet_files(path: Path) -> Path:
    return path / "*.parquet" if path.is_dir() else path


def failed_rows_path() -> Path:
    """Where a peer writes them. Each run has a temporary folder of its own."""
    return Path(tempfile.gettempdir(), "failed.parquet")


def unique(*fields: str) -> tuple[Check, ...]:
    return (Check(fields),)


def filtered(title: str, dataset: data.Dataset, field: str) -> Workload:
    return Workload(title, dataset, unique(field), amount_below=THIRD_OF_AMOUNTS)


def limited(title: str, dataset: data.Dataset, field: str, growth: int) -> Workload:
    return Workload(title, dataset, unique(field), limit_mb=512, growth=growth, peers=("DuckDB",))


def against(title: str, field: str) -> Workload:
    check = Check((field,), Question.CLASHING_ROWS, field)
    return Workload(title, data.BATCH, (check,), data.HISTORY)


def exists_in(title: str, key: tuple[data.Dataset, str], to: tuple[data.Dataset, str]) -> Workload:
    return Workload(title, key[0], (Check((key[1],), Question.MISSING_ROWS, to[1]),), to[0])


# DuckDB would have to fetch an extension for these.
LAKE_PEERS = ("Polars", "ClickHouse")
ID, PAIR, TOKEN = unique("id"), unique("order_id", "line_number"), unique("token")
TEN_CHECKS = (
    *ID,
    *PAIR,
    *TOKEN,
    *(Check((name,), Question.NULL_ROWS) for name in ("id", "order_id", "token", "amount")),
    *(Check((name,), Question.DISTINCT_VALUES) for name in ("status", "line_number", "order_id")),
)

WORKLOADS = {
    "int64": Workload("Random int64", data.PAIRS_PARQUET, ID),
    "two-ints": Workload("Two integers", data.PAIRS_PARQUET, PAIR),
    "sorted": Workload("Sorted integers", data.SHAPES_PARQUET, unique("sorted_id")),
    "dense": Workload("Dense integers", data.SHAPES_PARQUET, unique("dense_id")),
    "lineitem": Workload("TPC-H lineitem", data.LINEITEM, unique("l_orderkey", "l_linenumber")),
    "orders": Workload("TPC-H orders", data.ORDERS, unique("o_orderkey")),
    "text": Workload("Text", data.PAIRS_PARQUET, TOKEN),
    "text-unique": Workload("Text, no duplicates", data.UNIQUE_PARQUET, TOKEN),
    "repeats": Workload("Text, 98% of rows repeat", data.REPEATS_PARQUET, TOKEN),
    "three": Workload("Three values", data.SHAPES_PARQUET, unique("state")),
    "distinct": Workload(
        "Distinct Count of text",
        data.REPEATS_PARQUET,
        (Check(("token",), Question.DISTINCT_VALUES),),
    ),
    "ten": Workload("Ten checks", data.PAIRS_PARQUET, TEN_CHECKS),
    "lower": Workload("lower(email)", data.EMAILS_PARQUET, unique("lower(email)")),
    "whole-rows": Workload("Whole rows", data.COPIES_PARQUET, unique("*")),
    "exists-tpch": exists_in(
        "Exists In, lineitem to orders", (data.LINEITEM, "l_orderkey"), (data.ORDERS, "o_orderkey")
    ),
    "exists-text": exists_in(
        "Exists In, text", (data.REPEATS_PARQUET, "token"), (data.TARGET, "token")
    ),
    "against-int64": against("A batch against history, int64", "id"),
    "against-text": against("A batch against history, text", "token"),
    "files": Workload("1,000 small files, int64", data.SMALL_FILES, ID),
    "filter-int64": filtered("Filtered, int64", data.PAIRS_PARQUET, "id"),
    "filter-text": filtered("Filtered, text", data.PAIRS_PARQUET, "token"),
    "pyarrow-int64": Workload("pyarrow's file, int64", data.PYARROW_PARQUET, ID),
    "pyarrow-text": Workload("pyarrow's file, text", data.PYARROW_PARQUET, TOKEN),
    "spark-int64": Workload("Spark's files, int64", data.SPARK_PARQUET, ID),
    "spark-text": Workload("Spark's files, text", data.SPARK_PARQUET, TOKEN),
    "zstd-int64": Workload("zstd, int64", data.ZSTD_PARQUET, ID),
    "zstd-text": Workload("zstd, text", data.ZSTD_PARQUET, TOKEN),
    "nulls-int64": Workload("10% NULL, int64", data.NULLS_PARQUET, ID),
    "nulls-text": Workload("10% NULL, text", data.NULLS_PARQUET, TOKEN),
    "csv": Workload("CSV", data.PAIRS_CSV, TOKEN),
    "filter-csv": filtered("CSV, filtered", data.PAIRS_CSV, "token"),
    "quoted": Workload("CSV, all quoted", data.QUOTED_CSV, TOKEN),
    "gzip": Workload("CSV, gzip", data.GZIP_CSV, TOKEN),
    "jsonl": Workload("JSON Lines", data.JSON_LINES, TOKEN),
    "delta": Workload("Delta, int64", data.DELTA, ID, peers=LAKE_PEERS),
    "iceberg": Workload("Iceberg, int64", data.ICEBERG, ID, peers=LAKE_PEERS),
    "workbook": Workload("Workbook, int64", data.WORKBOOK, ID, peers=("Polars",)),
    "failed-rows": Workload(
        "Failed rows when 98% repeat, to Parquet",
        data.REPEATS_PARQUET,
        (Check(("token",), Question.FAILED_ROWS),),
    ),
    "limit-int64": limited("50 times the rows in 512 MB, int64", data.IDS_PARQUET, "id", 50),
    "limit-text": limited("10 times the rows in 512 MB, text", data.KEYS_PARQUET, "token", 10),
}
