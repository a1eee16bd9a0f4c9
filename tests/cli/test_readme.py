"""The manual's examples print what the manual shows."""

import re
import shlex

import pytest
from conftest import ROOT


@pytest.mark.parametrize("page", ["README.md", "docs/filters.md"])
def test_example_output_is_real(keyproof, page):
    text = (ROOT / page).read_text()
    examples = re.findall(r"```console\n\$ build/keyproof (.*?)\n(.*?)```", text, re.DOTALL)
    assert examples
    for arguments, shown in examples:
        run = keyproof(*shlex.split(arguments), cwd=ROOT)
        assert run.stdout == shown
