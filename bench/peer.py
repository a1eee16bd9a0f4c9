"""Runs one way of one peer in this process, and prints its answer and its seconds.

Usage: python -m bench.peer PEER WAY WORKLOAD CHECK FILE MOST_SECONDS
"""

import importlib
import signal
import sys
import time
from pathlib import Path
from types import ModuleType

from bench.workloads import WORKLOADS


def load(peer: str) -> ModuleType:
    """Imports on demand, so that no peer's memory includes another's library."""
    return importlib.import_module(f"bench.{peer.lower()}_ways")


def main(peer: str, way: str, name: str, check: str, file: str, most_seconds: str) -> None:
    workload = WORKLOADS[name]
    count = load(peer).prepare(workload, workload.checks[int(check)], way, Path(file))
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, float(most_seconds))
    start = time.perf_counter()
    answer = count()
    seconds = time.perf_counter() - start
    signal.setitimer(signal.ITIMER_REAL, 0)
    print(answer, seconds)


if __name__ == "__main__":
    main(*sys.argv[1:])
