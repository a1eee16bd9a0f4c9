"""`keyproof run`, and the records that it writes."""

import json
import random
from collections import defaultdict
from datetime import datetime, timezone
from decimal import Decimal

import pytest
from projects import PREFIXES, WORKFLOW, kinds, nodes, shape

NOON = "2026-01-01T12:00:00Z"
NOON_MS = 1767268800000


def test_result_log_and_record(project):
    project.deploy()
    done = project.run("--now", NOON)
    job = "job_Pump_uniqueness_1767268800"
    result = {"returnedBuckets": 2, "violatingBuckets": 1, "recordsPosted": 2}
    result |= {"recordsSuppressed": 0, "truncated": False}
    assert (done.status, done.report) == (
        1,
        {
            "workflow": WORKFLOW,
            "job_run_id": job,
            "recordsPosted": 2,
            "recordsSuppressed": 0,
            "globalRuleResults": [
                {"ruleId": "Serial_Once", "property": "serial", "result": result}
            ],
        },
    )
    assert done.stderr.splitlines() == [
        f"[aggregate_uniqueness] start workflow={WORKFLOW} job_run_id={job}",
        "[aggregate_uniqueness] outcome ruleId=Serial_Once returnedBuckets=2 violatingBuckets=1 "
        "recordsPosted=2 recordsSuppressed=0 truncated=false",
    ]
    record = project.records()[0]
    assert record.pop("externalId").startswith("dq_rules_Serial_Once_p0_")
    assert record == {
        "ruleSetId": "rules",
        "ruleSetVersion": "1",
        "ruleId": "Serial_Once",
        "jobRunId": job,
        "dimensions": ["Uniqueness"],
        "sourceShape": ["http://purl.org/cognite/plant/Pump/PumpKeys"],
        "validationType": "single_violation",
        "passedValidation": False,
        "resultSeverity": ["Violation"],
        "failedConstraints": ["dqs:UniquenessConstraint::serial"],
        "focusNode": "http://purl.org/cognite/plant/p0",
        "focusNodeInstance": {"space": "plant", "externalId": "p0"},
        "resultMessage": 'serial "a" is shared by 2 instances of Pump',
        "validationReport": {"view": "Pump", "property": "serial", "value": "a", "count": 2},
        "createdTime": NOON_MS,
        "lastUpdatedTime": NOON_MS,
    }


def test_pass_is_recorded_each_time(project):
    project.serials(["a", "", ""])
    project.deploy()
    assert [project.run().status for _ in range(2)] == [0, 0]
    first, second = project.records()
    assert first["externalId"] == second["externalId"]
    assert first["externalId"].startswith("dq_rules_group_serial_pass_")
    assert (first["groupViolationType"], first["passedValidation"]) == ("pass", True)
    assert first["failedConstraints"] == []
    assert "focusNode" not in first


def test_pass_without_instances_gets_a_warning(project, write):
    write("pumps.csv", "space,externalId,serial\nnorth,p0,a\nnorth,p1,a\n")
    project.view(instance_spaces=["south"])
    project.deploy()
    done = project.run()
    assert (done.status, kinds(project.records())) == (0, ["pass"])
    assert "Serial_Once passes only because no instance has a value" in done.stderr
    assert "--fail-on-empty" not in done.stderr


def test_job_run_ids(project):
    project.deploy()
    minted = [project.run("--now", NOON).report["job_run_id"] for _ in range(3)]
    assert len(set(minted)) == 3
    assert project.run("--job-run-id", "mine").report["job_run_id"] == "mine"
    empty = project.run("--job-run-id", "")
    assert (empty.status, empty.report["error"]["code"]) == (2, "MISSING_JOB_RUN_ID")


