"""The read options that settle a doubt, set in the page."""

import pytest
from handmade_workbook import workbook
from playwright.sync_api import expect

pytestmark = pytest.mark.integration
pytest_plugins = ["page_driver"]


def test_a_scan_in_doubt_passes_once_the_options_settle_it(server, tab, write):
    write("data/orders/a.csv", "id,v\n# x,y\nNULL,a\n2,b\n,end\n")
    write("data/orders/a.csv.1", "id,v\n,a\n,b\n")
    server.add_datastore()
    server.add_check(rule="notNull", filter="v <> 'end'")
    assert server.scan()["result"] != "success"

    tab.open("datastores/1", role="admin")
    tab.follow("orders")
    tab.press("Read options")
    tab.field("Comment lines start with").fill("#")
    tab.field("Lines of the footer").fill("1")
    tab.field("Files to leave out").fill("*.1")
    for label in ["NULL are values", "short row", "that a file lacks"]:
        tab.page.get_by_label(label).check()
    tab.confirm("Save")
    expect(tab.page.get_by_text("Read options saved.")).to_be_visible()
    assert server.container("orders")["read_options"] == {
        "comment": "#",
        "skip_footer": 1,
        "exclude": ["*.1"],
        "null_values": [""],
        "pad_short_rows": True,
        "allow_missing_columns": True,
    }
    assert server.scan()["result"] == "success"
    tab.press("Read options")
    expect(tab.page.get_by_label("NULL are values")).to_be_checked()


def test_options_that_are_not_touched_stay_as_they_were(server, tab):
    server.add_datastore()
    stored = {"null_values": [" NA ", "a\r\nb", ""], "exclude": [" *.bak"], "skip": 0}
    server.put("containers/1", {"read_options": stored})
    tab.open("datastores/containers/1", role="admin")
    tab.press("Read options")
    tab.field("Files to leave out").fill(" *.bak\n *.old ")
    tab.confirm("Save")
    expect(tab.notice).to_contain_text("Read options saved.")
    assert server.get("containers/1")["read_options"] == stored | {"exclude": [" *.bak", "*.old"]}


def test_each_sheet_of_a_workbook_is_a_container(server, tab, write):
    write("data/book.xlsx", workbook({"Q1 <orders>": [["id"], [1]], "People": [["name"], ["Ann"]]}))
    server.add_datastore()
    tab.open("datastores/1", role="admin")
    expect(tab.page.get_by_role("link", name="book.People", exact=True)).to_be_visible()
    tab.follow("book.Q1 <orders>")
    expect(tab.card("Reading")).to_contain_text("SheetQ1 <orders>")
    tab.press("Read options")
    tab.field("Texts that mean NULL").fill("NA")
    tab.confirm("Save")
    expect(tab.notice).to_contain_text("Read options saved.")
    expect(tab.card("Reading")).to_contain_text("SheetQ1 <orders>")
