"""The programs of the pages on tasks run, and print what the pages show."""

import re
from pathlib import Path

import pytest


@pytest.mark.slow
@pytest.mark.parametrize("name", ["task-studies", "recorded-devices", "capacities"])
def test_a_page_prints_what_it_shows(name, capsys):
    page = (Path(__file__).parents[2] / f"docs/{name}.md").read_text("utf-8")
    (program,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    exec(program, {})
    assert capsys.readouterr().out == "".join(re.findall(r"```text\n(.*?)```", page, re.DOTALL))