@pytest.mark.parametrize(
    ("serials", "expected"),
    [
        (["a"] * 100, ["single"] * 100),
        (["a"] * 101, ["value_overflow"]),
        (list(range(100)) * 2, ["single"] * 200),
        (list(range(101)) * 2, ["single"] * 200 + ["global_overflow"]),
    ],
)
def test_both_limits(project, serials, expected):
    project.serials(serials)
    project.deploy()
    (rule,) = project.run().report["globalRuleResults"]
    assert kinds(project.records()) == expected
    assert rule["result"]["truncated"] == (expected[-1] != "single")


@pytest.mark.parametrize("seed", range(4))
def test_records_agree_with_a_naive_model(project, write_parquet, seed):
    draw = random.Random(seed)
    size = 30_000
    columns = {
        "externalId": [f"p{index}" for index in range(size)],
        "serial": [draw.randrange(-(size**2) // 300, size**2 // 300) for _ in range(size)],
        "tag": [draw.choice([None, f"t{draw.randrange(size**2 // 800)}"]) for _ in range(size)],
    }
    columns["serial"][:150] = [-7] * 150
    write_parquet("pumps.parquet", columns, row_group_size=4000)
    rules = {"serial": "AB"[seed % 2], "tag": "BA"[seed % 2]}
    project.rules(shape(*(f"{name}={rule}" for name, rule in rules.items())))
    project.view(source={"path": "../pumps.parquet"})
    project.deploy()
    project.run()

    holders = defaultdict(list)
    for name, rule in rules.items():
        for pump, value in zip(columns["externalId"], columns[name], strict=True):
            holders[rule, value] += [pump] * (value is not None)
    ranked = sorted((-len(pumps), *key) for key, pumps in holders.items() if len(pumps) > 1)
    expected = [
        (rule, value, pump)
        for count, rule, value in ranked[:100]
        for pump in (holders[rule, value] if -count <= 100 else ["value_overflow"])
    ]
    left_out = {rule for _, rule, _ in ranked[100:]}
    expected += [(rule, None, "global_overflow") for rule in "AB" if rule in left_out]
    assert left_out
    assert expected == [
        (
            r["ruleId"],
            r["validationReport"].get("value"),
            r.get("groupViolationType") or r["focusNodeInstance"]["externalId"],
        )
        for r in project.records()
    ]
    backlog = project.keyproof("duplicates", "--workflow", WORKFLOW, "--format", "json")
    for check in backlog.checks:
        assert [(g["key"], len(g["rows"])) for g in check["groups"]] == [
            ([str(value)], -count) for count, rule, value in ranked if rule == check["name"]
        ]


@pytest.mark.parametrize(
    ("time", "expected"),
    [
        (NOON_MS, (0, 2)),
        (NOON_MS + 1, (2, 0)),
        ("2026-01-01T13:00:00+01:00", (0, 2)),
        ("2026-01-01 12:00:00.0001", (2, 0)),
    ],
)
def test_repeats_go_by_when_the_earlier_run_began(project, time, expected):
    project.deploy()
    project.run("--now", NOON)
    project.serials("aab", time)
    assert project.counts("--now", "2026-01-02") == expected
    assert project.counts("--now", "2026-01-03") == (0, 2)
    assert project.run().status == 1


def test_typed_times_and_named_columns(project, write_parquet):
    times = [datetime(2026, 1, 1, hour, tzinfo=timezone.utc) for hour in (11, 13)]
    write_parquet("p.parquet", {"id": [1, 2], "site": ["n", None], "at": times, "serial": [5, 5]})
    instance = {"space": "site", "external_id": "id", "last_updated_time": "at"}
    project.view(source={"path": "../p.parquet"}, instance=instance)
    project.deploy()
    project.run("--now", NOON)
    assert project.counts() == (1, 1)
    names = [r["focusNode"].removeprefix("http://purl.org/cognite/") for r in project.records()]
    assert names == ["n/1", "plant/2", "plant/2"]


@pytest.mark.parametrize("time", ["", "lastUpdatedTime,"])
def test_repeats_go_by_content_without_a_time(project, write, time):
    gap = "," * bool(time)
    write("pumps.csv", f"{time}externalId,serial,note\n{gap}p0,a,x\n{gap}p1,a,y\n")
    project.deploy()
    assert [project.counts(), project.counts()] == [(2, 0), (0, 2)]
    write("pumps.csv", f"{time}note,serial,externalId\n{gap}z,a,p1\n{gap}x,a,p0\n")
    assert project.counts("--job-run-id", "third") == (1, 1)
    assert nodes(project.records("--job-run-id", "third")) == ["p1"]


def test_only_earlier_runs_of_the_same_version_suppress(project):
    project.rules(shape("serial=A", "serial=B"))
    project.deploy()
    assert [project.counts(), project.counts()] == [(4, 0), (0, 4)]
    project.rules(shape("serial=A"), version="2")
    project.view(version="2")
    project.deploy()
    assert project.counts() == (2, 0)


@pytest.mark.parametrize("mutable", ["true", "false"])
def test_rules_of_one_id_keep_their_own_records(project, write, mutable):
    write("settings.yaml", f"records: {{mutable: {mutable}}}")
    project.rules(
        'v:A sh:targetClass v:Pump ; sh:severity sh:Info ; dqs:unique "serial" .\n'
        'v:B sh:targetClass v:Pump ; dqs:unique "serial", [ dqs:property "serial" ] .'
    )
    project.deploy()
    project.run()
    severities = {r["externalId"]: r["resultSeverity"] for r in project.records()}
    assert list(severities.values()) == [["Info"]] * 2 + [["Violation"]] * 2


def test_views_do_not_suppress_each_other(project):
    project.rules(shape("serial") + shape("serial", target="Fan"))
    project.view("Fan")
    project.deploy()
    project.run(name="dq-Fan-uniqueness")
    assert project.counts() == (2, 0)


def test_repeated_id_gets_one_record(project, write):
    write("pumps.csv", "externalId,serial,note\np0,a,x\np0,a,y\n")
    project.deploy()
    assert [project.counts(), project.counts()] == [(1, 0), (0, 1)]


def test_mutable_stream_replaces_and_drops(project, write):
    write("settings.yaml", "records: {mutable: true}")
    project.serials("aa" + "b" * 101)
    project.deploy()
    project.run("--now", NOON)
    project.serials("aa" + "b" * 102, NOON_MS + 1)
    project.run("--now", "2026-01-01T12:00:01Z")
    records = project.records()
    assert kinds(records) == ["value_overflow", "single", "single"]
    assert records[0]["validationReport"]["count"] == 102
    assert {(r["createdTime"], r["lastUpdatedTime"]) for r in records} == {
        (NOON_MS, NOON_MS + 1000)
    }
    project.serials("ab")
    project.run()
    assert kinds(project.records()) == ["single", "single", "pass"]
    project.serials("aa")
    project.run()
    assert kinds(project.records()) == ["single", "single"]


def test_two_rules_share_a_summary_on_a_mutable_stream(project, write):
    write("settings.yaml", "records: {mutable: true}")
    project.rules(shape("serial=A", "serial=B"))
    project.serials("ab")
    project.deploy()
    project.run()
    assert kinds(project.records()) == ["pass"]


def test_instance_spaces_count_together(project, write):
    odd = "it's {{ a }} \\"
    write("pumps.csv", f"space,externalId,serial\n01,p0,a\n{odd},p1,a\n1,p2,a\n,p3,a\n")
    project.view(instance_spaces=["01", odd])
    project.deploy()
    project.run()
    assert nodes(project.records()) == ["p0", "p1"]
    project.view(instance_spaces=["1", "plant"])
    project.deploy()
    project.run("--job-run-id", "second")
    assert nodes(project.records("--job-run-id", "second")) == ["p2", "p3"]


def test_saved_pages(project, write):
    def item(name, time, **properties):
        views = {"Pump/v1": properties, "Pump/v0": {"serial": "old"}}
        own = {"space": "north", "externalId": name, "lastUpdatedTime": time}
        return own | {"properties": {"plant": views}}

    pages = [
        [item("p0", 1, serial=7), item("p1", 1, serial=8), item("p2", 1), item("p3", 1)],
        [item("p1", 2, serial=7), item("p4", 1, serial=8), item("p0", 1, serial=7)],
        [],
    ]
    for number, items in enumerate(pages):
        write(f"pages/{number}.json", json.dumps({"items": items, "nextCursor": "x"}, indent=2))
    project.view(source={"path": "../pages"}, instance_spaces=["north"])
    project.deploy()
    assert [project.counts(), project.counts()] == [(2, 0), (0, 2)]
    assert nodes(project.records()) == ["p0", "p1"]
    assert project.records()[0]["validationReport"]["value"] == 7


def test_pages_forget_only_earlier_versions_in_the_same_view(project, write):
    def item(name, time, view, kind="node"):
        own = {"instanceType": kind, "externalId": name, "lastUpdatedTime": time}
        return own | {"properties": {"plant": {view: {"serial": 7}}}}

    items = [item("p0", 1, "Pump/v1"), item("p1", 1, "Pump/v1"), item("p0", 2, "Asset/v1")]
    items += [item("p1", 1, "Pump/v1", "edge"), item("p1", 0, "Pump/v1")]
    write("page.json", json.dumps({"items": items}))
    project.view(source={"path": "../page.json"})
    project.deploy()
    assert "properties[plant][Pump/v1] is missing from 1 of the 5 items" in project.run().stderr
    assert nodes(project.records()) == ["p0", "p1"]
    assert project.records()[0]["validationReport"]["count"] == 3


def test_rdf_source(project, write):
    write(
        "p.ttl",
        PREFIXES + "v:a a v:Pump ; v:serial 1 . v:b a v:Pump ; v:serial 1 . v:c v:serial 1 .",
    )
    project.view(source={"path": "../p.ttl"})
    project.deploy()
    assert [project.counts(), project.counts()] == [(2, 0), (0, 2)]
    assert project.records()[0]["focusNode"] == "http://purl.org/cognite/plant/Pump/a"


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (2**63 - 1, 2**63 - 1),
        (-1.5, -1.5),
        (0.0, 0),
        (True, True),
        (Decimal("0.50"), 0.5),
        ("007", "007"),
        ("", ""),
        ({"a": 1}, {"a": 1}),
        (float("nan"), "nan"),
    ],
)
def test_values_keep_their_types(project, write_parquet, value, expected):
    write_parquet("p.parquet", {"externalId": ["p0", "p1"], "serial": [value] * 2})
    project.view(source={"path": "../p.parquet"})
    project.deploy()
    project.run()
    assert project.records()[0]["validationReport"]["value"] == expected


