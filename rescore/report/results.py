"""Judge a study: turn what its jobs measured into standings, comparisons and verdicts."""

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import CLAIM_COLUMNS, Facts
from rescore.analysis.overview import overview
from rescore.analysis.standings import accuracy_standings, setting_effects
from rescore.analysis.tables import Tables, records
from rescore.analysis.task_capacities import capacity_tables
from rescore.analysis.task_standings import (
    add_training_errors,
    error_curves,
    judge_tasks,
    matching_sizes,
)
from rescore.io.tables import Row
from rescore.paper.claims import judge_claims
from rescore.report.rendering import render_variables


def judge(tables: Tables, facts: Facts | Row | None) -> dict[str, list[Row]]:
    """Return the rows of every table that is computed from a study's measurements.

    ``facts`` describes one data set, or holds the design of the tasks. It is None for the overview
    of several data sets, whose ``tables`` are their judged ones with a column ``dataset``.
    """
    if facts is None:
        return overview(tables)
    return _of_data_set(tables, facts) if isinstance(facts, Facts) else _of_tasks(tables, facts)


def _of_data_set(tables: Tables, facts: Facts) -> dict[str, list[Row]]:
    evidence = Evidence(tables, facts.kinds)
    results = accuracy_standings(evidence, bool(facts.design and facts.design["is_split_fixed"]))
    results["setting_effects"] = list(setting_effects(evidence, facts.own_reservoirs))
    results["verdicts"] = []
    for name, claims in judge_claims(tables, facts).items():
        worded = [claim | _words_of(claim) for claim in claims]
        results[name] = [{column: row[column] for column in CLAIM_COLUMNS} for row in worded]
        results["verdicts"] += [row | {"is_timed": name == "timing_claims"} for row in worded]
    return results


def _words_of(claim: Row) -> Row:
    values = {"reservoir": None, "norm": None} | claim["version"] | claim["numbers"]
    # The summary leaves the lead of a single reservoir over the raw input to claims.csv.
    is_general = claim["kind"] != "beats_raw" or not values["reservoir"]
    return render_variables("claims.txt.j2", **values, row=claim) | {"is_general": is_general}


def _of_tasks(tables: Tables, design: Row) -> dict[str, list[Row]]:
    names = ("tasks", "blocks", "sizes", "noise", "capacities")
    tasks, blocks, sizes, noise, capacities = (records(tables.get(name)) for name in names)
    results = judge_tasks(blocks, tasks, design["controls"])
    add_training_errors(results["standings"], records(tables["errors"]))
    return {
        **results,
        **capacity_tables(capacities),
        "noise_errors": error_curves(noise, tasks, "measurement_noise"),
        "size_errors": error_curves(sizes, tasks, "nodes"),
        "matches": list(matching_sizes(blocks, sizes, tasks)),
    }
