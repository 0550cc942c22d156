"""What a Snakemake run prints to the console: its progress, and at the end its findings."""

import logging
import re
import textwrap
import time
from pathlib import Path

from rescore.io import archive
from rescore.io.download import without_credentials
from rescore.study.runtime.folders import OVERVIEW, TABLES

# Snakemake logs these events and lines for every job. Its log file keeps them all.
_ROUTINE_EVENTS = {
    *("workflow_started", "run_info", "resources_info"),
    *("job_info", "group_info", "job_started", "job_finished"),
}
_ROUTINE_LINES = (
    *("Select jobs to execute", "Touching output file", "Using shell"),
    *("Adding ", "Loading script code"),  # These two come from building the report.
)
_WIDTH = 100
_MOST_PROGRESS_LINES = 20
_LEAST_SECONDS_BETWEEN_LINES = 3


class Brief(logging.Filter):
    """A log filter that hides Snakemake's lines on each job, and most of its lines of progress."""

    shown_share, shown_at = 0.0, 0.0

    def filter(self, record: logging.LogRecord) -> bool:
        """Return whether to print the record. Warnings and errors are always printed."""
        fields = vars(record)
        event = fields["event"].value if fields.get("event") else None
        if event == "progress":
            return self._is_progress_due(fields["done"] / fields["total"])
        is_routine = event in _ROUTINE_EVENTS or str(record.msg).startswith(_ROUTINE_LINES)
        return record.levelno >= logging.WARNING or not is_routine

    def _is_progress_due(self, share: float) -> bool:
        now = time.monotonic()
        has_advanced = share - self.shown_share >= 1 / _MOST_PROGRESS_LINES
        if has_advanced and now - self.shown_at > _LEAST_SECONDS_BETWEEN_LINES:
            self.shown_share, self.shown_at = share, now
            return True
        return share == 1


def shorten(logger: logging.Logger) -> None:
    """Make Snakemake's console brief, and leave its log file whole."""
    for handler in logger.handlers:
        is_file = isinstance(handler, logging.FileHandler)
        if isinstance(handler, logging.StreamHandler) and not is_file:
            handler.addFilter(Brief())


def hide_credentials(record: logging.LogRecord) -> bool:
    """A log filter that removes passwords from any URL in the command line that Snakemake logs."""
    command = vars(record).get("cmd")
    if isinstance(command, str):
        url = r"\w+://[^\s'\"]+"
        record.cmd = re.sub(url, lambda found: without_credentials(found[0]), command)
    return True


def closing_lines(folders: list[str]) -> str:
    """Return each finished folder's findings. Beside an overview, a data set shows its first."""
    finished = [folder for folder in map(Path, folders) if (folder / "summary.md").exists()]
    if not finished:
        return ""
    has_overview = any(folder.name == OVERVIEW for folder in finished)
    in_full = [folder for folder in finished if folder.name in TABLES or not has_overview]
    lines = [line for folder in finished for line in _finding_lines(folder, folder in in_full)]
    pages = " and ".join(str(folder / "summary.md") for folder in in_full)
    return "\n".join([*lines, "", f"Read on in {pages}."])


def _finding_lines(folder: Path, in_full: bool) -> list[str]:
    stored = folder / "work/findings.npz"
    findings = archive.peek(stored, "findings") if stored.exists() else []
    shown = findings if in_full else findings[:1]
    wrap = textwrap.TextWrapper(_WIDTH, initial_indent="- ", subsequent_indent="  ").fill
    return ["", f"{folder.name}:", *map(wrap, shown)] if shown else []
