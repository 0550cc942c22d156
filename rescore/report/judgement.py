"""Turn a study's results on one data set into verdicts on the paper and a ranking of reservoirs."""

from collections.abc import Iterator

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW, Facts
from rescore.analysis.setting_effects import setting_effects
from rescore.analysis.standings import Standings
from rescore.analysis.tables import Tables
from rescore.io.tables import Row
from rescore.paper.claims.accuracy import against_raw, against_ridge, published_raw_accuracy
from rescore.paper.claims.separation import norms_separate_better, ridge_against_separation
from rescore.paper.claims.theorems import theorem_claims
from rescore.paper.claims.timing import timing_claims


def judge(tables: Tables, facts: Facts) -> dict[str, list[Row]]:
    """Return the rows of every table that is computed from a study's measurements.

    Parameters
    ----------
    tables : dict of DataFrame
        The rows that the study's jobs stored, by the name of their table.
    facts : Facts
        What else is known about the study.

    Returns
    -------
    dict of lists of rows
        ``claims`` and ``timing_claims`` hold the paper's claims, without those that the study
        cannot measure. ``standings`` ranks the reservoirs, ``leads`` compares every pair of them,
        and ``leads_of_the_best`` compares the best with the rest. ``setting_effects`` says which
        settings of the user's reservoirs matter. ``scope`` has one row, on what was measured.
    """
    evidence = Evidence(tables, facts.kinds)
    standings = Standings(evidence)
    is_split_fixed = facts.design is not None and facts.design["is_split_fixed"]
    return {
        "claims": list(_claims(evidence, tables, facts)),
        "timing_claims": list(timing_claims(tables["timing"])) if "timing" in tables else [],
        "standings": standings.rows(),
        "leads": standings.pairs(),
        "leads_of_the_best": standings.leads_of_the_best(is_split_fixed),
        "setting_effects": list(setting_effects(evidence, facts.own_reservoirs)),
        "scope": [_scope(evidence, standings.reservoirs)],
    }


def _claims(evidence: Evidence, tables: Tables, facts: Facts) -> Iterator[Row]:
    """Yield a verdict on each of the paper's claims but those on speed, in claims.csv's order."""
    yield from against_ridge(evidence, facts.rank)
    if "separation" in tables:
        separation, replicates = tables["separation"], tables["separation_replicates"]
        yield from norms_separate_better(evidence, separation, replicates)
        yield from ridge_against_separation(evidence, separation)
    yield from against_raw(evidence, facts.rank)
    if facts.is_paper_set and "raw_baseline" in tables:
        yield published_raw_accuracy(tables["raw_baseline"], facts.rank)
    if "bounds" in tables:
        yield from theorem_claims(tables["bounds"], facts.kinds)


def _scope(evidence: Evidence, reservoirs: list[str]) -> Row:
    """Return a study's numbers of trials and of independent signals or groups, and its readouts.

    The row also lists the readouts that the raw input lacks or that were never validated, and says
    how the variance from each reservoir's random weights was measured.
    """
    validated = evidence.rows.dropna(subset="validation")
    readouts = validated.groupby("reservoir").method.agg(set)
    of_reservoirs = set().union(*(readouts.get(name, ()) for name in reservoirs))
    return {
        "trials": len(evidence.experiment.sizes),
        "units": evidence.experiment.units_in_all,
        "tested_units": len(evidence.experiment.counts),
        "draw_sources": {name: evidence.draw_source(name) for name in reservoirs},
        "readouts": sorted(set(evidence.cells.method)),
        "readouts_without_raw": sorted(of_reservoirs - readouts.get(RAW, set())),
        "unvalidated_readouts": sorted(set(evidence.cells.method) - of_reservoirs),
    }
