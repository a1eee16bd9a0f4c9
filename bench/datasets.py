"""Generates the benchmark's files: one table of order lines, with its keys repeated in three ways.

Each row `i` has a key number `k`, from which all its key columns are made. Rows that share `k` are
duplicates under every key; their other columns come from `i`, and so differ.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "data"
USUAL_ROWS = 20_000_000
FILE_COUNT = 1000
APPENDS = 4
HISTORY_FILES = 200
HISTORY_SHRINK = 20  # each has this many times fewer rows
SPARK_PYTHON = Path(sys.prefix).with_name("venv-integration") / "bin/python"

UNIQUE = "SELECT i, i AS k FROM range({rows}) t(i)"

# Draws 0.2% of the rows at random and pairs them off.
FEW_PAIRS = """
    WITH drawn AS (SELECT i FROM range({rows}) t(i) ORDER BY hash(i, 'draw') LIMIT {rows} // 500),
    numbered AS (SELECT i, (row_number() OVER (ORDER BY hash(i, 'pair')) - 1) // 2 AS pair
                 FROM drawn),
    copies AS (SELECT max(i) AS i, min(i) AS original FROM numbered GROUP BY pair)
    SELECT i, coalesce(original, i) AS k FROM range({rows}) t(i) LEFT JOIN copies USING (i)
"""

# Four rows to a key on average, which leaves 98% of the rows in groups.
MOSTLY_REPEATS = """
    SELECT i, (hash(i, 'repeat') % ({rows} // 4))::BIGINT AS k FROM range({rows}) t(i)
"""

COLUMNS = ("id", "order_id", "line_number", "token", "status", "amount", "created_at")
ORDER_LINES = """
    SELECT (hash(k)::HUGEINT - 9223372036854775808)::BIGINT AS id,
           (k // 4) * 2654435761 % 4294967296 AS order_id,
           (k % 4 + 1)::INTEGER AS line_number,
           md5(k::VARCHAR)::UUID::VARCHAR AS token,
           ['placed', 'paid', 'shipped', 'delivered', 'returned'][(hash(i, 's') % 5)::INTEGER + 1]
               AS status,
           (hash(i, 'a') % 50000 * 0.01)::DECIMAL(9, 2) AS amount,
           TIMESTAMP '2025-01-01' + to_seconds(i) AS created_at, i
    FROM ({key_numbers})
"""


# Every thousandth row copies the key of a row anywhere else; cheap enough for billions of rows.
SCATTERED_PAIRS = """
    SELECT i, if(i % 1000 = 0, (thousand * 1000 + 1 + i // 1000 % 999)::BIGINT, i) AS k
    FROM (SELECT i, hash(i) % ({rows} // 1000) AS thousand FROM range({rows}) t(i))
"""

# New keys, of which every 25,000th is instead one from anywhere in history.
BATCH_KEYS = f"""
    SELECT i, if(i % 25000 = 0, (hash(i) % held)::BIGINT, held + i) AS k
    FROM range({{rows}} // 100) t(i),
         (SELECT {{rows}} // {HISTORY_SHRINK} * {HISTORY_FILES}::BIGINT AS held)
"""

# All but a thousandth of the keys of MOSTLY_REPEATS.
MOST_KEYS = "SELECT i, i AS k FROM range({rows} // 4) t(i) WHERE i % 1000 > 0"

# Half the rows begin with a capital, so half the pairs differ in case.
EMAILS = """
    if(hash(i) % 2 = 0, 'Name.', 'name.') || left(token, 13) || '@'
    || ['example.com', 'example.org', 'mail.example.net'][abs(id % 3) + 1] AS email
"""

# Ascending with gaps; every number from 1 in a scattered order; and three words.
SHAPES = """
    i * 7 + (hash(i) % 7)::BIGINT AS sorted_id,
    i * 2654435761 % {rows} + 1 AS dense_id,
    ['open', 'paid', 'void'][(hash(i) % 3)::INTEGER + 1] AS state
"""

# Both keys are NULL in a tenth of the rows.
WITH_NULLS = """
    if(hash(i, 'null') % 10 = 0, NULL, id) AS id, if(hash(i, 'null') % 10 = 0, NULL, token) AS token
"""

REWRITE_WITH_SPARK = """
import sys
from pyspark.sql import SparkSession
spark = SparkSession.builder.config("spark.ui.enabled", "false").getOrCreate()
spark.read.parquet(sys.argv[1]).select("id", "token").write.parquet(sys.argv[2])
"""


@dataclass(frozen=True)
class Dataset:
    file_name: str  # its ending chooses the format
    key_numbers: str  # SQL that gives `i` and `k`
    columns: str = "* EXCLUDE (i)"
    options: str = ""  # of DuckDB's COPY
    shrink: int = 1  # it has this many times fewer rows
    fixed_rows: int | None = None

    def write(self, path: Path, rows: int) -> None:
        import duckdb  # here, to keep it out of the processes that measure other peers

        table = ORDER_LINES.format(key_numbers=self.key_numbers)
        query = f"SELECT {self.columns} FROM ({table})".format(
            rows=self.fixed_rows or rows // self.shrink
        )
        with duckdb.connect() as connection:
            connection.execute("SET enable_progress_bar = false")
            connection.execute(f"COPY ({query}) TO ? {self.options}", [str(path)])

    def ensure(self, rows: int) -> Path:
        """Gives the file or folder, and writes it first unless an earlier run did."""
        path = FOLDER / str(rows) / self.file_name
        if not path.exists():
            print(f"Generating {path}", file=sys.stderr)
            path.parent.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=path.parent) as drafts:
                self.write(Path(drafts, path.name), rows)
                Path(drafts, path.name).rename(path)
        return path


class SmallFiles(Dataset):
    def write(self, path: Path, rows: int) -> None:
        import pyarrow.parquet as pq

        table = pq.read_table(PAIRS_PARQUET.ensure(rows), columns=["id", "status", "amount"])
        size = rows // self.shrink // FILE_COUNT
        path.mkdir()
        for number in range(FILE_COUNT):
            pq.write_table(table.slice(number * size, size), path / f"{number:04}.parquet")


class History(Dataset):
    """A folder with a file for each day, in which no key repeats."""

    def write(self, path: Path, rows: int) -> None:
        size = rows // HISTORY_SHRINK
        path.mkdir()
        for day in range(HISTORY_FILES):
            keys = f"SELECT i, i AS k FROM range({day * size}, {day * size + size}) t(i)"
            Dataset("", keys, self.columns).write(path / f"{day:03}.parquet", size)


class ByPyarrow(Dataset):
    def write(self, path: Path, rows: int) -> None:
        import pyarrow.parquet as pq

        pq.write_table(pq.read_table(PAIRS_PARQUET.ensure(rows), columns=["id", "token"]), path)


class BySpark(Dataset):
    """A folder of part files, as Spark leaves it."""

    def write(self, path: Path, rows: int) -> None:
        subprocess.run(
            [SPARK_PYTHON, "-c", REWRITE_WITH_SPARK, PAIRS_PARQUET.ensure(rows), path],
            env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "PYSPARK_PYTHON": str(SPARK_PYTHON)},
            stdout=sys.stderr,
            check=True,
        )


class LakeTable(Dataset):
    """Written in a few commits, by the format's own Python package with its defaults."""

    def write(self, path: Path, rows: int) -> None:
        import pyarrow.parquet as pq

        columns = ["id", "token", "status", "amount"]
        whole = pq.read_table(PAIRS_PARQUET.ensure(rows), columns=columns)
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


class Workbook(Dataset):
    def write(self, path: Path, rows: int) -> None:
        import polars as pl

        sheet = pl.read_parquet(PAIRS_PARQUET.ensure(rows), n_rows=rows // self.shrink)
        # A cell holds a double, and so only 15 digits.
        sheet.with_columns(pl.col("id") % 10**15).write_excel(path)


class Tpch(Dataset):
    """At the usual number of rows, its scale is 3 over `shrink`."""

    def write(self, path: Path, rows: int) -> None:
        table, _, kind = path.name.partition(".")
        scale = rows * 3 / USUAL_ROWS / self.shrink
        generator = Path(sys.executable).with_name("tpchgen-cli")
        options = [kind, f"--scale-factor={scale}", f"--tables={table}", "--quiet"]
        subprocess.run([generator, *options, f"--output-dir={path.parent}"], check=True)


PAIRS_PARQUET = Dataset("pairs.parquet", FEW_PAIRS)
PAIRS_CSV = Dataset("pairs.csv", FEW_PAIRS)
UNIQUE_PARQUET = Dataset("unique.parquet", UNIQUE)
REPEATS_PARQUET = Dataset("repeats.parquet", MOSTLY_REPEATS)
FEWER_UNIQUE = Dataset("fewer-unique.parquet", UNIQUE, "id, token", shrink=4)
KEYS_PARQUET = Dataset("keys.parquet", SCATTERED_PAIRS, "id, token")
IDS_PARQUET = Dataset("ids.parquet", SCATTERED_PAIRS, "id")
HISTORY = History("history", "", "id, token")
BATCH = Dataset("batch.parquet", BATCH_KEYS, "id, token")
TARGET = Dataset("target.parquet", MOST_KEYS, "token")
EMAILS_PARQUET = Dataset("emails.parquet", FEW_PAIRS, EMAILS)
COPIES_PARQUET = Dataset("copies.parquet", f"SELECT k AS i, k FROM ({FEW_PAIRS})")
PYARROW_PARQUET = ByPyarrow("pyarrow.parquet", "")
SPARK_PARQUET = BySpark("spark", "")
ZSTD_PARQUET = Dataset("zstd.parquet", FEW_PAIRS, "id, token", "(COMPRESSION zstd)")
NULLS_PARQUET = Dataset("nulls.parquet", FEW_PAIRS, WITH_NULLS)
SHAPES_PARQUET = Dataset("shapes.parquet", UNIQUE, SHAPES)
QUOTED_CSV = Dataset("quoted.csv", FEW_PAIRS, options="(FORCE_QUOTE *)", shrink=4)
GZIP_CSV = Dataset("packed.csv.gz", FEW_PAIRS, shrink=4)
JSON_LINES = Dataset("lines.jsonl", FEW_PAIRS, options="(FORMAT json)", shrink=4)
SMALL_FILES = SmallFiles("small", FEW_PAIRS, shrink=4)
TINY_CSV = Dataset("tiny.csv", FEW_PAIRS, fixed_rows=1000)
LINEITEM = Tpch("lineitem.parquet", "")
ORDERS = Tpch("orders.parquet", "")
LINEITEM_CSV = Tpch("lineitem.csv", "", shrink=3)
DELTA = LakeTable("orders.delta", "")
ICEBERG = LakeTable("orders.iceberg", "")
WORKBOOK = Workbook("orders.xlsx", "", shrink=40)
