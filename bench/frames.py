"""`keyproof.check` on data frames in memory, beside pandas' and Polars' own ways."""

import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from bench.datasets import PAIRS_PARQUET
from bench.measure import Cost, Result, tell

KEYS = {"int64": ["id"], "two integers": ["order_id", "line_number"], "text": ["token"]}


def with_keyproof(frame: Any, key: list[str]) -> int | None:
    import keyproof

    return keyproof.check(frame, unique=key).checks[0].anomalous_records


def with_pandas(frame: Any, key: list[str]) -> int:
    return int(frame.duplicated(key, keep=False).sum())


def with_polars(frame: Any, key: list[str]) -> int:
    columns = frame[key[0]] if len(key) == 1 else frame.select(key)
    return int(columns.is_duplicated().sum())


def best_of(runs: int, answer: int | None, way: Callable[[], int | None]) -> float:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        given = way()
        seconds.append(time.perf_counter() - start)
        if given != answer:
            sys.exit(f"The answers differ: {answer} and {given}.")
    return min(seconds)


def compare(_binary: Path, rows: int, runs: int) -> Iterator[Result]:
    """Sets keyproof's slower frame against the faster peer."""
    import polars

    # pandas has no decimal type.
    in_polars = polars.read_parquet(PAIRS_PARQUET.ensure(rows)).cast({"amount": polars.Float64})
    in_polars = in_polars.rechunk()
    in_pandas = in_polars.to_pandas()
    for kind, key in KEYS.items():
        title = f"Data frame in Python, {kind}"
        tell(title)
        answer = with_keyproof(in_polars, key)
        ours = max(
            best_of(runs, answer, partial(with_keyproof, frame, key))
            for frame in (in_pandas, in_polars)
        )
        ways = {
            "pandas": partial(with_pandas, in_pandas, key),
            "Polars": partial(with_polars, in_polars, key),
        }
        theirs, rival = min((best_of(1, answer, way), name) for name, way in ways.items())
        if runs > 1:
            theirs = min(theirs, best_of(runs - 1, answer, ways[rival]))
        yield Result(title, Cost(ours), rival, Cost(theirs))
