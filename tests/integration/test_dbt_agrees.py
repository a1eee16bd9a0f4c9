"""One project, tested by real dbt on DuckDB and by keyproof, which must give the same verdicts."""

import json
import os
import random
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.integration

# dbt_utils is in no package registry, so these stand in for its tests. Like the original, the
# first has one row for each combination that repeats, and leaves no NULL out.
COMBINATION_MACRO = """
{% test unique_combination_of_columns(model, combination_of_columns) %}
select 1 from {{ model }} group by {{ combination_of_columns | join(",") }} having count(1) >= 2
{% endtest %}
"""
RELATIONSHIPS_MACRO = """
{% test relationships_where(model, column_name, to, field, from_condition, to_condition) %}
select 1 from {{ model }} where {{ column_name }} is not null and {{ from_condition }} and
{{ column_name }} not in (select coalesce({{ field }}, -1) from {{ to }} where {{ to_condition }})
{% endtest %}
"""
COMBINATION = "dbt_utils.unique_combination_of_columns"
CONFIGS = [
    {},
    {"severity": "warn"},
    {"where": "\"Kind\" = 'it''s'"},
    {"where": "lower(trim(kind)) <> 'x' -- remark\n and line is not null"},
    {"error_if": ">1"},
    {"error_if": ">=3", "warn_if": ">1"},
    {"severity": "warn", "warn_if": ">2", "error_if": ">0"},
    {"error_if": ">2", "limit": 3},
    {"enabled": False},
]


EXPRESSIONS = [
    "id || '-' || line",
    "concat(id, '-', line)",
    "concat_ws('-', id, line)",
    'md5(lower(trim("Kind")) || id::varchar)',
    "coalesce(cast(id as text), left(kind, 2))",
]


def refers(to, field="id", column="id", test="relationships", **more):
    return test, {"column_name": column, "to": to, "field": field, **more}


def computed_and_referring_tests():
    return [
        *(("unique", {"column_name": key}) for key in EXPRESSIONS),
        ("not_null", {"column_name": EXPRESSIONS[0]}),
        (COMBINATION, {"combination_of_columns": ["upper(kind)", "id + line"]}),
        refers("ref('items')"),
        refers("ref('shop', 'items', v=1)"),
        refers("source('s', 'raw_nulls')", "id || '-' || line", "line || '-' || id"),
        refers("ref('numbers')"),
        refers(
            "ref('items')",
            test="dbt_utils.relationships_where",
            from_condition="line = 1",
            to_condition="id > 3",
        ),
    ]


def declared_tests(table):
    plain = [("unique", {"column_name": "id"}), ("not_null", {"column_name": "id"})]
    combination = (COMBINATION, {"combination_of_columns": ["id", "line"]})
    cases = [
        (kind, config)
        for kind in [*plain, combination, refers("ref('codes_in_use')")]
        for config in CONFIGS
    ]
    cases.append((plain[0], {"fail_calc": "coalesce(sum(n_records), 0)", "error_if": ">3"}))
    cases += [(kind, {}) for kind in computed_and_referring_tests()]
    return [
        {test: {"name": f"{table}_{number}", "arguments": arguments, "config": config}}
        for number, ((test, arguments), config) in enumerate(cases)
    ]


SEEDS = {
    "numbers": ["1", "01", "2.0"],
    "fractions": ["0.5", ".50"],
    "money": ["$1,000", "1000"],
    "codes": ["1", "01", "x"],
    "typed": ["1", "01"],
    "flags": ["true", "TRUE"],
    "days": ["2026-01-02", "2026-1-2"],
    "blanks": ["a", "Null", " null ", "  "],
    "marks": ["a", "\\N", "NA"],
}
# dbt-duckdb's own way with seeds is a COPY; without `fast`, it loads what dbt has read.
PROJECT = {
    "name": "shop",
    "profile": "shop",
    "seeds": {"+fast": False, "shop": {"geo": {"typed": {"+column_types": {"id": "varchar"}}}}},
    "data_tests": {
        "shop": {
            "geo": {"+severity": "warn", "unique_numbers_id": {"+severity": "error"}},
            "not_null_items_v1_line": {"+enabled": False},
            "mixed_0": {"+error_if": ">100"},
            "mixed_4": {"+error_if": ">100"},
        }
    },
}


