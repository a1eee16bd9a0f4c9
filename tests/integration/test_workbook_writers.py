"""Workbooks that other programs wrote must have the cells that openpyxl reads in them."""

import datetime
import json
import random
from decimal import Decimal

import openpyxl
import pytest
import xlsxwriter
from openpyxl.utils.datetime import CALENDAR_MAC_1904

pytestmark = pytest.mark.integration

FORMATS = {
    datetime.datetime: "d/m/yy h:mm:ss.000",
    datetime.date: "[$-F800]dddd",
    datetime.time: "h:mm AM/PM",
    datetime.timedelta: "[h]:mm",
    float: '#,##0.00 "CHF"',
}


def random_cell(rng):
    moment = datetime.datetime(1905, 1, 1) + datetime.timedelta(
        milliseconds=rng.randrange(5 * 10**12)
    )
    return rng.choice(
        [
            *(None, True, False, moment, moment.date(), moment.time()),
            *(rng.randrange(-(10**15), 10**15), rng.random() * 10 ** rng.randrange(-30, 30)),
            datetime.timedelta(seconds=rng.randrange(10**6)),
            "".join(rng.choices(["007", " ", "\n", "é", "😀", "<&>", '"', ",", "x" * 300], k=3))
            + ".",
        ]
    )


def with_openpyxl(path, rows, **options):
    book = openpyxl.Workbook()
    for name, value in options.items():
        setattr(book, name, value)
    for row in rows:
        book.active.append(row)
    book.save(path)


def with_xlsxwriter(path, rows, **options):
    with xlsxwriter.Workbook(path, options) as book:
        styles = {kind: book.add_format({"num_format": code}) for kind, code in FORMATS.items()}
        sheet = book.add_worksheet()
        book.add_chartsheet().set_chart(chart := book.add_chart({"type": "line"}))
        chart.add_series({"values": "=Sheet1!$A$2:$A$3"})
        for line, row in enumerate(rows):
            for column, value in enumerate(row):
                sheet.write(line, column, value, styles.get(type(value)))


def agree(text, value):
    if isinstance(value, bool):
        return text == str(value).lower()
    if isinstance(value, int | float):
        return Decimal(text) == Decimal(repr(value))
    if isinstance(value, datetime.timedelta):
        hours, minutes, seconds = map(float, text.split(":"))
        return datetime.timedelta(hours=hours, minutes=minutes, seconds=seconds) == value
    if isinstance(value, datetime.date | datetime.time):
        return type(value).fromisoformat(text) == value
    return text == value


def differences(keyproof, path):
    """Every row has the same key, so all are failed rows."""
    out = keyproof.folder / "rows.jsonl"
    assert keyproof.check(path, "--unique", "k", "--failed-rows", out).status == 1
    found = [json.loads(line) for line in out.read_bytes().splitlines()]
    header, *rows = openpyxl.load_workbook(path, data_only=True).worksheets[0].values
    return [
        (ours[name], value)
        for ours, row in zip(found, rows, strict=True)
        for name, value in zip(header, row, strict=True)
        if not agree(ours[name], value)
    ]


@pytest.mark.parametrize(
    ("writer", "options"),
    [
        (with_openpyxl, {}),
        (with_openpyxl, {"iso_dates": True}),
        (with_openpyxl, {"epoch": CALENDAR_MAC_1904}),
        (with_xlsxwriter, {}),
        (with_xlsxwriter, {"constant_memory": True, "date_1904": True, "use_zip64": True}),
    ],
)
def test_cells_are_those_that_openpyxl_reads(keyproof, tmp_path, writer, options):
    rng = random.Random(0)
    rows = [list("kabcd"), *([0, *(random_cell(rng) for _ in range(4))] for _ in range(700))]
    writer(tmp_path / "t.xlsx", rows, **options)
    assert differences(keyproof, tmp_path / "t.xlsx") == []
