"""A data steward's day in the page: checks, scans, anomalies, datastores and workflows."""

import csv
import re

import pyarrow.parquet as pq
import pytest
from playwright.sync_api import expect
from servers import SLOW_FILTER

pytestmark = pytest.mark.integration
pytest_plugins = ["page_driver"]


def test_from_sign_in_to_a_resolved_anomaly(server, tab):
    tab.page.goto(server.url)
    tab.field("Token").fill(server.new_token("admin"))
    tab.press("Sign in")
    tab.press("Add datastore")
    tab.field("Name").fill("shop")
    tab.press("Add")

    tab.follow("New check on customers")
    tab.page.get_by_role("checkbox", name="email").check()
    tab.press("Validate")
    expect(tab.card("Validation")).to_contain_text("40.000% of 5 records (2) contain duplicate")
    expect(tab.card("Validation").get_by_role("article")).to_contain_text("ada@example.com")
    assert server.get("quality-checks")["total"] == 0

    tab.press("Save")
    expect(tab.heading).to_have_text("Unique: email")
    tab.press("Scan now")
    tab.follow("Open the anomaly")
    expect(tab.page.locator(".differs")).to_have_text(["1", "3", "London", "Paris"])
    tab.field("Note").fill("Merged in the CRM")
    tab.press("Resolve")
    expect(tab.summary).to_contain_text("Resolved")
    (anomaly,) = server.get("anomalies?archived=only")["items"]
    assert (anomaly["status"], anomaly["description"]) == ("Resolved", "Merged in the CRM")


def test_overview_never_takes_an_unscanned_or_broken_check_for_a_pass(server, tab, write):
    server.add_datastore()
    server.add_check("customers", "unique", ["id"])
    tab.open()
    expect(tab.heading).to_have_text("1 check is waiting for a scan")
    tab.follow("1 Not scanned")
    expect(tab.rows("Checks")).to_contain_text(["Not scanned"])

    tab.follow("Overview")
    tab.press("Scan now")
    expect(tab.heading).to_have_text("Every check passes")

    write("data/customers.csv", "id,email\n1\n")
    tab.press("Scan now")
    expect(tab.heading).to_have_text("1 check could not run")


def test_checks_are_searched_and_a_section_link_loads_them_again(server, tab):
    server.add_datastore()
    server.add_check("customers", name="keys")
    tab.open("checks")
    server.add_check("customers", "notNull", name="gaps")
    tab.follow("Checks")
    expect(tab.rows("Checks")).to_contain_text(["keys", "gaps"])
    tab.field("Search").fill("nothing like it")
    tab.field("Search").press("Enter")
    expect(tab.main).to_contain_text("Nothing matches")
    expect(tab.field("Search")).to_be_focused()
    tab.press("Clear filters")
    expect(tab.rows("Checks")).to_have_count(2)


def test_form_shows_errors_in_place(server, tab):
    server.add_datastore()
    twin = server.add_check("customers", "unique", ["email"])["id"]
    tab.open("checks/new")
    tab.press("Save")
    expect(tab.page.get_by_role("group", name="Fields")).to_contain_text("at least one field")

    tab.page.get_by_role("checkbox", name="email").check()
    tab.field("Filter (optional)").fill("city = = 'Paris'")
    tab.press("Validate")
    expect(tab.field("Filter (optional)")).to_be_focused()
    expect(tab.field("Filter (optional)")).to_have_accessible_description(re.compile(r"\^"))
    expect(tab.page.locator(".problem .columns")).to_have_css("white-space", "pre")

    tab.field("Filter (optional)").fill("")
    tab.press("Save")
    tab.follow("Open it")
    expect(tab.page).to_have_url(f"{server.url}/#/checks/{twin}")


