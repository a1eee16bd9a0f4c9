"""Seeds of the workbook target: a whole archive, or its parts with zeros between them."""

import zipfile

import handmade_workbook as hand
from handmade_workbook import Xml, stored

STRINGS = [
    "<t>id</t>",
    "<r><rPr><b/></rPr><t>é&amp;&#8364;</t></r><rPh><t>x</t></rPh>",
    '<t xml:space="preserve">_xD83D__xDE00_\n]]</t>',
    f"<t>{'long ' * 52}</t>",
]
FORMATS = [14, "[h]:mm:ss.0", '[Red]0.0 "d";\\y']


def seeds(rng):
    cells = [
        *(stored(number, "s") for number in range(len(STRINGS))),
        *(
            stored(text, style=n % 4)
            for n, text in enumerate(["1e-7", "60", "-1.5", "0.1234567890123"])
        ),
        *(stored(text, "d") for text in ["2025-03-01T08:00:00.5Z", "08:00:00", "P1DT2H3M4.5S"]),
        *(stored(45717.333333333336, style=1), stored(1, "b"), stored("#N/A", "e"), "a_x000D_"),
        *map(Xml, ['<c r="XFD"><f>1</f></c>', "<c><v><![CDATA[1]]></v><!-- c --></c>"]),
    ]
    for number in range(8):
        rows = [["id", "n"], *([rng.choice(cells[:-2]), rng.choice(cells)] for _ in range(5))]
        parts = hand.parts(rows, STRINGS, FORMATS, from_1904=number % 2)
        yield "\0".join(reversed(list(parts.values())[2 * (number > 0) :])).encode()
    sheets = {"A": [["id", "n"], [1, 2]], "B": [["id"], ["n"]]}
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        yield hand.zipped(hand.parts(sheets), method)
