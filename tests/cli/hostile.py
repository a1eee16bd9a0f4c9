"""Text that would break out of markup, in every place where a report can show users' text."""

import json

MARKUP = "</style></title><script>x</script>]]><!--&amp;\"'"
TEXT = MARKUP + "\x1b\x0b\r\x7f\x85\u202e\ufffe\uffff"
SHOWN = MARKUP + r"\x1b\x0b\r\x7f\u0085\u202e\ufffe\uffff"
FILE_SHOWN = 'd/<b>&"\\x01\\xe9.jsonl'


def write_checks(write):
    """Writes checks.json: a failed Unique check, a failed Not Null check and one in error."""
    rows = [{"k": f"key{TEXT}\0", f"column{TEXT}": f"{n}{TEXT}", "n": None} for n in (1, 2)]
    write('d/<b>&"\x01\udce9.jsonl', "".join(json.dumps(row) + "\n" for row in rows))
    literal = TEXT.replace("'", "\\'")
    checks = [
        {"rule": "unique", "fields": ["k"], "name": f"check{TEXT}", "filter": f"k <> '{literal}'"},
        {"rule": "notNull", "fields": ["n"], "anomaly_message_field": "k"},
        {"rule": "unique", "fields": [f"missing{TEXT}"]},
    ]
    container = f"container{TEXT}"
    document = {
        "containers": {container: {"path": "d"}},
        "checks": [check | {"container": container} for check in checks],
    }
    write("checks.json", json.dumps(document))
