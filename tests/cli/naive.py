"""The rules done the slow and obvious way, as the oracle of the property tests."""

import unicodedata


def as_text(value):
    return None if value is None else str(value)


def normalized(value, steps):
    if isinstance(value, str):
        value = value.strip() if "trim" in steps else value
        value = value.casefold() if "casefold" in steps else value
        value = unicodedata.normalize("NFC", value) if "nfc" in steps else value
    return value


def rows_by_key(rows, fields, nulls="value", normalize=()):
    by_key = {}
    for row in rows:
        key = tuple(normalized(row.values[field], normalize) for field in fields)
        missing = [part is None for part in key]
        if not {"value": False, "skip-any": any(missing), "skip-all": all(missing)}[nulls]:
            by_key.setdefault(key, []).append(row)
    return by_key


def group_rows(rows, fields, **options):
    """Gives N, and the duplicate groups: largest first, ties in order of first appearance."""
    by_key = rows_by_key(rows, fields, **options)
    groups = [group for group in by_key.values() if len(group) > 1]
    return sum(map(len, by_key.values())), sorted(groups, key=len, reverse=True)


def describe_group(group, fields, row_limit):
    shown = group[:row_limit]
    return {
        "key": [as_text(group[0].values[field]) for field in fields],
        "count": len(group),
        "differing_fields": [
            name for name in group[0].values if len({row.values[name] for row in shown}) > 1
        ],
        "rows": [(row.file, row.number, row.line) for row in shown],
    }


def unique(rows, fields, group_limit=10, row_limit=10, **options):
    records, groups = group_rows(rows, fields, **options)
    return {
        "result": "unasserted" if records == 0 else "failed" if groups else "passed",
        "records": records,
        "anomalous_records": sum(map(len, groups)),
        "duplicate_groups": len(groups),
        "groups": [describe_group(group, fields, row_limit) for group in groups[:group_limit]],
    }


def rows_with_null(rows, fields):
    return [row for row in rows if any(row.values[field] is None for field in fields)]


def distinct_count(rows, field):
    return len({row.values[field] for row in rows} - {None})
