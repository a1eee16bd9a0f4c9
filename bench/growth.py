"""How time and memory grow with threads and rows, and the time with next to no rows."""

import os
from collections.abc import Iterator
from pathlib import Path

from bench.datasets import FEWER_UNIQUE, KEYS_PARQUET, TINY_CSV, UNIQUE_PARQUET
from bench.measure import Result, count, fastest, run
from bench.table import lay_out
from bench.workloads import WORKLOADS

KEYS = {"int64": WORKLOADS["int64"], "text": WORKLOADS["text"]}
STARTS_FOR_A_RUN = 10


def compare_starts(binary: Path, rows: int, runs: int) -> Iterator[Result]:
    import duckdb_cli

    # Its own program, without the Python script that the package puts before it.
    peer = Path(duckdb_cli.__file__).with_name("duckdb")
    commands: list[list[str | Path]] = [
        [binary, "check", TINY_CSV.ensure(rows), "--unique", "token"],
        [peer, "-init", os.devnull, "-c", ""],
    ]
    ours, theirs = (
        fastest(run(command, (0, 1))[1] for _ in range(runs * STARTS_FOR_A_RUN))
        for command in commands
    )
    yield Result("1,000-row CSV", ours, "DuckDB, only starting", theirs)


def describe_memory(binary: Path, rows: int, runs: int) -> str:
    """What does not grow with the rows drops out of the difference between two sizes."""
    fewer = rows // FEWER_UNIQUE.shrink
    figures = []
    for kind, workload in KEYS.items():
        small, large = (
            count(binary, workload, dataset.ensure(rows), runs)[1].peak_bytes or 0
            for dataset in (FEWER_UNIQUE, UNIQUE_PARQUET)
        )
        figures.append(f"{(large - small) / (rows - fewer):.1f} bytes a row for {kind}")
    return (
        f"With no duplicates, from {fewer:,} to {rows:,} rows, "
        f"peak memory grows by {' and '.join(figures)}."
    )


def markdown(binary: Path, rows: int, runs: int) -> str:
    sizes = (rows // 10, rows, rows * 10)
    table = []
    for kind, workload in KEYS.items():
        for threads in (1, 2):
            seconds = (
                count(binary, workload, KEYS_PARQUET.ensure(size), runs, f"--threads={threads}")[
                    1
                ].seconds
                for size in sizes
            )
            table.append([kind, str(threads), *(f"{time:.3f} s" for time in seconds)])
    return lay_out(("Key", "Threads", *(f"{size:,} rows" for size in sizes)), table)