def tables():
    chance = random.Random(1)
    return {
        # Only NULLs repeat, which tells the two NULL rules apart.
        "nulls": {"id": [1, None, None], "line": [1, 1, 1], "Kind": ["it's", "it's", " X"]},
        "mixed": {
            "id": chance.choices([1, 2, 3, 4, 5, 6, None], k=14),
            "line": chance.choices([1, 2, None], k=14),
            "Kind": chance.choices(["it's", " X", "y"], k=14),
        },
    }


def properties():
    versioned = {
        "name": "items",
        "columns": [
            {"name": "id", "data_tests": ["unique"]},
            {"name": "line", "tests": ["not_null"]},
        ],
        "data_tests": [{"unique": {"column_name": "line"}}],
        "versions": [
            {"v": 1},
            {"v": 2, "columns": [{"include": "all", "exclude": ["id"]}], "data_tests": []},
        ],
    }
    sources = [
        {"name": f"raw_{name}", "identifier": name, "data_tests": declared_tests(name)}
        for name in tables()
    ]
    location = {"meta": {"external_location": "../data/{identifier}.parquet"}}
    return {
        "models": [versioned],
        "sources": [{"name": "s", "config": location, "tables": sources}],
    }


def dbt_results(project):
    """By the test's name; dbt makes up those of the versioned model."""
    done = subprocess.run(
        [Path(sys.executable).with_name("dbt"), "build", "--profiles-dir", "."],
        cwd=project,
        env=os.environ | {"DO_NOT_TRACK": "1", "DBT_SEND_ANONYMOUS_USAGE_STATS": "false"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 1, done.stdout + done.stderr
    results = json.loads((project / "target/run_results.json").read_text())["results"]
    return {
        result["unique_id"].split(".")[2]: result
        for result in results
        if result["unique_id"].startswith("test.")
    }


def our_verdicts(checks):
    verdicts = {}
    for check in checks:
        name = check["name"].split(" (")[0]
        if ":" in name:
            test = "unique" if check["rule"] == "unique" else "not_null"
            name = f"{test}_{check['container']}_{check['fields'][0]}"
        verdicts.setdefault(name, "pass")
        if check["result"] == "failed" and verdicts[name] != "fail":
            verdicts[name] = "warn" if check["severity"] == "warning" else "fail"
    return verdicts


def test_verdicts_agree(keyproof, write, write_parquet, tmp_path):
    for name, columns in tables().items():
        write_parquet(f"data/{name}.parquet", columns)
    for version, columns in enumerate(tables().values(), 1):
        write_parquet(f"data/items_v{version}.parquet", columns)
        write(f"shop/models/items_v{version}.sql", f"from '../data/items_v{version}.parquet'")
    offline = {"autoinstall_known_extensions": False}
    output = {"type": "duckdb", "path": ":memory:", "config_options": offline}
    write("shop/profiles.yml", json.dumps({"shop": {"target": "t", "outputs": {"t": output}}}))
    write("shop/dbt_project.yml", json.dumps(PROJECT))
    for name, cells in SEEDS.items():
        for folder in ["data", "shop/seeds/geo"]:
            write(f"{folder}/{name}.csv", "".join(f'"{cell}",x\n' for cell in ["id", *cells]))
    for folder in ["data", "shop/seeds"]:
        write(f"{folder}/codes_in_use.csv", "id\n01\n2\n3\n4\n")
    key = {"name": "id", "data_tests": ["unique", "not_null"]}
    seeds = [{"name": name, "columns": [key]} for name in SEEDS]
    write("shop/seeds/geo/seeds.yml", json.dumps({"seeds": seeds}))
    write("shop/dbt_packages/dbt_utils/dbt_project.yml", "name: dbt_utils\n")
    write("shop/dbt_packages/dbt_utils/macros/combination.sql", COMBINATION_MACRO)
    write("shop/dbt_packages/dbt_utils/macros/relationships.sql", RELATIONSHIPS_MACRO)
    write("shop/models/schema.yml", json.dumps(properties()))

    results = dbt_results(tmp_path / "shop")
    run = keyproof.check("data", "-c", "shop")
    assert (run.status, run.report["errors"]) == (1, [])
    theirs = {name: result["status"] for name, result in results.items()}
    assert our_verdicts(run.checks) == theirs
    for check in run.checks:
        # A limit cuts dbt's count short, and comes with a threshold.
        if check["name"] in results and check["severity"] != "warning":
            count = check.get("duplicate_groups", check["anomalous_records"])
            assert (check["name"], count) == (check["name"], results[check["name"]]["failures"])
    assert set(theirs.values()) == {"pass", "warn", "fail"}
