"""Computed keys, periods, history and Exists In on random tables, against Python and DuckDB."""

import csv
import random
from collections import Counter
from datetime import date, timedelta

import duckdb
import naive
import pyarrow as pa
import pytest
from random_tables import FORMATS, SCHEMA, WRITERS, Row, random_values

KEYS = [["wide"], ["text"], ["code"], ["small", "wide"], ["label", "small"], ["text", "code"]]
SQL_SAME = "IS NOT DISTINCT FROM"


def write_side(rng, folder, name, values):
    """Each file of a side has its own part of the rows, and all have one format."""
    (folder / name).mkdir()
    file_format = rng.choice(FORMATS)
    cut = rng.randrange(1, len(values)) if len(values) > 1 and rng.random() < 0.6 else len(values)
    rows = []
    for number, part in enumerate(filter(None, [values[:cut], values[cut:]])):
        file = f"{name}/{number}.{file_format}"
        lines = WRITERS[file_format](rng, folder / file, part)
        rows += [Row(file, index + 1, lines[index], row) for index, row in enumerate(part)]
    return rows


def two_sides(rng, folder, sizes=(1, 40, 700, 6000)):
    counts = rng.choice(sizes), rng.choice(sizes)
    values = random_values(rng, sum(counts))
    rng.shuffle(values)
    own = write_side(rng, folder, "own", values[: counts[0]])
    return own, write_side(rng, folder, "other", values[counts[0] :])


def random_options(rng, default_nulls):
    nulls = rng.choice([None, "value", "skip-any", "skip-all"])
    steps = rng.choice([[], [], ["trim", "casefold", "nfc"]])
    flags = ["--threads", rng.randint(1, 3), "--null", ""]
    flags += ["--nulls", nulls] if nulls else []
    flags += ["--normalize", ",".join(steps)] if steps else []
    flags += ["--index", "index"] if rng.random() < 0.3 else []
    return flags, {"nulls": nulls or default_nulls, "normalize": steps}


def places(rows):
    return [(row.file, row.number) for row in rows]


def shown(result):
    return [[(row["file"], row["row"]) for row in group["rows"]] for group in result["groups"]]


def failed_groups(path):
    groups = {}
    with path.open(newline="") as file:
        for row in csv.DictReader(file):
            groups.setdefault(row["_group"], []).append((row["_file"], int(row["_row"])))
    return sorted(groups.values())


def duckdb_count(query, **tables):
    with duckdb.connect() as connection:
        for name, rows in tables.items():
            connection.register(name, pa.Table.from_pylist([row.values for row in rows], SCHEMA))
        return connection.execute(query).fetchone()[0]


def some_of_both(history, batch):
    """The rows that a group shows."""
    from_history = min(len(history), max(5, 10 - len(batch)))
    return places(history[:from_history] + batch[: 10 - from_history])


@pytest.mark.parametrize("seed", range(40))
def test_a_batch_against_history(keyproof, tmp_path, seed):
    rng = random.Random(f"against {seed}")
    batch, history = two_sides(rng, tmp_path)
    fields = rng.choice(KEYS)
    flags, options = random_options(rng, "value")
    if rng.random() < 0.3:
        flags += ["--filter", "small >= 0"]
        batch, history = (
            [row for row in rows if row.values["small"] in (0, 1, 2)] for rows in (batch, history)
        )
    check = ["own", "--unique", ",".join(fields), "--against", "other", "--failed-rows", "out.csv"]
    result = keyproof.check(*check, *flags).only

    new, old = (naive.rows_by_key(rows, fields, **options) for rows in (batch, history))
    groups = [(old.get(key, []), rows) for key, rows in new.items() if len(rows) > 1 or key in old]
    groups.sort(key=lambda group: -len(group[0]) - len(group[1]))
    clashing = sum(len(rows) for earlier, rows in groups if earlier)
    assert result["records"] == sum(map(len, new.values()))
    assert result["anomalous_records"] == sum(len(rows) for _, rows in groups)
    assert result["duplicate_groups"] == len(groups)
    assert result["against"] == {"clashing_records": clashing}
    assert shown(result) == [some_of_both(*group) for group in groups[:10]]
    assert [(group["count"], group["against_count"]) for group in result["groups"]] == [
        (len(earlier) + len(rows), len(earlier)) for earlier, rows in groups[:10]
    ]
    assert failed_groups(tmp_path / "out.csv") == sorted(places(rows) for _, rows in groups)
    if options == {"nulls": "value", "normalize": []}:
        same = " AND ".join(f"b.{name} {SQL_SAME} h.{name}" for name in fields)
        query = f"SELECT count(*) FROM b SEMI JOIN h ON {same}"
        assert duckdb_count(query, b=batch, h=history) == clashing


