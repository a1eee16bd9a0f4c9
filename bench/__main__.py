"""The benchmark's command line. Progress goes to standard error, the table to standard output."""

import argparse
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from bench import (
    chart,
    discovery,
    frames,
    growth,
    index,
    measure,
    remote,
    serving,
    table,
    workflows,
)
from bench.workloads import WORKLOADS

# Each takes the command, the number of rows and the number of runs.
COMPARISONS: dict[str, Callable[[Path, int, int], Iterable[measure.Result]]] = {
    **{name: partial(measure.compare, name) for name in WORKLOADS},
    **{name: partial(index.compare, name) for name in index.NAMES},
    "remote": remote.compare,
    "start": growth.compare_starts,
    "discover": discovery.compare,
    "python": frames.compare,
}
WITHOUT_PEERS: dict[str, Callable[[Path, int, int], str]] = {
    "memory": growth.describe_memory,
    "index": index.markdown,
    "growth": growth.markdown,
    "workflows": workflows.markdown,
    "server": serving.markdown,
}
NAMES = [*COMPARISONS, *WITHOUT_PEERS]
USUAL = [*COMPARISONS, "memory", "index"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench")
    parser.add_argument("workloads", nargs="*", help=f"of {', '.join(NAMES)}")
    parser.add_argument("--keyproof", type=Path, required=True, help="the command to measure")
    parser.add_argument("--rows", type=int, required=True, help="rows in each file")
    parser.add_argument("--runs", type=int, required=True, help="runs to take the best of")
    parser.add_argument("--chart", type=Path, help="an SVG file to draw the table in")
    arguments = parser.parse_args()
    for name in arguments.workloads:
        if name not in NAMES:
            parser.error(f"no workload is named '{name}'; choose from {', '.join(NAMES)}")

    binary = arguments.keyproof.resolve()
    names = arguments.workloads or USUAL
    rows, runs = arguments.rows, arguments.runs
    results = []
    for name in filter(COMPARISONS.__contains__, names):
        for result in COMPARISONS[name](binary, rows, runs):
            measure.tell(f"  {' | '.join(table.cells(result))}")
            results.append(result)
    if results:
        print(table.markdown(results), end="\n\n")
        if arguments.chart:
            arguments.chart.write_text(chart.svg(results))
    for name in filter(WITHOUT_PEERS.__contains__, names):
        print(WITHOUT_PEERS[name](binary, rows, runs), end="\n\n")
    print(f"{rows:,} rows, best of {runs}, warm cache.")
    print(f"{table.describe_machine()}.\n{table.describe_versions(binary)}.")


if __name__ == "__main__":
    main()
