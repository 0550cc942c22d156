"""Condense the long tables of the grids and the bounds into the numbers that a summary shows."""

import pandas as pd

from rescore.analysis.facts import IMPROVED, RAW
from rescore.analysis.tables import Tables, cell_name, headline, methods, records, value_name
from rescore.io.tables import Row


def accuracy_ranges(tables: Tables, rank: int) -> list[Row]:
    """Return each reservoir's lowest, mean and highest accuracy by readout, if it has a grid."""
    rows = headline(tables["accuracy"], rank)
    rows = rows[~rows.reservoir.isin([RAW, IMPROVED])]
    if rows.cell.nunique() == rows.reservoir.nunique():
        return []
    settings = dict(zip(rows.cell, rows.settings, strict=True))
    ranges = []
    for reservoir, own in rows.groupby("reservoir", sort=False):
        for method in methods(own):
            cells = 100 * own[own.method == method].groupby("cell", sort=False).accuracy.mean()
            row = {"reservoir": reservoir, "method": method, "best": settings[cells.idxmax()]}
            ranges.append(row | cells.agg(["min", "mean", "max"]).to_dict())
    return ranges


def bounds(tables: Tables) -> Row | None:
    """Return the totals of bounds.csv, and the cells where a bound is broken or mostly capped."""
    if "bounds" not in tables:
        return None
    rows = tables["bounds"]
    totals = rows.groupby(["reservoir", "bound"], sort=False, as_index=False).agg(
        pairs=("pairs", "sum"),
        violations=("violations", "sum"),
        median_ratio=("median_ratio", "median"),
        max_ratio=("max_ratio", "max"),
    )
    tight = rows[rows.bound == "tight"]
    capped = tight[tight.groupby("cell").capped_share.transform("mean") > 0.5]
    return {
        "totals": records(totals),
        "broken": _alphas_by_cell(rows[rows.violations > 0]),
        "capped": _alphas_by_cell(capped),
    }


def _alphas_by_cell(rows: pd.DataFrame) -> dict[str, list[str]]:
    """List the input gains (alpha) in some results, by reservoir and its other settings."""
    alphas: dict[str, list[str]] = {}
    for row in rows.drop_duplicates("cell").itertuples():
        others = {key: value for key, value in row.settings.items() if key != "alpha"}
        alphas.setdefault(cell_name(row.reservoir, others), []).append(value_name(row.alpha))
    return alphas
