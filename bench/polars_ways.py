"""Polars' ways to each answer."""

from collections.abc import Callable
from pathlib import Path
from typing import Literal

import polars as pl

from bench.workloads import Question, Workload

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
}


def prepare(workload: Workload, way: str, path: Path) -> Callable[[], int]:
    """Gives the part to be timed."""
    query, engine = WAYS[workload.question][way]
    is_csv = path.suffix == ".csv"
    table = (
        pl.scan_csv(path, infer_schema=False, schema_overrides={"amount": pl.Float64})
        if is_csv
        else pl.scan_parquet(path)
    )
    if (bound := workload.amount_below) is not None:
        table = table.filter(pl.col("amount") < (float(bound) if is_csv else bound))
    return lambda: int(query(table, workload.fields).collect(engine=engine).item())