def test_composite_key_of_declared_types(project, write):
    write("pumps.csv", "externalId,serial,tag\np0,+007,\np1,7,\np2,7,x\n")
    project.rules("v:K sh:targetClass v:Pump ; sh:uniqueValuesFor (v:serial v:tag) .")
    project.view(source={"path": "../pumps.csv", "types": {"serial": "int"}})
    project.deploy()
    project.run()
    report = project.records()[0]["validationReport"]
    assert (report["property"], report["value"]) == ("serial,tag", [7, None])


def test_long_and_odd_names_stay_text(project, write):
    name = "é" * 300 + "'\x1b[2J"
    write("pumps.csv", f"externalId,serial\n{name}0,a\n{name}1,a\n")
    project.rules(shape("serial=two\\nlines"))
    project.deploy()
    assert len(project.run().stderr.splitlines()) == 2
    first, second = (record["externalId"] for record in project.records())
    assert first != second
    assert len(first) <= 256
    assert nodes(project.records()) == [name + "0", name + "1"]
    assert "\x1b" not in project.keyproof("records").stdout


def test_filters_of_records(project, write):
    write("pumps.csv", "externalId,serial,tag\np0,a,x\np1,a,y\n")
    project.rules(
        'v:A sh:targetClass v:Pump ; dqs:unique "serial" ; dq:dimension "Identity", "Trust" ;'
        ' sh:severity sh:Warning ; sh:message "See the plate" .\n'
        'v:B sh:targetClass v:Pump ; dqs:unique "tag" ; v:dimension "Ignored" .'
    )
    project.deploy()
    assert project.run("--job-run-id", "one").status == 1
    project.run("--job-run-id", "two")
    for arguments, expected in [
        ("--rule-id unique_tag", ["pass", "pass"]),
        ("--job-run-id two", ["pass"]),
        ("--validation-type single_violation", ["single", "single"]),
        ("--group-violation-type pass --job-run-id one", ["pass"]),
        ("--focus-node http://purl.org/cognite/plant/p1", ["single"]),
        ("--dimension Trust", ["single", "single"]),
        ("--dimension Uniqueness", ["pass", "pass"]),
        ("--dimension Ignored", []),
    ]:
        assert kinds(project.records(*arguments.split())) == expected, arguments
    first = project.records()[0]
    assert first["resultSeverity"] == ["Warning"]
    assert first["resultMessage"].startswith("See the plate")
    assert project.keyproof("records", "--validation-type", "single").status == 2