def test_form_saves_each_option_and_editing_keeps_them(server, tab, write_parquet):
    people = {"id": [1, 2], "address": [{"city": "Oslo"}, {"city": "oslo"}]}
    write_parquet("data/people.parquet", people)
    server.add_datastore()
    tab.open("checks/new")
    tab.field("Container").select_option(label="people")
    tab.field("Nested field or expression").fill("address.city")
    tab.press("Add")
    tab.page.get_by_role("checkbox", name="id bigint").check()
    tab.field("Upper and lower case").check()
    tab.page.get_by_text("More options").click()
    tab.field("Coverage (%)").fill("101")
    tab.page.get_by_text("More options").click()
    tab.press("Save")
    expect(tab.field("Coverage (%)")).to_be_focused()
    tab.field("Coverage (%)").fill("99.9")
    for rule in ["Distinct Count", "Not Null", "Unique"]:
        tab.page.get_by_role("radio", name=rule).check()
    tab.field("NULLs").select_option("skip-any")
    tab.field("Tags").fill("crm\ndaily")
    tab.press("Validate")
    expect(tab.card("Validation")).to_contain_text("Passed")
    tab.field("Filter (optional)").fill("id > 0")
    expect(tab.card("Validation")).not_to_contain_text("Passed")
    tab.press("Save as draft")

    tab.follow("Edit")
    tab.field("Name").fill("one person a city")
    tab.field("Filter (optional)").fill("")
    tab.press("Save")
    expect(tab.heading).to_have_text("one person a city")
    (check,) = server.get("quality-checks")["items"]
    wanted = {
        "fields": [{"name": "address.city"}, {"name": "id"}],
        "coverage": 0.999,
        "nulls": "skip-any",
        "normalize": ["casefold"],
        "tags": ["crm", "daily"],
        "filter": None,
        "status": "Draft",
    }
    assert {key: check[key] for key in wanted} == wanted


def test_distinct_count_history_and_archiving(server, tab, write):
    server.add_datastore()
    tab.open("checks/new")
    tab.page.get_by_role("radio", name="Distinct Count").check()
    tab.page.get_by_role("radio", name="city").check()
    tab.field("Number of values").fill("2")
    tab.press("Save")
    tab.press("Scan now")
    expect(tab.card("Latest result")).to_contain_text("the distinct count is 3")
    write("data/customers.csv", "id,city\n1,Oslo\n")
    tab.press("Scan now")
    expect(tab.page.locator(".chart .sign")).to_have_text(["✕", "✓"])
    tab.page.get_by_text("Show as a table").click()
    expect(tab.rows("History")).to_contain_text(["Passed", "Failed"])

    tab.press("Archive")
    tab.confirm("Archive")
    expect(tab.summary).to_contain_text("Discarded")
    tab.press("Restore")
    expect(tab.summary).to_contain_text("Passed")


def test_anomaly_tells_look_alike_values_apart_and_downloads_them(server, tab, write_parquet):
    names = [None, "", "NULL", " Ada", "A\u200bda", "Ada"]
    write_parquet("data/people.parquet", {"id": [1] * 6, "name": names})
    server.add_datastore()
    server.add_check("people", "unique", ["id"])
    server.scan()
    tab.open("anomalies/1")
    cells = tab.page.locator(".differs")
    expect(cells).to_have_text(["NULL", "empty", "NULL", "·Ada", "AU+200Bda", "Ada"])
    expect(cells.locator(".absent")).to_have_text(["NULL", "empty"])

    with tab.download("Kept rows as CSV").open(encoding="utf-8") as kept:
        assert [row["name"] for row in csv.DictReader(kept)][2:] == names[2:]
    assert pq.read_table(tab.download("Every failing row as Parquet"))["name"].to_pylist() == names