@pytest.mark.parametrize("seed", range(40))
def test_exists_in(keyproof, tmp_path, seed):
    rng = random.Random(f"exists {seed}")
    rows, target = two_sides(rng, tmp_path)
    fields = rng.choice([*KEYS, ["small"]])
    flags, options = random_options(rng, "skip-any")
    check = ["own", "--references", f"{','.join(fields)}=other", "--failed-rows", "out.csv"]
    result = keyproof.check(*check, *flags).only

    own, known = (naive.rows_by_key(side, fields, **options) for side in (rows, target))
    missing = sorted((own[key] for key in own if key not in known), key=len, reverse=True)
    assert result["records"] == sum(map(len, own.values()))
    assert (result["anomalous_records"], result["missing_keys"]) == (
        sum(map(len, missing)),
        len(missing),
    )
    assert shown(result) == [places(group[:10]) for group in missing[:10]]
    assert failed_groups(tmp_path / "out.csv") == sorted(map(places, missing))
    if options == {"nulls": "skip-any", "normalize": []}:
        present = " AND ".join(f"{name} IS NOT NULL" for name in fields)
        query = f"SELECT count(*) FROM o ANTI JOIN t USING ({', '.join(fields)}) WHERE {present}"
        assert duckdb_count(query, o=rows, t=target) == result["anomalous_records"]


def joined(*parts):
    return None if None in parts else "".join(map(str, parts))


COMPUTED = {
    "lower(text)": lambda row: row["text"] and row["text"].lower(),
    "code || '-' || text": lambda row: joined(row["code"], "-", row["text"]),
    "cast(code AS int)": lambda row: row["code"] and int(row["code"]),
    "coalesce(code, text)": lambda row: row["code"] or row["text"],
    "length(text) + cast(small AS int)": lambda row: (
        joined(row["text"], row["small"]) and len(row["text"]) + row["small"]
    ),
}


@pytest.mark.parametrize("seed", range(20))
def test_computed_keys_and_whole_rows(keyproof, tmp_path, seed):
    rng = random.Random(f"computed {seed}")
    rows = write_side(rng, tmp_path, "own", random_values(rng, rng.choice([30, 900, 9000])))
    parts = rng.sample(list(COMPUTED), rng.randint(1, 2))
    excepted = rng.sample(SCHEMA.names, rng.randint(1, 3))
    keys = [", ".join(parts), "*", f"* except ({', '.join(excepted)})"]
    flags = [word for key in keys for word in ("--unique", key)]
    computed, whole, most = keyproof.check("own", *flags, "--null", "").checks

    for row in rows:
        row.values.update({part: COMPUTED[part](row.values) for part in parts})
    others = [name for name in SCHEMA.names if name not in excepted]
    for result, fields in [(computed, parts), (whole, SCHEMA.names), (most, others)]:
        groups = naive.group_rows(rows, fields)[1]
        assert result["anomalous_records"] == sum(map(len, groups))
        assert shown(result) == [places(group[:10]) for group in groups[:10]]
        query = f"SELECT 1 FROM t QUALIFY count(*) OVER (PARTITION BY {', '.join(fields)}) > 1"
        assert duckdb_count(f"SELECT count(*) FROM ({query})", t=rows) == sum(map(len, groups))
    assert [group["key"] for group in computed["groups"]] == [
        [naive.as_text(group[0].values[part]) for part in parts]
        for group in naive.group_rows(rows, parts)[1][:10]
    ]


SPELLINGS = {
    "days": lambda number: date(2026, 1, 1) + timedelta(number),
    "numbers": lambda number: number * 25 - 300,
    "fractions": lambda number: number / 8 - 2,
}