@pytest.mark.parametrize(
    ("table", "keys", "message"),
    [
        ("externalId,serial\np0,a\np1,a\n", {}, "no field 'tag'"),
        ("id,serial,tag\np0,a,x\n", {}, "instance: {external_id: id}"),
        ("externalId,serial,tag\np0,a,x\n,a,y\n", {}, "line 3: a duplicate has no usable"),
        ("externalId,serial,tag,lastUpdatedTime\np0,a,x,1\np1,a,y,soon\n", {}, "line 3:"),
        (
            "externalId,serial,tag\np0,a,x\np1,a,y\n",
            {"instance_spaces": ["n"]},
            "no column 'space'",
        ),
        ("externalId,serial,tag\np0,a,x\n", {"instance": {"space": "site"}}, "no field 'site'"),
    ],
)
def test_failed_run_writes_no_records(project, write, table, keys, message):
    write("pumps.csv", table)
    project.rules(shape("serial", "tag"))
    project.view(**keys)
    project.deploy()
    done = project.run()
    assert (done.status, done.report["recordsPosted"]) == (2, 0)
    assert done.report["error"]["code"] == "SOURCE_ERROR"
    assert message in done.report["error"]["message"]
    assert project.records() == []


def test_backlog_names_instances_and_stores_nothing(project, tmp_path):
    project.deploy()
    done = project.keyproof("duplicates", "--workflow", WORKFLOW, "--failed-rows", "rows.csv")
    assert done.status == 1
    assert "http://purl.org/cognite/plant/p1" in done.stdout
    assert len((tmp_path / "rows.csv").read_text().splitlines()) == 3
    assert (project.records(), project.workflows()[0]["last_run"]) == ([], None)
    assert project.keyproof("duplicates", "--workflow", WORKFLOW, "--key", "tag").status == 2


@pytest.mark.parametrize("values", [[-2.5, -0.25, 0.0, 1e-9, 3.0], [-(2**63), -1, 0, 9, 10]])
@pytest.mark.parametrize("key", ["v:serial", "(v:tag v:serial)"])
def test_ties_go_by_value(project, write_parquet, values, key):
    columns = {"externalId": range(10), "tag": [1] * 10, "serial": values[::-1] * 2}
    write_parquet("p.parquet", columns)
    project.rules(f"v:K sh:targetClass v:Pump ; sh:uniqueValuesFor {key} .")
    project.view(source={"path": "../p.parquet"})
    project.deploy()
    project.run()
    assert [r["focusNodeInstance"]["externalId"] for r in project.records()[::2]] == list("43210")
