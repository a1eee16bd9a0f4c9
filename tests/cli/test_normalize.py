"""Case folding and NFC agree with Python's on the hardest letters."""

import unicodedata

import pytest


@pytest.mark.parametrize("steps", [["nfc"], ["casefold"], ["casefold", "nfc"]])
def test_normalizing_keeps_letters_that_grow_or_do_not_join(keyproof, write, steps):
    labels = ["가", "가\u11a7", "\u0390" * 50, "\u1fd3" * 50, "\U0001d160" * 9, "\ufb2c", "ß", "SS"]
    write("a.csv", "label\n" + "\n".join(labels) + "\n")
    run = keyproof.check("a.csv", "--unique", "label", "--normalize", ",".join(steps))
    forms = [label.casefold() if "casefold" in steps else label for label in labels]
    forms = [unicodedata.normalize("NFC", form) if "nfc" in steps else form for form in forms]
    assert run.only["anomalous_records"] == sum(forms.count(form) > 1 for form in forms)
