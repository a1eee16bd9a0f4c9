"""DuckDB's extensions stay within the data roots too, even while links are swapped."""

import openpyxl
import pytest
from swaps import assert_swaps_leak_nothing

pytestmark = [pytest.mark.integration, pytest.mark.usefixtures("extensions")]
pytest_plugins = ["object_store"]


def test_swapped_workbook_leaks_nothing(server):
    def make(folder, value):
        book = openpyxl.Workbook()
        for cell in ("id", value, value):
            book.active.append([cell])
        (folder / "t").mkdir()
        for name in "ab":
            book.save(folder / f"t/{name}.xlsx")

    assert_swaps_leak_nothing(server, make, ["t/b.xlsx"], reads=5, gate="t/a.xlsx")
