"""Computed keys, periods, history and Exists In, made and read in the page."""

import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.integration
pytest_plugins = ["page_driver"]


@pytest.fixture
def form(server, tab, write):
    """A new check of orders, which is the container 2."""
    write("data/orders.csv", "id,buyer,since,until\n7,1,1,5\n7,9,4,\n8,9,1,2\n8,9,2,3\n")
    write("data/past.csv", "id,buyer,since,until\n8,3,0,1\n")
    server.add_datastore()
    tab.open("checks/new?container=2")
    return tab


def box(tab, name):
    return tab.page.get_by_role("checkbox", name=name)


def save(tab, title):
    tab.press("Save")
    expect(tab.heading).to_have_text(title)


def test_exists_in_is_made_kept_as_a_draft_and_merged(server, form):
    form.page.get_by_role("radio", name="Exists In").check()
    box(form, "buyer").check()
    form.press("Validate")
    expect(form.field("Must exist in")).to_have_accessible_description(
        "Choose the container to look in."
    )
    form.field("Must exist in").select_option(label="customers")
    form.field("Look for buyer in the field").fill("id")
    target_filter = form.field("Filter on that container (optional)")
    target_filter.fill("town <> 'Oslo'")
    form.page.reload()
    expect(form.field("Look for buyer in the field")).to_have_value("id")
    form.press("Validate")
    expect(target_filter).to_have_attribute("aria-invalid", "true")
    target_filter.fill("city <> 'Oslo'")
    form.press("Validate")
    expect(form.card("Validation")).to_contain_text("Missing keys1")
    expect(form.card("Validation")).to_contain_text("3 rows · no match in customers")
    save(form, "Exists In customers: buyer")
    expect(form.card("Definition")).to_contain_text("Must exist inshop / customers")

    form.follow("Edit")
    target_filter.fill("")
    server.put("quality-checks/1", {"references": {"container": "past", "fields": ["id"]}})
    form.press("Save")
    expect(form.conflict).to_contain_text("Must exist inTheirs: past")
    form.press("Save with their change")
    expect(form.heading).to_have_text("Exists In past: buyer")


def test_a_period_gives_way_to_history_whose_rows_are_marked(server, form):
    box(form, "id").first.check()
    form.page.get_by_text("Period and history").click()
    form.field("Starts at").fill("since")
    form.press("Validate")
    expect(form.field("Ends at")).to_be_focused()
    form.field("Ends at").fill("until")
    form.press("Validate")
    expect(form.card("Validation")).to_contain_text("2 rows · their periods overlap")
    save(form, "Unique over time: id")

    form.follow("Edit")
    form.field("Starts at").fill("")
    form.field("Ends at").fill("")
    box(form, "past").check()
    save(form, "Unique against past: id")
    server.scan()
    form.visit("anomalies/1")
    expect(form.main).to_contain_text("Already in history2")
    expect(form.main).to_contain_text("3 rows, 1 in history")
    expect(form.page.get_by_role("columnheader").filter(has_text="History")).to_have_count(1)


def test_all_columns_but_some_and_an_expression(server, form):
    box(form, "All columns").check()
    box(form, "since").uncheck()
    box(form, "until").uncheck()
    form.press("Validate")
    expect(form.card("Validation")).to_contain_text("Duplicate groups1")
    save(form, "Unique: all columns except (since, until)")
    assert server.get("quality-checks/1")["fields"] == [{"name": "* except (since, until)"}]

    form.follow("Edit")
    expect(box(form, "buyer")).to_be_checked()
    expect(box(form, "since")).not_to_be_checked()
    box(form, "All columns").uncheck()
    form.field("Nested field or expression").fill("concat(id, '-', since)")
    form.press("Add")
    save(form, "Unique: concat(id, '-', since)")