def test_scans_and_schedules(server, tab):
    server.add_datastore()
    server.add_check("customers", "unique", ["email"])
    tab.open("scans")
    tab.press("New scan")
    tab.confirm("Start scan")
    expect(tab.rows("Scans").first).to_contain_text("1 check failed, 1 new anomaly")

    tab.press("New schedule")
    tab.field("Cron").fill("61 * * * *")
    tab.confirm("Add schedule")
    expect(tab.field("Cron")).to_have_attribute("aria-invalid", "true")
    tab.field("Cron").fill("0 6 29 2 *")
    tab.confirm("Add schedule")
    tab.press("Edit")
    tab.field("What to run").select_option("sync")
    tab.confirm("Save")
    expect(tab.rows("Schedules")).to_contain_text(["Sync of shop"])
    tab.press("Edit")
    expect(tab.field("What to run")).to_have_value("sync")
    tab.field("Cron").fill("0 7 29 2 *")
    tab.confirm("Save")
    expect(tab.rows("Schedules")).to_contain_text([re.compile("Sync of shop.*0 7 29")])
    tab.press("Pause")
    expect(tab.rows("Schedules")).to_contain_text(["Paused"])
    tab.press("Delete")
    tab.confirm("Delete")
    expect(tab.card("Schedules")).to_contain_text("Nothing is scheduled")


def test_a_scan_shows_its_progress_on_every_view_until_it_is_aborted(server, tab, write):
    write("data/big.csv", "id\n" + "123456\n" * 3_000_000)
    write("data/a.csv", "id\n1\n1\n")
    server.add_datastore()
    server.add_check("a")
    server.add_check("big", filter=SLOW_FILTER)
    server.begin()
    tab.open()
    expect(tab.page.get_by_role("progressbar", name="Scan of shop")).to_be_visible()
    tab.follow("Scans")
    expect(tab.rows("Scans").first).to_contain_text("Running")
    expect(tab.card("In progress")).to_contain_text("1 of 2 containers")
    tab.press("Abort")
    expect(tab.rows("Scans").first).to_contain_text(re.compile("Aborted.*1 check failed"))
    expect(tab.page.get_by_role("progressbar")).to_have_count(0)


def test_an_admin_syncs_mends_and_deletes_a_datastore(server, tab, write):
    server.add_datastore()
    write("data/old.csv", "café,id\nx,1\n".encode("latin1"))
    tab.open("datastores/1", role="admin")
    tab.press("Sync")
    expect(tab.rows("Containers")).to_contain_text(["Available", "Unreadable"])

    tab.follow("old")
    tab.press("Read options")
    tab.field("Encoding").fill("latin1")
    tab.confirm("Save")
    expect(tab.rows("Fields")).to_contain_text(["café", "id"])

    tab.follow("shop")
    tab.press("Edit")
    tab.field("Webhook URL (optional)").fill(f"{server.url}/hook")
    tab.confirm("Save")
    expect(tab.card("Details")).to_contain_text("127.0.0.1")
    tab.press("Delete")
    tab.confirm("Delete")
    expect(tab.main).to_contain_text("There are no datastores yet")


def test_a_workflow_runs_and_calls_out_its_overflow(server, tab, deploy_example):
    deploy_example()
    tab.open("workflows")
    expect(tab.rows("Workflows")).to_contain_text(["Not run"])
    tab.follow("dq-Pump-uniqueness")
    expect(tab.heading).to_have_text("dq-Pump-uniqueness")
    tab.press("Run now")
    expect(tab.main).to_contain_text("The latest run overflowed")
    tab.follow("1 Value overflow")
    expect(tab.rows("Records")).to_have_count(1)
    expect(tab.rows("Records")).to_contain_text('"UNKNOWN" is shared by 105 instances')
    tab.follow("Overview")
    expect(tab.card("Workflows that need attention")).to_contain_text("dq-Pump-uniqueness")


def test_suggested_checks_are_added_once(server, tab):
    server.add_datastore()
    server.add_check("customers", "notNull", ["id"])
    tab.open("datastores/containers/1")
    tab.press("Suggest checks")
    expect(tab.page.get_by_role("checkbox", name="Unique: id")).to_be_checked()
    tab.page.get_by_role("checkbox", name="Unique: email, city").check()
    tab.confirm("Add checks")
    expect(tab.page.get_by_text("Added 2 checks; it had 1 already.")).to_be_visible()
    expect(tab.rows("Checks")).to_have_count(3)
