"""Delta, Iceberg and workbooks, beside the peers that read them with no extension to fetch.

Usage, for one peer in a process of its own: python -m bench.formats PEER FILE
"""

import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from bench import datasets as data
from bench import measure, table
from bench.workloads import ID, Workload

COLUMNS = ["id", "token", "status", "amount"]
APPENDS = 4
HEADINGS = ("Work", "keyproof", "Its files as plain Parquet", "Peers", "Speed")


class LakeTable(data.Dataset):
    """Written in a few commits, by the format's own Python package with its defaults."""

    def write(self, path: Path, rows: int) -> None:
        import pyarrow.parquet as pq

        whole = pq.read_table(data.PAIRS_PARQUET.ensure(rows), columns=COLUMNS)
        parts = [whole.slice(n * rows // APPENDS, rows // APPENDS) for n in range(APPENDS)]
        if path.suffix == ".delta":
            from deltalake import write_deltalake

            for part in parts:
                write_deltalake(path, part, mode="append")
            return
        from pyiceberg.catalog.memory import InMemoryCatalog

        # It names its files by whole paths, so it is written where it stays.
        home = path.parents[1] / f"{path.name}.files"
        shutil.rmtree(home, ignore_errors=True)
        catalog = InMemoryCatalog("bench", warehouse=f"file://{home}")
        catalog.create_namespace("shop")
        made = catalog.create_table("shop.orders", whole.schema, location=f"file://{home}")
        for part in parts:
            made.append(part)
        path.symlink_to(home)


class Workbook(data.Dataset):
    def write(self, path: Path, rows: int) -> None:
        import polars as pl

        sheet = pl.read_parquet(data.PAIRS_PARQUET.ensure(rows), n_rows=rows // self.shrink)
        # A cell holds a double, and so only 15 digits.
        sheet.with_columns(pl.col("id") % 10**15).write_excel(path)


WORKLOADS = {
    "delta": Workload("Delta, int64", LakeTable("orders.delta", ""), ID),
    "iceberg": Workload("Iceberg, int64", LakeTable("orders.iceberg", ""), ID),
    "workbook": Workload("Workbook, int64", Workbook("orders.xlsx", "", shrink=40), ID),
}


def with_polars(path: Path) -> Callable[[], int]:
    import polars as pl

    from bench.polars_ways import sort_and_rle

    def scan() -> pl.LazyFrame:
        if path.suffix == ".xlsx":
            return pl.read_excel(path, columns=["id"]).lazy()
        if path.suffix == ".delta":
            return pl.scan_delta(str(path))
        return pl.scan_iceberg(str(max(path.glob("metadata/*.metadata.json"))))

    __import__({".xlsx": "fastexcel", ".delta": "deltalake"}.get(path.suffix, "pyiceberg.table"))
    return lambda: int(sort_and_rle(scan(), ("id",)).collect(engine="in-memory").item())


def with_clickhouse(path: Path) -> Callable[[], int]:
    from chdb.session import Session

    from bench.clickhouse_ways import GROUPS, quoted

    reader = "deltaLakeLocal" if path.suffix == ".delta" else "icebergLocal"
    query = GROUPS.format(source=f"{reader}({quoted(path.resolve())})", key="id")
    session = Session()
    session.query("SELECT 1")
    return lambda: int(str(session.query(query, "CSV")))


def with_calamine(path: Path) -> Callable[[], int]:
    """It only loads the sheet, and makes no Python object of a cell."""
    from python_calamine import CalamineWorkbook

    return lambda: CalamineWorkbook.from_path(path).get_sheet_by_index(0).height


PEERS = {"Polars": with_polars, "ClickHouse": with_clickhouse, "python-calamine": with_calamine}


def time_peer(name: str, path: Path, answer: int, runs: int) -> float:
    command: list[str | Path] = [sys.executable, "-m", "bench.formats", name, path]
    outputs = [measure.run(command)[0].split() for _ in range(runs)]
    if name != "python-calamine" and {int(theirs) for theirs, _ in outputs} != {answer}:
        sys.exit(f"The answers differ: keyproof gave {answer}, {name} {outputs}.")
    return min(float(seconds) for _, seconds in outputs)


def time_plain_files(binary: Path, workload: Workload, path: Path, runs: int) -> float:
    with tempfile.TemporaryDirectory(dir=path.parent) as plain:
        for file in path.resolve().rglob("*.parquet"):
            os.link(file, Path(plain, file.name))
        return measure.count(binary, workload, Path(plain), runs)[1].seconds


def cells(binary: Path, workload: Workload, rows: int, runs: int) -> list[str]:
    path = workload.dataset.ensure(rows)
    print(workload.title, file=sys.stderr)
    (answer,), ours = measure.count(binary, workload, path, runs)
    names = ["Polars", "ClickHouse" if path.is_dir() else "python-calamine"]
    peers = {name: time_peer(name, path, answer, runs) for name in names}
    return [
        workload.title,
        table.describe_cost(ours),
        f"{time_plain_files(binary, workload, path, runs):.2f} s" if path.is_dir() else "",
        ", ".join(f"{name} {seconds:.2f} s" for name, seconds in peers.items()),
        f"{min(peers.values()) / ours.seconds:.2f}x",
    ]


def markdown(binary: Path, names: list[str], rows: int, runs: int) -> str:
    return table.lay_out(HEADINGS, [cells(binary, WORKLOADS[name], rows, runs) for name in names])


if __name__ == "__main__":
    count = PEERS[sys.argv[1]](Path(sys.argv[2]))
    start = time.perf_counter()
    print(count(), time.perf_counter() - start)
