"""`keyproof.check` on data frames in memory, beside pandas' and Polars' own ways."""

import sys
import time
from collections.abc import Callable
from functools import partial
from importlib.metadata import version
from typing import Any

from bench.datasets import PAIRS_PARQUET
from bench.table import judge, lay_out

TARGET = 3
KEYS = {
    "Random int64": ["id"],
    "Two integers": ["order_id", "line_number"],
    "36-byte text": ["token"],
}
HEADINGS = (
    "Key",
    "Answer",
    "keyproof on pandas",
    "keyproof on Polars",
    "pandas",
    "Polars",
    "Speed",
)


def with_keyproof(frame: Any, key: list[str]) -> int | None:
    import keyproof

    return keyproof.check(frame, unique=key).checks[0].anomalous_records


def with_pandas(frame: Any, key: list[str]) -> int:
    return int(frame.duplicated(key, keep=False).sum())


def with_polars(frame: Any, key: list[str]) -> int:
    columns = frame[key[0]] if len(key) == 1 else frame.select(key)
    return int(columns.is_duplicated().sum())


def best_of(runs: int, way: Callable[[], int | None]) -> tuple[int | None, float]:
    seconds = []
    for _ in range(runs):
        start = time.perf_counter()
        answer = way()
        seconds.append(time.perf_counter() - start)
    return answer, min(seconds)


def markdown(rows: int, runs: int) -> str:
    import polars

    # pandas has no decimal type.
    in_polars = polars.read_parquet(PAIRS_PARQUET.ensure(rows)).cast({"amount": polars.Float64})
    in_polars = in_polars.rechunk()
    in_pandas = in_polars.to_pandas()
    lines = []
    for title, key in KEYS.items():
        print(f"{title}, in memory", file=sys.stderr)
        ways: list[Callable[[], int | None]] = [
            partial(with_keyproof, in_pandas, key),
            partial(with_keyproof, in_polars, key),
            partial(with_pandas, in_pandas, key),
            partial(with_polars, in_polars, key),
        ]
        answers, seconds = zip(*(best_of(runs, way) for way in ways), strict=True)
        if len(set(answers)) > 1:
            sys.exit(f"The answers differ: {answers}.")
        # Our slower frame against the faster peer.
        speed = min(seconds[2:]) / max(seconds[:2])
        verdict = judge(f"{speed:.2f}x", f"≥ {TARGET}x", speed >= TARGET)
        lines.append([title, f"{answers[0]:,}", *(f"{each:.2f} s" for each in seconds), verdict])
    return f"{lay_out(HEADINGS, lines)}\n\npandas {version('pandas')}."
