"""A batch against history that has an index, and one new file since the last run."""

import os
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from bench import measure
from bench.datasets import BATCH, HISTORY, HISTORY_FILES, HISTORY_SHRINK
from bench.measure import COUNT_ONLY, Cost, Result, answers_in, files_of, repeat, run
from bench.table import lay_out
from bench.workloads import WORKLOADS

NAMES = {"against-int64": "int64", "against-text": "text"}
FILE_COUNTS = (HISTORY_FILES // 10, HISTORY_FILES // 4, HISTORY_FILES // 2, HISTORY_FILES)


@dataclass
class Lake:
    """Links to the first files of history, and beside them its index."""

    binary: Path
    field: str
    batch: Path
    folder: Path

    def check(self, *options: str | Path) -> tuple[str, Cost]:
        return run([self.binary, "check", *options, "--unique", self.field], (0, 1))

    def check_batch(self, *options: str) -> tuple[str, Cost]:
        return self.check(self.batch, f"--against={self.folder / 'history'}", *options)

    def build(self) -> tuple[str, Cost]:
        shutil.rmtree(self.folder / "built", ignore_errors=True)
        return self.check_batch(f"--index={self.folder / 'built'}", *COUNT_ONLY)

    def check_next_day(self, *options: str, is_cold: bool = False) -> tuple[str, Cost]:
        """Starts from the index as it was built. Its files never change, so links serve."""
        index = self.folder / "index"
        shutil.rmtree(index, ignore_errors=True)
        shutil.copytree(self.folder / "built", index, copy_function=os.link)
        if is_cold:
            empty_cache(self.batch, index, self.folder / "history")
        return self.check_batch(f"--index={index}", *options)


def empty_cache(*paths: Path) -> None:
    for file in (file for path in paths for file in files_of(path)):
        with file.open("rb") as opened:
            os.fsync(opened)
            os.posix_fadvise(opened.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)


@contextmanager
def indexed_lake(binary: Path, name: str, rows: int, file_count: int) -> Iterator[Lake]:
    *older, newest = files_of(HISTORY.ensure(rows))[:file_count]
    batch = BATCH.ensure(rows)
    with tempfile.TemporaryDirectory(dir=batch.parent) as folder:
        lake = Lake(binary, WORKLOADS[name].checks[0].fields[0], batch, Path(folder))
        history = lake.folder / "history"
        history.mkdir()
        for file in older:
            (history / file.name).symlink_to(file)
        lake.build()
        (history / newest.name).symlink_to(newest)
        expected = answers_in(lake.check_batch(*COUNT_ONLY)[0])
        if (answers := answers_in(lake.check_next_day(*COUNT_ONLY)[0])) != expected:
            sys.exit(f"The answers differ: {answers} with an index, {expected} without.")
        yield lake


def compare(name: str, binary: Path, rows: int, runs: int) -> Iterator[Result]:
    """The row without an index, and then the one with it, against the same peer."""
    (plain,) = measure.compare(name, binary, rows, runs)
    yield plain
    with indexed_lake(binary, name, rows, HISTORY_FILES) as lake:
        _, ours = repeat(runs, lambda: lake.check_next_day(*COUNT_ONLY))
        _, reporting = repeat(runs, lambda: ("", lake.check_next_day()[1]))
    yield replace(plain, title=f"{plain.title}, indexed", ours=ours, reporting=reporting)


def describe(lake: Lake, held: int, runs: int) -> list[str]:
    costs = [
        repeat(runs, attempt)[1].seconds
        for attempt in (
            lambda: lake.check_batch(*COUNT_ONLY),
            lambda: lake.check_next_day(*COUNT_ONLY),
            lambda: lake.check_next_day(*COUNT_ONLY, is_cold=True),
        )
    ]
    size = sum(file.stat().st_size for file in files_of(lake.folder / "index"))
    _, plain = repeat(runs, lambda: lake.check(lake.folder / "history", *COUNT_ONLY))
    _, build = repeat(runs, lake.build)
    return [
        *(f"{seconds:.3f}" for seconds in (*costs, build.seconds)),
        f"{build.seconds / plain.seconds:.2f}",
        f"{size / held:.2f}",
    ]


def markdown(binary: Path, rows: int, runs: int) -> str:
    table = []
    for name, kind in NAMES.items():
        for file_count in FILE_COUNTS:
            held = rows // HISTORY_SHRINK * file_count
            with indexed_lake(binary, name, rows, file_count) as lake:
                table.append([kind, f"{held:,}", *describe(lake, held, runs)])
    headings = ("No index", "Indexed", "Indexed, cold", "Building", "Building / check")
    return lay_out(("Key", "Rows of history", *headings, "Bytes a row"), table)
