"""Verdicts on the paper's claims. docs/method.md gives the rule for each."""

from collections.abc import Iterator

import pandas as pd

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW, Facts
from rescore.analysis.tables import Tables
from rescore.io.tables import Row
from rescore.paper.claims.accuracy import against_raw, against_ridge, published_raw_accuracy
from rescore.paper.claims.separation import norms_separate_better, ridge_against_separation
from rescore.paper.claims.timing import timing_claims
from rescore.paper.claims.verdicts import claim_row
from rescore.paper.verification import counterexample

# For each theorem, the kind of reservoir that it is about and its name in the column `bound`.
_THEOREMS = {
    "1_as_printed": ("esn", "paper"),
    "1_corrected": ("esn", "corrected"),
    "2": ("tdr", "paper"),
}


def judge_claims(tables: Tables, facts: Facts) -> dict[str, list[Row]]:
    """Return the ``claims`` and ``timing_claims`` that a study can measure.

    They are about the paper's ESN and TDR, so a study's other reservoirs take no part.
    """
    papers = {"esn", "tdr"} & set(tables["accuracy"].reservoir) - set(facts.own_reservoirs)
    if not papers:
        return {"claims": [], "timing_claims": []}
    tables = {
        name: table[table.reservoir.isin([*papers, RAW])] if "reservoir" in table else table
        for name, table in tables.items()
    }
    evidence = Evidence(tables, facts.kinds)
    claims = list(against_ridge(evidence, facts.rank))
    if "separation" in tables:
        claims += norms_separate_better(tables["separation"], tables["separation_replicates"])
        claims += ridge_against_separation(evidence, tables["separation"])
    claims += against_raw(evidence, facts.rank)
    if facts.is_paper_set and "raw_baseline" in tables:
        claims.append(published_raw_accuracy(tables["raw_baseline"], facts.rank))
    if "bounds" in tables:
        claims += _theorem_claims(tables["bounds"])
    on_time = timing_claims(tables["timing"]) if "timing" in tables else ()
    return {"claims": claims, "timing_claims": list(on_time)}


def _theorem_claims(bounds: pd.DataFrame) -> Iterator[Row]:
    """Judge each theorem without an interval, since one pair that breaks its bound refutes it."""
    for theorem, (kind, bound) in _THEOREMS.items():
        rows = bounds[(bounds.reservoir == kind) & (bounds.bound == bound)]
        if rows.empty:
            continue
        measured = {
            "broken": rows.violations.sum(),
            "pairs": rows.pairs.sum(),
            "largest_ratio": rows.max_ratio.max(),
            "counterexample": None,
        }
        is_broken = measured["broken"] > 0
        if theorem == "1_as_printed":
            distance, limit = counterexample()
            measured["counterexample"] = {"distance": distance, "bound": limit}
            is_broken |= distance > limit
        outcome = {"verdict": "contradicted" if is_broken else "supported"}
        yield claim_row("theorem", outcome, measured, theorem=theorem)
