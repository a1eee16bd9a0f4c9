"""Runs one way of one peer in this process, and prints its answer and its seconds.

Usage: python -m bench.peer PEER WAY WORKLOAD FILE
"""

import importlib
import sys
import time
from pathlib import Path
from types import ModuleType

from bench.workloads import LIMITED, WORKLOADS

PEERS = ("DuckDB", "Polars")


def load(peer: str) -> ModuleType:
    """Imports on demand, so that no peer's memory includes the other's library."""
    return importlib.import_module(f"bench.{peer.lower()}_ways")


def main(peer: str, way: str, workload: str, file: str) -> None:
    count = load(peer).prepare((WORKLOADS | LIMITED)[workload], way, Path(file))
    start = time.perf_counter()
    answer = count()
    print(answer, time.perf_counter() - start)


if __name__ == "__main__":
    main(*sys.argv[1:])
