"""The table that cases run on: every type, with NULLs and awkward values.

Columns have different lengths and repeat, so that their values meet in many combinations.
"""

from datetime import date, datetime
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet as pq

ROW_COUNT = 30
IDS = range(1, ROW_COUNT + 1)


def words(text, read=str):
    return [None if word == "NULL" else read(word) for word in text.split()]


MOMENTS = words(
    """2024-02-29T00:00:00 2024-03-10T07:30:00 2023-12-31T23:59:59.999999 NULL
    1969-12-31T23:59:59.500000 2024-11-03T05:30:00 2024-06-01T12:00:00 2021-01-03T08:05:09.120000
    2000-01-01T00:00:00 2024-03-31T01:00:00 2025-07-14T18:45:30.000123""",
    datetime.fromisoformat,
)

COLUMNS = {
    "id": (pa.int32(), list(IDS)),
    "flag": (pa.bool_(), [True, False, None, True]),
    "tiny": (pa.int8(), [1, 0, -3, None, 7, 2, 11]),
    "small": (pa.int16(), [5, -120, None, 0, 181, 3, 1, 12]),
    "n": (pa.int32(), [3, None, 0, -7, 1, 2, 4, 3, 10, -1, 1000]),
    "big": (pa.int64(), [9007199254740993, 0, -5, 3, 2147483648, None, 42, -1099511627776, 1]),
    "single": (pa.float32(), words("0.1 -2.5 3 NULL 0 16777216 1e-5 nan 1.5 -0.0", float)),
    "ratio": (
        pa.float64(),
        words("0.5 nan -0.0 0.1 2.5 NULL -1.5 1e7 0 inf 3 1e-4 123456.789", float),
    ),
    "price": (
        pa.decimal128(10, 2),
        words("999.50 1200.25 0 NULL -0.05 3 2.50 4999.99 0.10 1000 -17.35 1.50", Decimal),
    ),
    "wide": (
        pa.decimal128(38, 10),
        words("1.0000000001 NULL -2.5 9007199254740993 0 0.3333333333 3", Decimal),
    ),
    "name": (
        pa.string(),
        [
            *["Ana Silva", "ana silva", "", None, " padded ", "O'Brien", "Zoë", "a_b", "50%"],
            *["back\\slash", "Straße", "İstanbul", "日本語", "a😀b", "two\nlines", "Robert", "x"],
        ],
    ),
    "email": (
        pa.string(),
        words("ana@example.com NULL b.2@example.org X13@EXAMPLE.COM none a@b@c a+1@example.com"),
    ),
    "status": (pa.string(), ["active", "closed", "active", None, "Active", "pending"]),
    "code": (pa.string(), ["7", "007", "-12", None, " 3 ", "0", "1000", "+4", "3"]),
    "doc": (
        pa.string(),
        [
            '{"a": 1, "sizes": [2, 3], "who": {"name": "Ana"}}',
            '{"a": "x\\ny", "sizes": [], "who": null}',
            None,
            '[{"a": 1.50}, {"a": true}]',
            "not json",
        ],
    ),
    "day": (
        pa.date32(),
        words(
            """2024-02-29 2024-01-31 2023-12-31 2024-06-01 NULL 1969-12-31 2021-01-03 2000-01-01
            2024-12-30 2023-02-28""",
            date.fromisoformat,
        ),
    ),
    "ts": (pa.timestamp("us", "UTC"), MOMENTS),
    "ntz": (pa.timestamp("us"), MOMENTS[2:] + MOMENTS[:3]),
    "raw": (pa.binary(), [b"abc", b"", None, b"\x00\x01", "é".encode(), b"7"]),
    "tags": (
        pa.list_(pa.string()),
        [["red", "blue"], [], None, ["red", "red"], ["green", None], ["blue"], [""]],
    ),
    "nums": (pa.list_(pa.int32()), [[1, 2, 3], [None], [3, 1, 3, -2], [], [0], None]),
    "addr": (
        pa.struct([("city", pa.string()), ("zip", pa.int32())]),
        [("Oslo", 150), None, ("Lima", None), (None, 7), ("Oslo", 151)],
    ),
    "attrs": (
        pa.map_(pa.string(), pa.int32()),
        [[("a", 1), ("b", 2)], [], [("b", None)], None],
    ),
    # A Not Null check on this column fails on just the rows that its filter keeps.
    "nothing": (pa.int32(), [None]),
}


def write_table(path):
    columns = {
        name: pa.array([values[row % len(values)] for row in range(ROW_COUNT)], kind)
        for name, (kind, values) in COLUMNS.items()
    }
    pq.write_table(pa.table(columns), path)
    return path
