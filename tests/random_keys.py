"""Seeded tables for computed keys, periods, history and Exists In, and what every engine must say
alike of checks on them."""

import json
import random
from collections import Counter, defaultdict
from datetime import date, datetime, timedelta
from decimal import Decimal

import pyarrow as pa

SCHEMA = pa.schema(
    {
        "n": pa.int32(),
        "id": pa.int64(),
        "small": pa.int32(),
        "email": pa.string(),
        "name": pa.string(),
        "price": pa.decimal128(8, 2),
        "ratio": pa.float64(),
        "opened": pa.date32(),
        "closed": pa.timestamp("us"),
        "low": pa.int32(),
        "high": pa.decimal128(6, 1),
        "active": pa.bool_(),
    }
)
NAMES = ["é", "É", "e\u0301", "ß", "SS", " a", "a ", "a", 'q"\\', "{x,y}", "NULL'"]
SAME = ["result", "records", "anomalous_records", "duplicate_groups", "missing_keys", "against"]
EVERY_GROUP = ("--examples", 1000)


def random_table(seed, rows, first=0):
    """`n` numbers the rows from `first`. Periods may be open, or of no length."""
    chance = random.Random(seed)

    def row(number):
        day, low = chance.randrange(40), chance.randrange(-20, 20)
        values = {
            "id": chance.randrange(rows * 2),
            "small": chance.randrange(-3, 12),
            "email": chance.choice("aAbB") + f"{chance.randrange(rows // 2)}@x.org",
            "name": chance.choice(NAMES),
            "price": Decimal(chance.randrange(rows * 4)) / 4,
            "ratio": chance.choice([0.0, -0.0, 0.1, 1e300, *range(rows)]),
            "opened": date(2024, 1, 1) + timedelta(day),
            "closed": datetime(2024, 1, 1) + timedelta(day + chance.choice([0, 0.5, 1, 1, 2, 5])),
            "low": low,
            "high": low + Decimal(chance.choice([0, 5, 10, 10, 30])) / 10,
            "active": chance.random() < 0.7,
        }
        return {"n": number} | {k: v for k, v in values.items() if chance.random() > 0.04}

    return pa.Table.from_pylist([row(first + number) for number in range(rows)], SCHEMA)


def unique(*fields, **more):
    return {"rule": "unique", "fields": fields} | more


def exists_in(target, *fields, to=None, where=None, **more):
    references = {"container": target, "fields": to or fields} | (
        {"filter": where} if where else {}
    )
    return {"rule": "existsIn", "fields": fields, "references": references} | more


def check_file(containers, checks):
    """A check is on the container `batch`, unless it names another."""
    named = [
        {"name": f"{number} {json.dumps(check)}", "container": "batch"} | check
        for number, check in enumerate(checks)
    ]
    return json.dumps({"containers": containers, "checks": named})


def essence(check):
    """Engines differ in the order of groups of one size, and in how they spell some values."""
    groups = [
        (
            group["count"],
            group.get("against_count"),
            [(row.get("against", False), row["values"].get("n")) for row in group["rows"]],
        )
        for group in check.get("groups", [])
    ]
    sizes = [count for count, _, _ in groups]
    assert sizes == sorted(sizes, reverse=True)
    message = None if check["result"] == "error" else check["message"]
    return [check["name"], message, *map(check.get, SAME), sorted(groups)]


def keys(check):
    return Counter(json.dumps(group["key"]) for group in check.get("groups", []))


def failed_groups(*paths):
    """Each check's groups, as the `n` of their rows."""
    groups = defaultdict(list)
    for path in paths:
        for row in map(json.loads, path.read_bytes().splitlines()):
            groups[row["_check"], row["_group"]].append(int(row["n"]))
    return sorted((check, sorted(rows)) for (check, _), rows in groups.items())
