"""The README's example prints what the README shows."""

import re
import shlex

from conftest import ROOT


def test_example_output_is_real(keyproof):
    readme = (ROOT / "README.md").read_text()
    examples = re.findall(r"```console\n\$ build/keyproof (.*?)\n(.*?)```", readme, re.DOTALL)
    assert examples
    for arguments, shown in examples:
        run = keyproof(*shlex.split(arguments), cwd=ROOT)
        assert (run.stdout, run.stderr) == (shown, "")
