"""Seeded random tables, written as several Parquet, CSV or JSON Lines files."""

import json
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.parquet as pq

FORMATS = ("parquet", "csv", "jsonl")
SCHEMA = pa.schema(
    {
        "small": pa.int32(),
        "wide": pa.int64(),
        "code": pa.string(),
        "text": pa.string(),
        "label": pa.string(),
    }
)

# Joined end to end, pairs of these run together; some need quotes, and some span lines.
FRAGMENTS = ["a", "b", "ab", "0", "7", ",", '"', "\n", "\r\n", "\\", ";", "\t", "é", "語", "null"]
# Each normalization merges a different set of these.
LABELS = ["caf\u00e9", "cafe\u0301", "CAF\u00c9", "CAFE\u0301", "Straße", "STRASSE", "a b", "a  b"]


@dataclass(frozen=True, eq=False)
class Row:
    file: str
    number: int
    line: int | None
    values: dict


def random_text(rng):
    # A long shared start defeats any comparison that stops early.
    start = rng.choice(["k", "k", "a shared start of 28 bytes: ", "x" * 150])
    return start + "".join(rng.choices(FRAGMENTS, k=rng.randint(0, 8)))


def random_label(rng, variety):
    label = rng.choice(LABELS) + str(rng.randrange(variety // len(LABELS) + 1))
    return " " * rng.choice([0, 0, 1]) + label + " " * rng.choice([0, 0, 2])


def random_values(rng, count):
    """From nearly unique to nearly all repeats, with some rows repeated whole."""
    variety = max(2, int(count * rng.choice([0.01, 0.3, 1, 30])))
    null_share = rng.choice([0, 0.02, 0.3])
    wide_pool = [-(2**63), 2**63 - 1, 0, -1, 2**53, 2**53 + 1]
    wide_pool += [rng.randrange(-(2**63), 2**63) for _ in range(min(variety, 2 * count))]
    text_pool = [random_text(rng) for _ in range(min(variety, 2 * count + 1))]

    rows = []
    for _ in range(count):
        if rows and rng.random() < 0.02:
            rows.append(rng.choice(rows))
            continue
        values = {
            "small": rng.randint(-2, 2),
            "wide": rng.choice(wide_pool),
            "code": "0" * rng.randint(0, 1) + str(rng.randrange(variety)),
            "text": rng.choice(text_pool),
            "label": random_label(rng, variety),
        }
        rows.append({name: None if rng.random() < null_share else values[name] for name in values})
    return rows


def write_parquet(rng, path, rows):
    pq.write_table(
        pa.Table.from_pylist(rows, SCHEMA),
        path,
        row_group_size=len(rows) // rng.randint(2, 6) + 1,
        use_dictionary=rng.random() < 0.5,
    )
    return [None] * len(rows)


def csv_cell(rng, value):
    text = "" if value is None else str(value)
    if any(special in text for special in ',"\r\n') or rng.random() < 0.1:
        return '"' + text.replace('"', '""') + '"'
    return text


def write_csv(rng, path, rows):
    line_end = rng.choice(["\n", "\r\n"])
    records, lines, line = [",".join(SCHEMA.names)], [], 2
    for row in rows:
        records.append(",".join(csv_cell(rng, value) for value in row.values()))
        lines.append(line)
        line += 1 + records[-1].count("\n")
    path.write_bytes((line_end.join(records) + rng.choice([line_end, ""])).encode())
    return lines


def write_jsonl(rng, path, rows):
    escaped = rng.random() < 0.5
    path.write_bytes("".join(json.dumps(row, ensure_ascii=escaped) + "\n" for row in rows).encode())
    return range(1, len(rows) + 1)


WRITERS = {"parquet": write_parquet, "csv": write_csv, "jsonl": write_jsonl}


def write_table(rng, folder, file_format, count):
    """Spreads `count` random rows over up to three files. Gives their names, and the rows."""
    values = random_values(rng, count)
    cuts = sorted(rng.sample(range(1, count), min(rng.randint(0, 2), count - 1)))
    files, rows = [], []
    for start, end in zip([0, *cuts], [*cuts, count], strict=True):
        file = f"part-{len(files)}.{file_format}"
        part = values[start:end]
        lines = WRITERS[file_format](rng, folder / file, part)
        files.append(file)
        rows += [Row(file, index + 1, lines[index], row) for index, row in enumerate(part)]
    return files, rows
