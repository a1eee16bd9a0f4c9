"""`keyproof discover` beside Desbordante's HPIValid, which finds the keys of every size."""

import json
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from bench.datasets import LINEITEM_CSV
from bench.measure import Cost, Result, run, tell, warm_cache

TITLE = "Discovering the keys of TPC-H lineitem, CSV"


def run_peer(file: str) -> None:
    import desbordante

    search = desbordante.ucc.algorithms.HPIValid()
    start = time.perf_counter()
    search.load_data(table=(file, ",", True))
    search.execute()
    seconds = time.perf_counter() - start
    print(json.dumps({"seconds": seconds, "keys": [key.indices for key in search.get_uccs()]}))


def compare(binary: Path, rows: int, _runs: int) -> Iterator[Result]:
    path = LINEITEM_CSV.ensure(rows)
    tell(TITLE)
    warm_cache(path)
    with path.open() as file:
        names = file.readline().strip().split(",")
    output, process = run([sys.executable, "-m", "bench.discovery", path])
    peer = json.loads(output)
    theirs = {frozenset(names[index] for index in key) for key in peer["keys"]}
    output, cost = run([binary, "discover", path, f"--max-fields={len(names)}", "--format=json"])
    ours = {frozenset(key["fields"]) for key in json.loads(output)["keys"]}
    if ours != theirs:
        sys.exit(f"The keys differ: keyproof found {len(ours)}, HPIValid {len(theirs)}.")
    yield Result(TITLE, cost, "HPIValid", Cost(peer["seconds"], process.peak_bytes))


if __name__ == "__main__":
    run_peer(sys.argv[1])
