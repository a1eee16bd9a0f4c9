"""Polars' ways to each answer."""

import importlib
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import polars as pl

from bench.workloads import Check, Question, Workload, failed_rows_path, key_parts, parquet_files

# Takes the table and its key, or the keys of two tables.
Query = Callable[..., pl.LazyFrame]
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


def failed_by_join(table: pl.LazyFrame, fields: tuple[str, ...]) -> pl.LazyFrame:
    keys = table.group_by(fields).len().filter(pl.col("len") > 1).select(fields)
    groups = keys.sort(fields).with_row_index("_group", 1)
    return table.with_row_index("_row", 1).join(groups, on=fields).sort("_group", "_row")


def failed_by_sort(table: pl.LazyFrame, fields: tuple[str, ...]) -> pl.LazyFrame:
    key = key_of(fields)
    rows = table.with_row_index("_row", 1).sort(fields, maintain_order=True)
    repeats = rows.filter((key == key.shift(1)) | (key == key.shift(-1)))
    return repeats.with_columns(_group=key.rle_id() + 1)


def semi_joins(keys: pl.LazyFrame, others: pl.LazyFrame) -> pl.LazyFrame:
    held = others.join(keys, on="key", how="semi")
    return keys.join(held, on="key", how="semi").select(pl.len())


def inner_join(keys: pl.LazyFrame, others: pl.LazyFrame) -> pl.LazyFrame:
    return others.join(keys.with_row_index(), on="key").select(pl.col("index").n_unique())


def anti_join(keys: pl.LazyFrame, others: pl.LazyFrame) -> pl.LazyFrame:
    return keys.join(others, on="key", how="anti").select(pl.len())


def is_not_in(keys: pl.LazyFrame, others: pl.LazyFrame) -> pl.LazyFrame:
    return keys.select(pl.col("key").is_in(others.collect()["key"].implode()).not_().sum())


WAYS: dict[Question, dict[str, tuple[Query, Engine]]] = {
    Question.DUPLICATE_ROWS: {
        "streaming group_by": (group_by, "streaming"),
        "streaming sort + rle": (sort_and_rle, "streaming"),
        "in-memory sort + rle": (sort_and_rle, "in-memory"),
        "in-memory group_by": (group_by, "in-memory"),
        "is_duplicated": (is_duplicated, "in-memory"),
    },
    Question.DISTINCT_VALUES: {
        "streaming n_unique": (n_unique, "streaming"),
        "in-memory n_unique": (n_unique, "in-memory"),
        "streaming unique": (unique, "streaming"),
    },
    Question.NULL_ROWS: {"null_count": (null_count, "streaming")},
    Question.CLASHING_ROWS: {
        "streaming semi joins": (semi_joins, "streaming"),
        "streaming join": (inner_join, "streaming"),
    },
    Question.MISSING_ROWS: {
        "streaming anti join": (anti_join, "streaming"),
        "in-memory anti join": (anti_join, "in-memory"),
        "streaming is_in": (is_not_in, "streaming"),
    },
    Question.FAILED_ROWS: {
        "streaming sort": (failed_by_sort, "streaming"),
        "in-memory sort": (failed_by_sort, "in-memory"),
        "streaming join": (failed_by_join, "streaming"),
    },
}
# What Polars would import while it is timed.
HELPERS = {".xlsx": "fastexcel", ".delta": "deltalake", ".iceberg": "pyiceberg.table"}


def scan(path: Path, fields: tuple[str, ...]) -> pl.LazyFrame:
    if path.suffix == ".jsonl":
        return pl.scan_ndjson(path, schema={"token": pl.String})
    if path.suffix in (".csv", ".gz"):
        return pl.scan_csv(path, infer_schema=False, schema_overrides={"amount": pl.Float64})
    if path.suffix == ".xlsx":
        return pl.read_excel(path, columns=fields).lazy()
    if path.suffix == ".delta":
        return pl.scan_delta(str(path))
    if path.suffix == ".iceberg":
        return pl.scan_iceberg(str(max(path.glob("metadata/*.metadata.json"))))
    return pl.scan_parquet(parquet_files(path))


def write(rows: pl.LazyFrame, path: Path, engine: Engine) -> pl.LazyFrame:
    """Gives the query that counts what was written."""
    rows.select(
        pl.lit("unique:token").alias("_check"),
        "_group",
        pl.lit(str(path)).alias("_file"),
        "_row",
        pl.exclude("_group", "_row"),
    ).sink_parquet(failed_rows_path(), compression="snappy", engine=engine)
    return pl.scan_parquet(failed_rows_path()).select(pl.len())


def prepare(workload: Workload, check: Check, way: str, path: Path) -> Callable[[], int]:
    """Gives the part to be timed."""
    query, engine = WAYS[check.question][way]
    if path.suffix in HELPERS:
        importlib.import_module(HELPERS[path.suffix])

    def count() -> int:
        table = scan(path, check.fields)
        if (bound := workload.amount_below) is not None:
            is_text = path.suffix == ".csv"
            table = table.filter(pl.col("amount") < (float(bound) if is_text else bound))
        fields = key_parts(check)
        if workload.other:
            other = scan(workload.other_path(path), ()).select(key=check.other_field)
            answer = query(table.select(key=fields[0]), other)
        elif fields[0].isidentifier():
            answer = query(table, fields)
        else:
            answer = query(table.select(key=pl.sql_expr(fields[0])), ("key",))
        if check.question is Question.FAILED_ROWS:
            answer = write(answer, path, engine)
        return int(answer.collect(engine=engine).item())

    return count
