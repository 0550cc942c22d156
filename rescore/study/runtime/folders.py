"""What a folder under results/ holds. The same rules judge, tabulate, draw and summarise each."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rescore.analysis.facts import CLAIM_COLUMNS, Facts
from rescore.io import archive
from rescore.io.tables import Row, write_csv

# Every other folder is a data set's.
COMPARISON, OVERVIEW, TASKS = "comparison", "overview", "tasks"

_CELL = "reservoir nodes alpha trial"
_READOUT = f"{_CELL} classifier ridge_lambda rank norm"
# Each folder's tables, with the columns that open them. Those that depend on the config follow.
TABLES: dict[str | None, dict[str, str]] = {
    None: {
        "accuracy": f"{_READOUT} accuracy balanced_accuracy features",
        "timing": f"{_READOUT} seconds features",
        "validation": f"{_READOUT} validation features",
        "separation": f"{_CELL} classifier separation",
        "bounds": f"{_CELL} bound pairs violations median_ratio max_ratio capped_share",
        "capacity": f"{_CELL} capacity",
        "search": f"{_CELL} searched tried validation mask_file",
        "search_attempts": f"{_CELL} step attempt validation",
        **dict.fromkeys(["claims", "timing_claims"], " ".join(CLAIM_COLUMNS)),
        **dict.fromkeys(["standings", "raw_baseline", "improved", "mask_gains"], ""),
    },
    TASKS: {
        "errors": "task reservoir trial metric error",
        "search": "task reservoir trial evaluations validation_nmse readout_size ridge_lambda",
        "search_attempts": "task reservoir trial step attempt loss",
        "standings": "task metric reservoir error low high verdict",
        "comparisons": "task metric reservoir compared_with measure effect low high verdict",
        "capacity": "reservoir degree capacity",
        "memory": "reservoir delay capacity",
        "capacity_totals": "reservoir",
        **dict.fromkeys(["noise_errors", "size_errors", "matches"], "task"),
    },
    OVERVIEW: {"accuracy": "", "mean_ranks": "", "pairs": "first second"},
    COMPARISON: dict.fromkeys(["errors", "support_vectors", "distinct_support_vectors"], ""),
}


@dataclass(frozen=True)
class Folder:
    """Which jobs' files a folder's results come from, and what it publishes."""

    rows: list[str]  # the files of every measurement that is judged or drawn
    tables: dict[str, list[str]]  # for each CSV file, the files that hold its rows
    figures: Sequence[str]
    config: dict[str, Any]  # the keys of the config that decide its results
    origins: list[str] = field(default_factory=list)  # files with the checksums of the data
    has_usps: bool = False
    kinds: list[str] = field(default_factory=list)  # of its reservoirs
    facts: list[str] = field(default_factory=list)  # a data set's file of `Facts`
    design: Row | None = None  # what the summary of the tasks knows in place of `Facts`
    masks: dict[str, str] = field(default_factory=dict)  # by name, the file of each one's search


def write_table(path: Path, files: Iterable[str]) -> None:
    """Gather the rows of the table that ``path`` names from the jobs' files, and write it."""
    rows = [row for file in files for row in archive.peek(file, path.stem)]
    leading = TABLES.get(path.parent.name, TABLES[None])[path.stem].split()
    with path.open("w", encoding="utf-8", newline="") as csv:
        if rows:
            write_csv([dict.fromkeys(leading) | row for row in rows], csv)
        else:
            print(*leading, sep=",", file=csv)


def gather_frames(paths: Iterable[str], are_data_sets: bool = False) -> dict[str, Any]:
    """Join the tables in these files by name, into DataFrames. Empty ones are left out.

    If the files are those of several data sets, each row gets the name of its own.
    """
    from rescore.analysis.tables import frame  # It imports pandas, which is slow.

    tables: dict[str, list[Row]] = defaultdict(list)
    for path in dict.fromkeys(paths):
        source = {"dataset": Path(path).parents[1].name} if are_data_sets else {}
        for name, rows in archive.load(path).items():
            if isinstance(rows, list):
                tables[name] += [source | row for row in rows]
    return {name: frame(rows) for name, rows in tables.items() if rows}


def results_of(snakemake: Any) -> tuple[dict[str, Any], Any]:
    """Return the tables and the facts from which a job judges, draws or summarises a folder."""
    files, folder = snakemake.input, snakemake.wildcards.folder
    tables = gather_frames(files.rows, are_data_sets=folder == OVERVIEW)
    tables |= gather_frames(files.get("judged", []))
    if folder == TASKS:
        from rescore.analysis.tables import frame

        tables["tasks"] = frame(archive.peek(path, "facts") for path in files.origins)
    stored = [archive.load(path, [Facts])["facts"] for path in files.facts]
    return tables, stored[0] if stored else snakemake.params.design
