"""Write the pages of the report. Every number on them comes from the tables of the study."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rescore.analysis.facts import IMPROVED, RAW, Facts
from rescore.analysis.overview import fewest_sets
from rescore.analysis.tables import Tables, choice_name, records
from rescore.io.tables import Row
from rescore.paper import details
from rescore.paper.comparison import SYSTEM_NAMES
from rescore.report.rendering import markdown_to_html, render
from rescore.statistics.sample_size import USUAL_TRIALS

_NAMES = {
    "RAW": RAW,
    "IMPROVED": IMPROVED,
    "USUAL_TRIALS": USUAL_TRIALS,
    "fewest_sets": fewest_sets,
    "SYSTEM_NAMES": SYSTEM_NAMES,
}
# For each folder of templates, the tables that they read row by row.
_SHOWN = {
    "study": "standings leads_of_the_best setting_effects search mask_gains verdicts improved",
    "tasks": "tasks standings comparisons search matches capacity capacity_totals",
    "overview": "accuracy mean_ranks pairs drawn_once",
    "comparison": "errors support_vectors distinct_support_vectors",
}


class WriteUp(NamedTuple):
    """What the report says about one folder of results."""

    summary: str  # summary.md
    page: str  # findings.html, which is the summary without its figures
    findings: list[str]  # the paragraphs that a run prints at its end


def write_up(tables: Tables, facts: Facts | Row | None, figures: Sequence[str] = ()) -> WriteUp:
    """Put a study into words, from the tables of its jobs together with those of ``judge``.

    ``facts`` is as for ``judge``, and is also None for the comparison with the RBF systems.
    ``figures`` names the figures that the summary may link to.
    """
    if isinstance(facts, Facts):
        folder, values = "study", _about_data_set(tables, facts)
    elif facts is not None:
        folder, values = "tasks", dict(facts)
    else:
        folder, values = "overview" if "mean_ranks" in tables else "comparison", {}
    values |= _NAMES | {name: records(tables.get(name)) for name in _SHOWN[folder].split()}
    findings = []
    if folder != "comparison":
        findings = render(f"{folder}/findings.txt.j2", **values).strip().split("\n\n")
    summary, without_figures = (
        render(f"{folder}/summary.md.j2", **values, findings=findings, figures=shown)
        for shown in (figures, ())
    )
    return WriteUp(summary, markdown_to_html(without_figures), findings)


def _about_data_set(tables: Tables, facts: Facts) -> Row:
    best = tables["best"].iloc[0] if "best" in tables else None
    return {
        "facts": facts,
        "scope": records(tables["scope"])[0],
        "best_model": None if best is None else dict(best) | {"choice": choice_name(best)},
        "accuracy_ranges": details.accuracy_ranges(tables, facts.rank),
        "bounds": details.bounds(tables),
    }


def results_page(summaries: Sequence[str], trials: int) -> str:
    """Return docs/results.md: an introduction, and then each summary as a section.

    The glossary stands in for a summary's terms. The sample images are left out, since the USPS
    digits have no known licence, and so is the paragraph on the run's model file.
    """
    text = re.sub(
        r"(?m)^(!\[.*\]\(figures/samples.png\)|best.model .*)\n+", "", "\n".join(summaries)
    )
    text = re.sub(r"(?ms)^## Terms\n.*?(?=^#)", "", text)
    return render("results.md.j2", trials=trials) + "\n" + re.sub(r"(?m)^#", "##", text)
