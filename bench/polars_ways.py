"""Polars' ways to each answer."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import polars as pl

from bench.workloads import Check, Question, Workload

Query = Callable[[pl.LazyFrame, tuple[str, ...]], pl.LazyFrame]
Engine = Literal["streaming", "in-memory"]


def key_of(fields: tuple[str, ...]) -> pl.Expr:
    return pl.col(fields[0]) if len(fields) == 1 else pl.struct(fields)


def sum_of_groups(sizes: pl.LazyFrame) -> pl.LazyFrame:
    return sizes.filter(pl.col("len") > 1).select(pl.col("len").sum())


def group_by(table: pl.LazyFrame, fields: tuple[str, ...]) -> pl.LazyFrame:
    return sum_of_groups(table.group_by(fields).len())


def is_duplicated(table: pl.LazyFrame, fields: tuple[str, ...]) -> pl.LazyFrame:
    return table.select(key_of(fields).is_duplicated().sum())


def sort_and_rle(table: pl.LazyFrame, fields: tuple[str, ...]) -> pl.LazyFrame:
    return sum_of_groups(table.select(key_of(fields).sort().rle().struct.field("len")))


def n_unique(table: pl.LazyFrame, fields: tuple[str, ...]) -> pl.LazyFrame:
    return table.select(key_of(fields).drop_nulls().n_unique())


def unique(table: pl.LazyFrame, fields: tuple[str, ...]) -> pl.LazyFrame:
    return table.select(fields).unique().select(key_of(fields).count())


def null_count(table: pl.LazyFrame, fields: tuple[str, ...]) -> pl.LazyFrame:
    return table.select(key_of(fields).null_count())


def read(table: pl.LazyFrame, fields: tuple[str, ...]) -> pl.LazyFrame:
    sums = (pl.selectors.string().str.len_bytes().sum(), pl.selectors.numeric().sum().cast(float))
    return table.select(fields).select(*sums).select(pl.sum_horizontal(pl.all()))


WAYS: dict[Question, dict[str, tuple[Query, Engine]]] = {
    Question.DUPLICATE_ROWS: {
        "streaming group_by": (group_by, "streaming"),
        "in-memory group_by": (group_by, "in-memory"),
        "is_duplicated": (is_duplicated, "in-memory"),
        "streaming sort + rle": (sort_and_rle, "streaming"),
        "in-memory sort + rle": (sort_and_rle, "in-memory"),
    },
    Question.DISTINCT_VALUES: {
        "streaming n_unique": (n_unique, "streaming"),
        "in-memory n_unique": (n_unique, "in-memory"),
        "streaming unique": (unique, "streaming"),
    },
    Question.NULL_ROWS: {"null_count": (null_count, "streaming")},
    Question.FLOOR: {"read": (read, "streaming")},
}


def scan(path: Path) -> pl.LazyFrame:
    if path.suffix == ".jsonl":
        return pl.scan_ndjson(path, schema={"token": pl.String})
    if path.suffix in (".csv", ".gz"):
        return pl.scan_csv(path, infer_schema=False, schema_overrides={"amount": pl.Float64})
    return pl.scan_parquet(path)


def prepare(workload: Workload, check: Check, way: str, path: Path) -> Callable[[], int]:
    """Gives the part to be timed."""
    query, engine = WAYS[check.question][way]
    table = scan(path)
    if (bound := workload.amount_below) is not None:
        table = table.filter(pl.col("amount") < (float(bound) if path.suffix == ".csv" else bound))
    return lambda: int(query(table, check.fields).collect(engine=engine).item())
