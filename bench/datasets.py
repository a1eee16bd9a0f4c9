"""Generates the benchmark's files: one table of order lines, with its keys repeated in three ways.

Each row `i` has a key number `k`, from which all its key columns are made. Rows that share `k` are
duplicates under every key; their other columns come from `i`, and so differ.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

FOLDER = Path(__file__).parent / "data"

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

ORDER_LINES = """
    SELECT (hash(k)::HUGEINT - 9223372036854775808)::BIGINT AS id,
           (k // 4) * 2654435761 % 4294967296 AS order_id,
           (k % 4 + 1)::INTEGER AS line_number,
           md5(k::VARCHAR)::UUID::VARCHAR AS token,
           ['placed', 'paid', 'shipped', 'delivered', 'returned'][(hash(i, 's') % 5)::INTEGER + 1]
               AS status,
           (hash(i, 'a') % 50000 * 0.01)::DECIMAL(9, 2) AS amount,
           TIMESTAMP '2025-01-01' + to_seconds(i) AS created_at
    FROM ({key_numbers})
"""


# Every thousandth row copies the key of a row anywhere else; cheap enough for billions of rows.
SCATTERED_PAIRS = """
    SELECT i, if(i % 1000 = 0, (thousand * 1000 + 1 + i // 1000 % 999)::BIGINT, i) AS k
    FROM (SELECT i, hash(i) % ({rows} // 1000) AS thousand FROM range({rows}) t(i))
"""


@dataclass(frozen=True)
class Dataset:
    file_name: str  # its ending chooses the format
    key_numbers: str  # SQL that gives `i` and `k`
    columns: str = "*"

    def ensure(self, rows: int) -> Path:
        """Gives the file, and writes it first unless an earlier run did."""
        path = FOLDER / str(rows) / self.file_name
        if not path.exists():
            import duckdb  # here, to keep it out of the processes that measure Polars

            print(f"Generating {path}", file=sys.stderr)
            path.parent.mkdir(parents=True, exist_ok=True)
            partial = path.with_stem("partial")
            query = ORDER_LINES.format(key_numbers=self.key_numbers.format(rows=rows))
            with duckdb.connect() as connection:
                connection.execute(
                    f"COPY (SELECT {self.columns} FROM ({query})) TO ?", [str(partial)]
                )
            partial.rename(path)
        return path


PAIRS_PARQUET = Dataset("pairs.parquet", FEW_PAIRS)
PAIRS_CSV = Dataset("pairs.csv", FEW_PAIRS)
UNIQUE_PARQUET = Dataset("unique.parquet", UNIQUE)
REPEATS_PARQUET = Dataset("repeats.parquet", MOSTLY_REPEATS)
KEYS_PARQUET = Dataset("keys.parquet", SCATTERED_PAIRS, "id, token")
