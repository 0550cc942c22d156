"""The manual's pages on hardware and on live signals, run as they stand."""

import re
from pathlib import Path

import pytest
from click.testing import CliRunner
from commands import succeeding, table

from rescore.cli import main

DOCS = Path(__file__).parents[2] / "docs"


def follow(page):
    """Run a page's Python and shell blocks in turn, and return the last command's result."""
    names, result = {}, None
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.S):
        if language == "python":
            exec(code, names)
            continue
        for line in code.splitlines():
            piped, command = re.fullmatch(r"(?:cat (\S+) \| )?rescore (.*)", line).groups()
            if piped:
                result = CliRunner().invoke(main, command.split(), Path(piped).read_bytes())
            else:
                result = succeeding(command)
            assert result.exit_code == 0 and "Warning" not in result.stderr, result.stderr
    return result


@pytest.mark.slow
def test_the_round_trip_through_a_device_classifies_new_signals():
    assert float(follow(DOCS / "hardware.md").stdout.split()[-1]) >= 0.95


def test_a_live_signal_changes_its_label_in_python_and_on_the_command_line(capsys):
    rows = table(follow(DOCS / "live-signals.md"))
    assert rows.label[:3].tolist() == ["slow"] * 3 and rows.label[4:].tolist() == ["fast"] * 3
    printed = rows[["start", "end", "label", "unfamiliar"]].astype(str).agg(" ".join, axis=1)
    assert capsys.readouterr().out.splitlines() == printed.tolist()
