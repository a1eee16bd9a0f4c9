"""The README's way from `make serve` to a resolved anomaly."""

import subprocess

import pytest
from conftest import ROOT
from playwright.sync_api import expect

pytestmark = pytest.mark.integration
pytest_plugins = ["page_driver"]


@pytest.fixture
def link(keyproof, tmp_path):
    command = ["scripts/serve-example", keyproof.binary, tmp_path, "127.0.0.1:0"]
    with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as process:
        yield next(line.strip() for line in process.stdout if "#token=" in line)
        process.terminate()


def test_newcomer_resolves_an_anomaly(bare_tab, link):
    tab = bare_tab
    tab.page.goto(link)
    tab.press("Scan now")
    expect(tab.heading).to_contain_text("fail")
    tab.follow("Anomalies")
    tab.rows("Anomalies").filter(has_text="line_number").get_by_role("link").first.click()
    expect(tab.page.locator(".differs")).to_have_text(["1", "3", "shipped", "returned"])
    tab.press("Resolve")
    expect(tab.summary).to_contain_text("Resolved")
