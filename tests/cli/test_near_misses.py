"""A class, property, space or view that matches nothing, while the data has one much like it."""

import json

import pytest
from projects import PREFIXES, kinds, shape

OTHER = "@prefix w: <urn:plant:v2:> .\n"


@pytest.fixture
def on_graph(keyproof, write):
    def check(shape, data):
        write("data.ttl", PREFIXES + OTHER + data)
        write("shapes.ttl", f"{PREFIXES} v:Keys {shape} .")
        return keyproof.check("data.ttl", "-c", "shapes.ttl")

    return check


@pytest.mark.parametrize(
    ("target", "data", "near_miss"),
    [
        ("sh:targetClass v:Pump", "v:a a w:Pump", "v2:Pump"),
        ("sh:targetClass v:Pump", "v:a a v:pump", "Pump/pump"),
        ("sh:targetClass v:Pmup", "v:a a v:Pump", "Pump/Pump"),
        ("sh:targetClass v:Pump", "v:Jet rdfs:subClassOf w:Pump . v:a a v:Jet", "v2:Pump"),
        ("sh:targetClass v:Pump, v:Valve", "v:b a v:Pump . v:a a v:Valves", "Pump/Valves"),
        ("sh:targetSubjectsOf v:site", "v:a w:site 1", "v2:site"),
        ("sh:targetObjectsOf v:feeds", "v:b w:feeds v:a . v:a a v:Pump", "v2:feeds"),
        ("sh:targetNode v:a", "w:a a v:Pump", "v2:a"),
    ],
)
def test_a_target(on_graph, target, data, near_miss):
    run = on_graph(f'{target} ; dqs:unique "serial"', f"{data} ; v:serial 1 .")
    assert (run.status, f"{near_miss}>; correct" in run.only["message"]) == (2, True)


@pytest.mark.parametrize(
    ("data", "result"),
    [
        ("v:a a v:Valve ; v:serial 1 .", "unasserted"),
        ("v:a a v:Pump2 ; v:serial 1 .", "unasserted"),
        ("v:a a v:Pump ; v:serial 1 . v:b a w:Pump ; v:serial 1 .", "passed"),
        ("v:a a v:Pump ; v:tag 1 . v:b a v:Valve ; w:serial 1 .", "unasserted"),
        ("v:a a v:Pump ; w:serial 1 . v:b a v:Pump ; w:serial 1 .", "error"),
    ],
)
def test_only_near_misses_among_the_shapes_own_nodes_count(on_graph, data, result):
    run = on_graph("sh:targetClass v:Pump ; sh:uniqueValuesFor v:serial", data)
    assert run.only["result"] == result


@pytest.mark.parametrize(
    ("spaces", "status"),
    [
        (["North"], 2),
        (["nroth"], 2),
        (["site_1", "nort"], 2),
        (["site-1"], 2),
        (["site_1", "site_2", "south"], 0),
        (["site_1", "north", "North"], 1),
    ],
)
def test_instance_spaces(project, write, spaces, status):
    write("pumps.csv", "space,externalId,serial\nnorth,p0,a\nnorth,p1,a\nsite_1,p2,b\n")
    project.view(instance_spaces=spaces)
    project.deploy()
    done = project.run()
    assert (done.status, "but some are in" in done.stderr) == (status, status == 2)
    assert ("pass" in kinds(project.records())) == (status == 0)
    assert project.keyproof("duplicates", "--workflow", "dq-Pump-uniqueness").status == status


@pytest.mark.parametrize(
    ("name", "space", "view", "status"),
    [
        ("p1", "plant", "Pump/v2", 2),
        ("p1", "site", "Pump/v1", 2),
        ("p1", "plant", "pumps/v1", 2),
        ("p1", "plant", "Valve/v1", 0),
        ("p0", "plant", "Pump/v2", 0),
    ],
)
def test_an_instance_on_a_page(project, write, name, space, view, status):
    items = [
        {"externalId": "p0", "properties": {"plant": {"Pump/v1": {"serial": 7}}}},
        {"externalId": name, "properties": {space: {view: {"serial": 7}}}},
    ]
    write("page.json", json.dumps({"items": items}))
    project.view(source={"path": "../page.json"})
    project.deploy()
    done = project.run()
    assert (done.status, f"has properties[{space}][{view}]" in done.stderr) == (status, status == 2)


@pytest.mark.parametrize("stray", [shape("tag", target="pumps"), 'v:Loose dqs:unique "tag" .'])
def test_a_rule_that_would_never_run_is_not_deployed(project, stray):
    project.rules(shape("serial") + stray)
    assert "unique_tag applies to no view" in project.refusal()


def test_a_class_may_be_like_that_of_another_view(project):
    project.rules(shape("serial") + shape("tag", target="Sump"))
    project.view("Sump")
    assert len(project.deploy().report) == 2


def test_a_slip_does_not_leave_a_view_without_rules(project):
    project.view(shacl_rules={"ruleset_reference": [{"externalId": "rules", "version": "1"}]})
    assert "did you mean 'ruleset_references'?" in project.refusal()
