"""The README's figures stand in the pages that it cites, and every link leads somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
LINK = re.compile(r"\]\(([^):#]*)(?:#([^)]+))?\)")
FIGURE = re.compile(r"\d+\.\d+")


def text(page):
    return page.read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for name, anchor in LINK.findall(text(page)):
        target = page.parent / name if name else page
        assert target.exists(), name
        if anchor:
            titles = re.findall(r"(?m)^#+ (.*)", text(target).lower())
            assert anchor in {re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in titles}, anchor


def test_each_figure_of_the_readme_is_on_a_page_that_its_finding_cites():
    findings = text(PAGES[0]).split("\n## Findings")[1].split("\n## ")[0].split("\n- ")[1:]
    assert len(findings) > 4
    for finding in findings:
        cited = "".join(text(ROOT / name) for name, _ in LINK.findall(finding) if ".md" in name)
        assert set(FIGURE.findall(finding)) <= set(FIGURE.findall(cited)), finding
