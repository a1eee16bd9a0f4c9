"""What is measured, and the targets: each workload is one row of the benchmark's table."""

from dataclasses import dataclass
from decimal import Decimal
from enum import Enum

from bench.datasets import (
    KEYS_PARQUET,
    PAIRS_CSV,
    PAIRS_PARQUET,
    REPEATS_PARQUET,
    UNIQUE_PARQUET,
    Dataset,
)

LARGEST_ESTIMATE_ERROR = 0.01
OUT_OF_MEMORY = -1  # in place of an answer
THIRD_OF_AMOUNTS = Decimal("166.67")


class Question(Enum):
    """The value is the key of the answer in keyproof's JSON report."""

    DUPLICATE_ROWS = "anomalous_records"
    DISTINCT_VALUES = "distinct_count"


@dataclass(frozen=True)
class Workload:
    title: str
    dataset: Dataset
    fields: tuple[str, ...]
    speed_target: float  # at least this many times as fast as the faster peer
    memory_target: float | None = None  # at most this share of that peer's memory
    question: Question = Question.DUPLICATE_ROWS
    amount_below: Decimal | None = None  # a filter
    limit_mb: int | None = None

    @property
    def condition(self) -> str | None:
        """The filter, in SQL that Spark and DuckDB share."""
        return None if self.amount_below is None else f"amount < {self.amount_below}"


def filtered(title: str, dataset: Dataset, field: str) -> Workload:
    return Workload(title, dataset, (field,), 2, amount_below=THIRD_OF_AMOUNTS)


WORKLOADS = {
    "int64": Workload("Random int64, Parquet", PAIRS_PARQUET, ("id",), 4, 0.25),
    "two-ints": Workload("Two integers, Parquet", PAIRS_PARQUET, ("order_id", "line_number"), 4),
    "text": Workload("36-byte text, Parquet", PAIRS_PARQUET, ("token",), 2, 0.25),
    "text-unique": Workload(
        "36-byte text, no duplicates, Parquet", UNIQUE_PARQUET, ("token",), 3, 0.25
    ),
    "csv": Workload("36-byte text, CSV", PAIRS_CSV, ("token",), 5),
    "repeats": Workload(
        "Text, nearly every row repeats, Parquet", REPEATS_PARQUET, ("token",), 0.5
    ),
    "distinct": Workload(
        "Distinct Count of text, Parquet",
        REPEATS_PARQUET,
        ("token",),
        3,
        question=Question.DISTINCT_VALUES,
    ),
    "filter-int64": filtered("A third of the rows, int64, Parquet", PAIRS_PARQUET, "id"),
    "filter-text": filtered("A third of the rows, text, Parquet", PAIRS_PARQUET, "token"),
    "filter-csv": filtered("A third of the rows, text, CSV", PAIRS_CSV, "token"),
}

# Run on ten times the rows, in a table of their own.
LIMITED = {
    "spill-int64": Workload("Random int64, Parquet", KEYS_PARQUET, ("id",), 1, limit_mb=512),
    "spill-text": Workload("36-byte text, Parquet", KEYS_PARQUET, ("token",), 1, limit_mb=512),
}
