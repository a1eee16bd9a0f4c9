"""What is measured, and the targets: each workload is one row of the benchmark's table."""

from dataclasses import dataclass
from decimal import Decimal
from enum import Enum

from bench import datasets as data

OUT_OF_MEMORY = -1  # in place of an answer
THIRD_OF_AMOUNTS = Decimal("166.67")


class Question(Enum):
    DUPLICATE_ROWS = "--unique"
    DISTINCT_VALUES = "--distinct-count"
    NULL_ROWS = "--not-null"
    FLOOR = "read"  # only for the peers: decode the columns, and do next to nothing with them


@dataclass(frozen=True)
class Check:
    fields: tuple[str, ...]
    question: Question = Question.DUPLICATE_ROWS


@dataclass(frozen=True)
class Workload:
    title: str
    dataset: data.Dataset
    checks: tuple[Check, ...]
    speed_target: float = 1  # at least this many times as fast as the fastest peer
    floor_target: float | None = None  # at most this many times the floor
    amount_below: Decimal | None = None  # a filter
    limit_mb: int | None = None

    @property
    def condition(self) -> str | None:
        """The filter, in SQL that Spark and the peers share."""
        return None if self.amount_below is None else f"amount < {self.amount_below}"

    @property
    def tasks(self) -> tuple[Check, ...]:
        """What a peer is timed on: the checks, and last the floor."""
        fields = dict.fromkeys(field for check in self.checks for field in check.fields)
        return (*self.checks, Check(tuple(fields), Question.FLOOR))


def unique(*fields: str) -> tuple[Check, ...]:
    return (Check(fields),)


def filtered(title: str, dataset: data.Dataset, field: str) -> Workload:
    return Workload(title, dataset, unique(field), amount_below=THIRD_OF_AMOUNTS)


ID, PAIR, TOKEN = unique("id"), unique("order_id", "line_number"), unique("token")
TEN_CHECKS = (
    *ID,
    *PAIR,
    *TOKEN,
    *(Check((name,), Question.NULL_ROWS) for name in ("id", "order_id", "token", "amount")),
    *(Check((name,), Question.DISTINCT_VALUES) for name in ("status", "line_number", "order_id")),
)

WORKLOADS = {
    "int64": Workload("Random int64", data.PAIRS_PARQUET, ID, 6),
    "two-ints": Workload("Two integers", data.PAIRS_PARQUET, PAIR, 6),
    "sorted": Workload("Sorted integers", data.SHAPES_PARQUET, unique("sorted_id")),
    "dense": Workload("Dense integers", data.SHAPES_PARQUET, unique("dense_id")),
    "lineitem": Workload("TPC-H lineitem", data.LINEITEM, unique("l_orderkey", "l_linenumber")),
    "orders": Workload("TPC-H orders", data.ORDERS, unique("o_orderkey")),
    "text": Workload("Text", data.PAIRS_PARQUET, TOKEN, 2.5),
    "text-unique": Workload("Text, no duplicates", data.UNIQUE_PARQUET, TOKEN, 2.5, 1.4),
    "repeats": Workload("Text, 98% of rows repeat", data.REPEATS_PARQUET, TOKEN, 1.2),
    "three": Workload("Three values", data.SHAPES_PARQUET, unique("state"), 0.5),
    "distinct": Workload(
        "Distinct Count of text",
        data.REPEATS_PARQUET,
        (Check(("token",), Question.DISTINCT_VALUES),),
    ),
    "ten": Workload("Ten checks", data.PAIRS_PARQUET, TEN_CHECKS, 5),
    "files": Workload("1,000 small files, int64", data.SMALL_FILES, ID),
    "filter-int64": filtered("Filtered, int64", data.PAIRS_PARQUET, "id"),
    "filter-text": filtered("Filtered, text", data.PAIRS_PARQUET, "token"),
    "csv": Workload("CSV", data.PAIRS_CSV, TOKEN, 7),
    "filter-csv": filtered("CSV, filtered", data.PAIRS_CSV, "token"),
    "quoted": Workload("CSV, all quoted", data.QUOTED_CSV, TOKEN),
    "gzip": Workload("CSV, gzip", data.GZIP_CSV, TOKEN),
    "jsonl": Workload("JSON Lines", data.JSON_LINES, TOKEN),
}

# Run on ten times the rows, in a table of their own.
LIMITED = {
    "spill-int64": Workload("Random int64", data.KEYS_PARQUET, ID, limit_mb=512),
    "spill-text": Workload("Text", data.KEYS_PARQUET, TOKEN, limit_mb=512),
}
