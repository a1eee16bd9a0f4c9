"""The manual's examples print what the manual shows."""

import os
import re
import shlex
import subprocess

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


def test_example_project_walks_from_overflow_to_pass(keyproof, tmp_path):
    text = (ROOT / "docs/workflows.md").read_text()
    lines = "".join(re.findall(r"```console\n(.*?)```", text, re.DOTALL)).splitlines()
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    done = subprocess.run(
        ["sh", "-c", "\n".join(line[2:] for line in lines if line.startswith("$ "))],
        cwd=tmp_path,
        env=os.environ | {"PATH": f"{keyproof.binary.parent}:{os.environ['PATH']}"},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.stdout.splitlines() == [line for line in lines if not line.startswith("$ ")]
