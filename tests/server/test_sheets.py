"""A workbook's sheets as containers."""

import pytest
from handmade_workbook import workbook

ORDERS = [["id", "note"], [1, "a"], [1, "b"]]
CLEAN = [["id", "note"], [1, "a"]]
PEOPLE = [["id", "name"], [1, "Ann"]]


@pytest.fixture
def save(server, write):
    """Writes the workbook, syncs, and gives each container's sheet and status."""
    server.add_datastore()

    def save_book(**sheets):
        write("data/book.xlsx", workbook(sheets) if sheets else "half written")
        server.sync()
        return {
            item["name"]: (item["sheet"], item["status"]) for item in server.items("containers")
        }

    return save_book


def verdict(server, check):
    server.scan()
    return server.get(f"quality-checks/{check['id']}")["last_result"]["result"]


def test_each_sheet_with_values_is_a_container(server, save):
    both = {"book.Old": ("Old", "Available"), "book.New": ("New", "Available")}
    assert save(Old=CLEAN, New=ORDERS, Empty=[]) == both
    assert [field["name"] for field in server.container("book.New")["fields"]] == ["id", "note"]
    old, new = server.add_check("book.Old"), server.add_check("book.New")
    assert (verdict(server, old), verdict(server, new)) == ("passed", "failed")
    assert save() == {"book.Old": ("Old", "Unreadable"), "book.New": ("New", "Unreadable")}
    assert save(New=ORDERS, Old=CLEAN) == both
    assert save(New=ORDERS) == both | {"book.Old": ("Old", "Missing")}
    server.scan()
    last = server.get(f"quality-checks/{old['id']}")["last_result"]
    assert last is None or last["result"] == "error"


def test_a_container_stays_with_its_data_as_sheets_come(server, save):
    assert save(Sheet1=ORDERS) == {"book": (None, "Available")}
    check = server.add_check("book")
    assert save(Renamed=ORDERS) == {"book": (None, "Available")}
    expected = {"book": ("Orders", "Available"), "book.People": ("People", "Available")}
    assert save(People=PEOPLE, Orders=ORDERS) == expected
    assert save(People=PEOPLE, Orders=ORDERS) == expected
    assert verdict(server, check) == "failed"


@pytest.mark.parametrize("later", [ORDERS, [["id", "note", "new"], *ORDERS[1:]]])
def test_of_two_sheets_alike_neither_is_taken_unasked(server, save, later):
    save(Jan=CLEAN)
    check = server.add_check("book")
    assert save(Jan=CLEAN, Feb=later) == {
        "book": (None, "Unreadable"),
        "book.Jan": ("Jan", "Available"),
        "book.Feb": ("Feb", "Available"),
    }
    assert verdict(server, check) == "error"


def test_a_scan_takes_no_other_table_for_its_fields(server, save, write):
    save(Orders=ORDERS)
    check = server.add_check("book")
    write("data/book.xlsx", workbook({"Orders": [["key"], [1], [1]], "People": PEOPLE}))
    assert verdict(server, check) == "error"


def test_a_container_with_the_read_option_stands_for_that_sheet(server, save):
    save(Feb=ORDERS)
    server.put(f"containers/{server.container('book')['id']}", {"read_options": {"sheet": "Feb"}})
    check = server.add_check("book")
    found = save(Jan=CLEAN, Feb=ORDERS)
    assert found == {"book": ("Feb", "Available"), "book.Jan": ("Jan", "Available")}
    assert verdict(server, check) == "failed"
