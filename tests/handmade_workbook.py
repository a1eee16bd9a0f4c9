"""Workbooks written from ECMA-376 with the standard library alone, so that any part can be odd."""

from xml.sax.saxutils import escape, quoteattr

from archives import zipped

MAIN = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
RELATIONS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
PACKAGE = "http://schemas.openxmlformats.org/package/2006/relationships"


class Xml(str):
    """Markup, where a cell or a sheet's rows are expected."""


def stored(value, kind="n", style=0):
    return Xml(f'<c t="{kind}" s="{style}"><v>{value}</v></c>')


def cell(value):
    if isinstance(value, Xml):
        return value
    if isinstance(value, str):
        return f'<c t="inlineStr"><is><t>{escape(value)}</t></is></c>'
    return "<c/>" if value is None else stored(value)


def rows_of(rows):
    if isinstance(rows, Xml):
        return rows
    return "".join(f"<row>{''.join(map(cell, row))}</row>" for row in rows)


def relationships(*targets):
    """Each is a kind and a part, and they are called r0, r1, ..."""
    items = "".join(
        f'<Relationship Id="r{number}" Type="{RELATIONS}/{kind}" Target="{target}"/>'
        for number, (kind, target) in enumerate(targets)
    )
    return f'<Relationships xmlns="{PACKAGE}">{items}</Relationships>'


def parts(sheets, strings=(), formats=(), from_1904=False):
    """`sheets` is rows, or rows by name. `strings` are markup. Style N has the Nth of `formats`,
    from 1, which are codes or built-in ids."""
    sheets = sheets if isinstance(sheets, dict) else {"S": sheets}
    listed = "".join(
        f'<sheet name={quoteattr(name)} sheetId="{number + 1}" r:id="r{number}"/>'
        for number, name in enumerate(sheets)
    )
    ids = [code if isinstance(code, int) else 200 + at for at, code in enumerate(formats)]
    codes = "".join(
        f'<numFmt numFmtId="{number}" formatCode={quoteattr(code)}/>'
        for number, code in zip(ids, formats, strict=True)
        if number >= 200
    )
    styles = "".join(f'<xf numFmtId="{number}"/>' for number in [0, *ids])
    return {
        "_rels/.rels": relationships(("officeDocument", "xl/workbook.xml")),
        "xl/_rels/workbook.xml.rels": relationships(
            *(("worksheet", f"sheet{number}.xml") for number in range(len(sheets))),
            ("sharedStrings", "strings.xml"),
            ("styles", "styles.xml"),
        ),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONS}">'
        f'<workbookPr date1904="{from_1904:d}"/><sheets>{listed}</sheets></workbook>',
        "xl/strings.xml": f'<sst xmlns="{MAIN}">{"".join(f"<si>{s}</si>" for s in strings)}</sst>',
        "xl/styles.xml": f'<styleSheet xmlns="{MAIN}"><numFmts>{codes}</numFmts>'
        f"<cellXfs>{styles}</cellXfs></styleSheet>",
        **{
            f"xl/sheet{number}.xml": f'<worksheet xmlns="{MAIN}"><dimension ref="A1"/>'
            f"<sheetData>{rows_of(rows)}</sheetData></worksheet>"
            for number, rows in enumerate(sheets.values())
        },
    }


def workbook(sheets, **options):
    return zipped(parts(sheets, **options))
