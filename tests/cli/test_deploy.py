"""`keyproof deploy`, and the schedules that it sets."""

import pytest
from projects import PREFIXES, WORKFLOW, shape


def actions(done):
    return {result["view"]: result["action"] for result in done.report}


def test_only_views_with_constraints_get_workflows(project):
    project.rules(shape("serial") + shape("tag", target="Valve") + shape("x", target="Other"))
    project.view("Valve", uniqueness_cron=None, chunk_size=200)
    project.view("Tank", source=None)
    done = project.deploy("--now", "2026-01-31T06:00:00Z")
    assert [(w["name"], w["view"], w["cron"], w["next_run"]) for w in project.workflows()] == [
        (WORKFLOW, "Pump", "0 6 * * *", "2026-02-01T06:00:00Z"),
        ("dq-Valve-uniqueness", "Valve", None, None),
    ]
    assert "Tank.yaml: no workflow" in done.stderr
    assert "chunk_size" not in done.stderr


def test_repeat_update_retire_and_revive(project):
    assert actions(project.deploy()) == {"Pump": "created"}
    assert actions(project.deploy()) == {"Pump": "unchanged"}
    assert project.counts() == (2, 0)
    project.view(uniqueness_cron="5 4 * * *")
    assert actions(project.deploy()) == {"Pump": "updated"}
    project.rules("v:Keys sh:targetClass v:Pump .", version="2")
    project.view(version="2")
    assert actions(project.deploy()) == {"Pump": "retired"}
    assert (project.workflows(), len(project.records())) == ([], 2)
    assert project.run().report["error"]["code"] == "UNKNOWN_WORKFLOW"
    project.view(version="1")
    assert actions(project.deploy()) == {"Pump": "created"}
    assert project.counts() == (0, 2)


def test_dry_run_changes_nothing(project):
    assert actions(project.deploy("--dry-run")) == {"Pump": "created"}
    assert not project.state.parent.exists()
    project.deploy()
    before = project.state.read_bytes()
    project.view(uniqueness_cron=None)
    assert actions(project.deploy("--dry-run")) == {"Pump": "updated"}
    assert project.state.read_bytes() == before


def test_runs_use_what_was_deployed_from_any_folder(project, tmp_path):
    project.deploy()
    (tmp_path / "views/Pump.yaml").unlink()
    project.rules(shape("tag"))
    done = project.keyproof("run", WORKFLOW, "--state", project.state, cwd="/")
    assert done.report["globalRuleResults"][0]["ruleId"] == "Serial_Once"


def test_turtle_beside_its_rule_set(project, write):
    write("rulesets/rules.RuleSetVersion.yaml", "ruleSetExternalId: rules\nversion: 1.10\n")
    project.view(version="1.10")
    assert "rules.ttl" in project.refusal()
    write("rulesets/rules.ttl", PREFIXES + shape("serial"))
    project.deploy()
    project.run()
    assert project.records()[0]["ruleSetVersion"] == "1.10"


def test_published_version_never_changes(project):
    project.deploy()
    project.rules("# The same rules.\n" + shape("serial=Serial_Once"))
    project.deploy()
    project.rules(shape("tag=Serial_Once"))
    assert "give these rules a new version" in project.refusal()


