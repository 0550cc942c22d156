"""The manual stays true: its links lead somewhere, its programs run and its figures agree."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from rescore.report.settings_page import settings_page

ROOT = Path(__file__).parents[1]
README = ROOT / "README.md"
PAGES = [README, ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
LINK = re.compile(r"\]\(([^):#]*)(?:#([^)]+))?\)")
FIGURE = re.compile(r"\d+\.\d+")


def text(page):
    return page.read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links(page):
    for name, anchor in LINK.findall(text(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", text(target).lower())
            assert anchor in {re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in titles}, anchor


def test_the_contents_list_every_page():
    listed = {name for name, _ in LINK.findall(text(ROOT / "docs/README.md"))}
    assert {page.name for page in ROOT.glob("docs/*.md")} - listed == {"README.md"}


def test_each_figure_of_the_readme_is_on_a_page_that_its_finding_cites():
    findings = text(README).split("\n## Findings")[1].split("\n## ")[0].split("\n- ")[1:]
    assert len(findings) > 4
    for finding in findings:
        cited = "".join(text(ROOT / name) for name, _ in LINK.findall(finding) if ".md" in name)
        assert set(FIGURE.findall(finding)) <= set(FIGURE.findall(cited)), finding


@pytest.mark.slow
@pytest.mark.parametrize("page", ["README.md", "docs/tutorial.md", "docs/forecasting.md"])
def test_a_program_prints_what_its_comments_say(page, tmp_path):
    program = "".join(re.findall(r"```python\n(.*?)```", text(ROOT / page), re.DOTALL))
    printed = subprocess.check_output(
        [sys.executable, "-c", program],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        text=True,
    )
    promised = re.findall(r"(?m)^print\(.*\)  # (.*)", program)
    assert promised and printed.splitlines() == promised


def test_the_table_of_settings_is_current():
    assert text(ROOT / "docs/settings.md") == settings_page(), "Run `make reference`."
