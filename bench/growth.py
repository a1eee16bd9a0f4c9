"""How time grows with threads and rows, and what it is with next to no rows."""

import os
from pathlib import Path

from bench.datasets import TINY_CSV
from bench.measure import count, fastest, run
from bench.table import judge, lay_out
from bench.workloads import LIMITED

STARTS_FOR_A_RUN = 10


def start_markdown(binary: Path, rows: int, runs: int) -> str:
    import duckdb_cli

    # Its own program, without the Python script that the package puts before it.
    peer = Path(duckdb_cli.__file__).with_name("duckdb")
    commands: list[list[str | Path]] = [
        [binary, "check", TINY_CSV.ensure(rows), "--unique", "token"],
        [peer, "-init", os.devnull, "-c", ""],
    ]
    ours, theirs = (
        fastest(run(command, (0, 1))[1] for _ in range(runs * STARTS_FOR_A_RUN)).seconds
        for command in commands
    )
    speed = judge(f"{theirs / ours:.2f}x", "≥ 1x", ours <= theirs)
    row = ["1,000-row CSV", f"{ours * 1000:.1f} ms", f"{theirs * 1000:.1f} ms", speed]
    return lay_out(("Work", "keyproof", "Starting DuckDB's command line", "Speed"), [row])


def markdown(binary: Path, rows: int, runs: int) -> str:
    sizes = (rows // 10, rows, rows * 10)
    table = []
    for workload in LIMITED.values():
        for threads in (1, 2):
            seconds = (
                count(
                    binary, workload, workload.dataset.ensure(size), runs, f"--threads={threads}"
                )[1].seconds
                for size in sizes
            )
            table.append([workload.title, str(threads), *(f"{time:.3f} s" for time in seconds)])
    return lay_out(("Key", "Threads", *(f"{size:,} rows" for size in sizes)), table)