@pytest.mark.parametrize("is_deployed", [False, True])
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (
            {"indexes": ["tag"]},
            "Pump.yaml:3: the property 'serial' of the view Pump is not indexed",
        ),
        ({"uniqueness_cron": "61 * * * *"}, "Pump.yaml:5: the cron '61 * * * *' has '61'"),
        ({"uniqueness_cron": "0 0 30 2 *"}, "Pump.yaml:5: the cron '0 0 30 2 *' never"),
        ({"uniqueness_cron": ""}, "needs five fields"),
        ({"version": "9"}, "Pump.yaml:4: there is no version 9 of the rule set rules"),
        ({"source": None}, "needs data"),
        ({"source": {"path": "-"}}, "no standard input"),
        ({"instance": {"externalId": "id"}}, "did you mean 'external_id'?"),
        ({"view": {"space": "plant"}}, "Pump.yaml:1: a view needs"),
    ],
)
def test_refusal_leaves_the_state_as_it_was(project, is_deployed, keys, message):
    if is_deployed:
        project.deploy()
    project.rules(shape("serial", target="Fan"), name="more")
    project.view("Fan", shacl_rules={"ruleset_references": [{"externalId": "more", "version": 1}]})
    project.view(**keys)
    assert message in project.refusal()


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("views/Bad.yaml", "view:\n  a: [1\nb: 2\n", "views/Bad.yaml:3:"),
        ("views/Bad.yaml", "a: " + "[" * 100_000, "views/Bad.yaml:1:"),
        ("views/Bad.yaml", "", "views/Bad.yaml:1: a view needs"),
        ("settings.yaml", "records:\n  mutable: maybe\n", "settings.yaml:2:"),
        (
            "rulesets/x.RuleSetVersion.yaml",
            "ruleSetExternalId: x\nversion: 1\nrules:\n  - |\n    <a> <b> <c> .\n    <a> oops .\n",
            "x.RuleSetVersion.yaml:6: not valid Turtle",
        ),
    ],
    ids=["yaml", "deep", "empty", "settings", "turtle"],
)
def test_broken_file_is_placed(project, write, name, text, message):
    project.deploy()
    write(name, text)
    assert message in project.refusal()


def test_two_views_of_one_name_are_refused(project, write, tmp_path):
    write("views/again.yml", (tmp_path / "views/Pump.yaml").read_text())
    assert "would both be the workflow" in project.refusal()


def test_wrong_folder_retires_nothing(project):
    project.deploy()
    assert project.keyproof("deploy", "views").status == 2
    assert len(project.workflows()) == 1


def test_stream_with_records_keeps_its_kind(project, write):
    project.deploy()
    project.run()
    write("settings.yaml", "records: {mutable: true}")
    assert "choose a new stream_id" in project.refusal()
    write("settings.yaml", "records: {mutable: true, stream_id: current}")
    project.deploy()
    assert project.counts() == (2, 0)


def test_warnings(project, write):
    write("settings.yaml", "records: {mutable: true}")
    project.rules(shape("serial=A", "serial=B"))
    project.view(uniqueness_corn=None)
    warnings = project.deploy().stderr
    assert "A and B are both on 'serial', so on a mutable stream they share one" in warnings
    assert "did you mean 'uniqueness_cron'?" in warnings


def test_missed_times_are_made_up_with_one_run(project):
    project.view(uniqueness_cron="0 0 31 * *")
    project.deploy("--now", "2028-01-31T00:00:00Z")
    assert project.due("2028-03-30T23:59:59Z") == []
    project.deploy("--now", "2028-09-01T00:00:00Z")
    assert project.due("2028-09-01T00:00:01Z") == [WORKFLOW]
    assert project.due("2028-09-01T00:00:02Z") == []
    (workflow,) = project.workflows()
    assert (workflow["last_run"], workflow["next_run"]) == (
        "2028-09-01T00:00:01Z",
        "2028-10-31T00:00:00Z",
    )
    assert project.due("2028-10-31T00:00:00Z") == [WORKFLOW]


def test_one_failed_run_stops_no_other(project):
    project.rules(shape("serial") + shape("serial", target="Fan") + shape("serial", target="Off"))
    project.view("Fan", source={"path": "gone.csv"})
    project.view("Off", uniqueness_cron=None)
    project.deploy("--now", "2026-01-01")
    assert project.keyproof("run", "--due", "--now", "2026-01-02").status == 2
    assert [w["last_outcome"] for w in project.workflows()] == ["error", None, "failed"]
    assert project.due("2026-01-02T00:01:00Z") == []


def test_due_without_state_is_an_error(keyproof):
    done = keyproof("run", "--due")
    assert done.status == 2
    assert "no state file" in done.stderr