def write_periods(rng, write, write_parquet, name, count, spell):
    """Gives the file's name, and its rows as their place, key, start and end."""
    periods = []
    for _ in range(count):
        start = rng.randrange(60)
        bounds = [start, start + rng.choice([0, 1, 1, 2, 9])]
        periods.append(
            [rng.randrange(count // 6 + 1), *(b if rng.random() > 0.02 else None for b in bounds)]
        )
    cells = [[key, *(b if b is None else spell(b) for b in bounds)] for key, *bounds in periods]
    if rng.random() < 0.5:
        file = f"{name}.parquet"
        write_parquet(file, dict(zip("kft", zip(*cells, strict=True), strict=True)))
    else:
        file = f"{name}.csv"
        lines = (",".join("" if cell is None else str(cell) for cell in row) for row in cells)
        write(file, "\n".join(["k,f,t", *lines]))
    return file, [
        ((file, number), key, -1 if start is None else start, 99 if end is None else end)
        for number, (key, start, end) in enumerate(periods, 1)
    ]


def overlapping(rows, others):
    return [
        row
        for row in rows
        if any(
            row is not other
            and row[1] == other[1]
            and max(row[2], other[2]) < min(row[3], other[3])
            for other in others
        )
    ]


@pytest.mark.parametrize("seed", range(24))
def test_periods(keyproof, write, write_parquet, tmp_path, seed):
    rng = random.Random(f"periods {seed}")
    spell = rng.choice(list(SPELLINGS.values()))
    file, rows = write_periods(rng, write, write_parquet, "new", rng.choice([8, 90, 600]), spell)
    old_file, history = write_periods(rng, write, write_parquet, "old", 300, spell)
    history = history if seed % 2 else []
    flags = ["--against", old_file] if history else []
    check = [file, "--unique", "k", "--period", "f,t", "--failed-rows", "out.csv"]
    result = keyproof.check(*check, *flags).only

    failing = overlapping(rows, rows + history)
    keys = Counter(row[1] for row in failing)
    assert (result["records"], result["anomalous_records"]) == (len(rows), len(failing))
    assert result["duplicate_groups"] == len(keys)
    assert failed_groups(tmp_path / "out.csv") == sorted(
        [row[0] for row in failing if row[1] == key] for key in keys
    )
    if history:
        assert result["against"] == {"clashing_records": len(overlapping(rows, history))}
    else:
        assert [(int(group["key"][0]), group["count"]) for group in result["groups"]] == (
            keys.most_common(10)
        )


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    """Too many long keys for the smallest memory limit, and one that fills many rows."""
    folder = tmp_path_factory.mktemp("large")
    with duckdb.connect() as connection:
        for name, step in [("own", 3), ("other", 5)]:
            connection.execute(f"""
                COPY (SELECT if(i % 9 = 0, 7, hash(i * {step} % 700001) % 900000)::BIGINT AS id,
                             md5(id::TEXT) || md5(id::TEXT) AS token, i % 50 AS f, f + 2 AS t
                      FROM range(250000) t(i)) TO '{folder / name}.parquet'
            """)
    return folder


@pytest.mark.parametrize(
    ("flags", "failing"),
    [
        ("--references token={other}", "token NOT IN (SELECT token FROM other)"),
        ("--references id={other} --index index", "id NOT IN (SELECT id FROM other)"),
        ("--unique token --against {other}", "n > 1 OR token IN (SELECT token FROM other)"),
        ("--unique token --against {other} --index index", "n > 1 OR id IN (SELECT id FROM other)"),
        ("--unique upper(token) --index index", "n > 1"),
        ("--unique token --period f,t", "gap < 2"),
    ],
)
def test_spilling_changes_nothing(keyproof, large, tmp_path, flags, failing):
    check = [large / "own.parquet", *flags.format(other=large / "other.parquet").split()]
    spilled = keyproof.check(*check, "--memory-limit=16MB", "--failed-rows=spilled.csv").only
    assert spilled == keyproof.check(*check, "--failed-rows=held.csv").only
    assert (tmp_path / "spilled.csv").read_bytes() == (tmp_path / "held.csv").read_bytes()
    query = f"""
        WITH other AS (FROM '{large}/other.parquet')
        SELECT count(*) FROM (
            SELECT *, count(*) OVER (PARTITION BY id) AS n,
                   least(f - lag(f) OVER by_start, lead(f) OVER by_start - f) AS gap
            FROM '{large}/own.parquet' WINDOW by_start AS (PARTITION BY id ORDER BY f)
        ) WHERE {failing}
    """
    assert spilled["anomalous_records"] == duckdb_count(query) > 0
