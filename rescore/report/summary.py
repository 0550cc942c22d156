"""Write the pages of the report. Every number on them comes from the tables of the study."""

import re
from collections.abc import Sequence

from rescore.analysis.facts import IMPROVED, RAW, Facts
from rescore.analysis.overview import FEWEST_SETS
from rescore.analysis.tables import Tables, choice_name, records
from rescore.io.tables import Row
from rescore.paper.comparison import SYSTEM_NAMES
from rescore.report import details
from rescore.report.rendering import markdown_to_html, render
from rescore.statistics.sample_size import USUAL_TRIALS

# The tables that the templates of a study read row by row.
_SHOWN_TABLES = (
    *("standings", "leads_of_the_best", "setting_effects"),
    *("search", "mask_gains", "verdicts", "timing_verdicts"),
)
_CONSTANTS = {
    "RAW": RAW,
    "IMPROVED": IMPROVED,
    "USUAL_TRIALS": USUAL_TRIALS,
    "FEWEST_SETS": FEWEST_SETS,
}


def study_summary(tables: Tables, facts: Facts, figures: Sequence[str]) -> str:
    """Return the text of summary.md for one data set.

    Parameters
    ----------
    tables : dict of DataFrame
        The rows that the study's jobs stored, with those of ``result_tables``.
    facts : Facts
        What else is known about the study.
    figures : sequence of str
        The names of the study's figures, which the summary links to.
    """
    return render(
        "study/summary.md.j2",
        **_study_values(tables, facts),
        figures=figures,
        accuracy_ranges=details.accuracy_ranges(tables, facts.rank),
        raw_baseline=details.raw_baseline(tables, facts.rank),
        recipes=details.recipe_accuracies(tables),
        bounds=details.bounds(tables),
    )


def study_findings(tables: Tables, facts: Facts) -> list[str]:
    """Return the findings that open a study's summary, as paragraphs of plain text."""
    return _study_values(tables, facts)["findings"]


def study_page(tables: Tables, facts: Facts) -> str:
    """Return findings.html for one data set: its summary without the figures and the details."""
    markdown = render("study/main.md.j2", **_study_values(tables, facts), figures=[])
    return markdown_to_html(markdown)


def _study_values(tables: Tables, facts: Facts) -> Row:
    """Return the variables that every template of a study may use."""
    values: Row = {name: _rows(tables, name) for name in _SHOWN_TABLES}
    values |= {"facts": facts, "scope": records(tables["scope"])[0], "best_model": None}
    if "best" in tables:
        best = tables["best"].iloc[0]
        values["best_model"] = dict(best) | {"choice": choice_name(best)}
    return _with_findings("study/findings.txt.j2", values)


def overview_summary(tables: Tables, figures: Sequence[str] = ()) -> str:
    """Return results/overview/summary.md, which compares the reservoirs across all data sets.

    ``tables`` holds the tables that ``rescore.analysis.overview.overview`` returns.
    """
    return render("overview/summary.md.j2", **_overview_values(tables), figures=figures)


def overview_findings(tables: Tables) -> list[str]:
    """Return the findings that open the comparison across data sets, as plain-text paragraphs."""
    return _overview_values(tables)["findings"]


def _overview_values(tables: Tables) -> Row:
    """Return the variables for both templates of the comparison across data sets."""
    rows = {name: _rows(tables, name) for name in ("accuracy", "mean_ranks", "pairs", "drawn_once")}
    datasets = list(tables["accuracy"].dataset.unique())
    return _with_findings("overview/findings.txt.j2", {**rows, "datasets": datasets})


def comparison_summary(tables: Tables) -> str:
    """Return results/comparison/summary.md, on reservoirs against radial basis function systems."""
    names = ("errors", "support_vectors", "distinct_support_vectors")
    rows = {name: _rows(tables, name) for name in names}
    return render("comparison.md.j2", **rows, system_names=SYSTEM_NAMES)


def results_page(summaries: Sequence[str], trials: int) -> str:
    """Return docs/results.md: an introduction, and then each summary as a section.

    The figure of sample images is left out, since the USPS digits have no known licence.
    """
    text = re.sub(r"(?m)^!\[.*\]\(figures/samples.png\)\n+", "", "\n".join(summaries))
    return render("results.md.j2", trials=trials) + "\n" + re.sub(r"(?m)^#", "##", text)


def _rows(tables: Tables, name: str) -> list[Row]:
    """Return the rows of a table, or none if the study has no such table."""
    return records(tables[name]) if name in tables else []


def _with_findings(template: str, values: Row) -> Row:
    """Return template variables with the shared constants and ``findings`` added.

    ``findings`` is the list of paragraphs that ``template`` renders from those variables.
    """
    values = values | _CONSTANTS
    return values | {"findings": render(template, **values).strip().split("\n\n")}
