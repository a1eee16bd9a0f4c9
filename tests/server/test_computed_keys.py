"""Keys that are expressions or whole rows, and keys that hold for a period."""

import json

import pytest

PEOPLE = "id,email,loaded\n1,Ada@x.org,mon\n2,ada@x.org,mon\n3,bo@x.org,mon\n3,bo@x.org,tue\n"
PRICES = """sku,since,until,price
a,2026-01-01,2026-03-01,1
a,2026-03-01,,2
b,2026-01-01,2026-06-01,3
b,2026-05-01,,
"""
PERIOD = ["since", "until"]


@pytest.fixture
def office(server, write):
    write("data/people.csv", PEOPLE)
    write("data/prices.csv", PRICES)
    server.add_datastore()
    return server


def failing_rows(server):
    answer = server.request("GET", "anomalies/1/failed-rows?format=jsonl")
    return sorted(json.loads(line)["_row"] for line in answer.content.splitlines())


@pytest.mark.parametrize(
    ("part", "example", "rows"),
    [
        ("lower(email)", {"lower(email)": "ada@x.org"}, [1, 2, 3, 4]),
        ("* except (loaded)", {"id": "3", "email": "bo@x.org"}, [3, 4]),
    ],
)
def test_a_computed_key_has_one_anomaly_across_scans(office, part, example, rows):
    assert office.add_check("people", fields=[part])["fields"] == [{"name": part}]
    office.scan()
    office.scan()
    (anomaly,) = office.items("anomalies")
    assert anomaly["times_seen"] == 2
    assert {cell["name"]: cell["value"] for cell in anomaly["example"]} == example
    assert failing_rows(office) == rows


def test_a_dismissed_whole_row_stays_so_until_another_repeats(office, write):
    office.add_check("people", fields=["* except (loaded)"])
    office.scan()
    office.put("anomalies/1", {"status": "Invalid"})
    write("data/people.csv", PEOPLE + "4,cy@x.org,wed\n")
    office.scan()
    assert office.items("anomalies") == []
    write("data/people.csv", PEOPLE.replace("bo@", "di@"))
    office.scan()
    assert [item["id"] for item in office.items("anomalies?search=all+columns+except")] == [2]


@pytest.mark.parametrize(
    ("keys", "place"),
    [
        ({"fields": ["lower(skew)"]}, ["fields"]),
        ({"fields": ["rand()"]}, ["fields"]),
        ({"period": ["since", "untill"]}, ["period"]),
        ({"period": ["since"]}, ["period"]),
        ({"properties": {"period": ["since", "untill"]}}, ["properties", "period"]),
        ({"period": PERIOD, "rule": "notNull"}, ["period"]),
        ({"period": PERIOD, "filter": "nothing > 1"}, ["filter"]),
    ],
)
def test_a_refusal_names_the_key(office, keys, place):
    body = office.check_body("prices", fields=["sku"]) | keys
    for route in ["quality-checks", "quality-checks/validate"]:
        assert office.request("POST", route, body).fault[0] == ["body", *place]


def test_a_period_is_part_of_the_meaning(office):
    check = office.add_check("prices", fields=["sku"], period=PERIOD)
    assert (check["period"], check["properties"]) == (PERIOD, {"period": PERIOD})
    office.scan()
    assert office.get("anomalies/1/rows")["period"] == PERIOD
    assert failing_rows(office) == [3, 4]
    twin = office.check_body("prices", fields=["sku"], properties={"period": PERIOD})
    assert office.request("POST", "quality-checks", twin).status == 409

    kept = office.put("quality-checks/1", {"description": "prices", "properties": {}})
    assert (kept["period"], kept["open_anomaly_count"]) == (PERIOD, 1)
    cleared = office.put("quality-checks/1", {"period": None})
    assert (cleared["period"], cleared["last_result"]) == (None, None)
    assert office.get("anomalies/1")["failed_checks"][0]["quality_check"]["period"] == PERIOD
    assert failing_rows(office) == [3, 4]


def test_a_key_with_a_period_does_not_name_a_row(office, write):
    office.add_check("prices", "notNull", ["price"])
    office.add_check("prices", fields=["sku"], period=PERIOD)
    office.scan()
    (before,) = office.items("anomalies?anomaly_type=record")
    write(
        "data/prices.csv",
        PRICES.replace("b,2026-05-01,,", "b,2026-05-01,,4\nb,2020-01-01,2020-02-01,"),
    )
    office.scan()
    assert office.get(f"anomalies/{before['id']}")["status"] == "Resolved"
