"""Ways to look at the result tables that claims, figures and summaries share."""

import numpy as np
import pandas as pd

Tables = dict[str, pd.DataFrame]
CELL = ["reservoir", "nodes", "alpha"]
RESERVOIR_NAMES = {"esn": "ESN", "tdr": "TDR", "recorded": "Recorded states"}


def ridge_name(ridge_lambda: float) -> str:
    short = np.format_float_scientific(ridge_lambda, trim="-", exp_digits=1)
    return f"ridge, λ = {short if ridge_lambda < 0.01 else f'{ridge_lambda:g}'}"


def subspace_name(norm: str) -> str:
    return f"subspace, {norm} norm"


def headline(table: pd.DataFrame, rank: int | None = None) -> pd.DataFrame:
    """Ridge rows and the subspace rows of one rank, with an ordered column ``method``."""
    rows = table if rank is None else table[(table.classifier == "ridge") | (table["rank"] == rank)]
    rows = rows.sort_values(["classifier", "ridge_lambda", "norm"], ascending=[True, False, False])
    names = [
        ridge_name(row.ridge_lambda) if row.classifier == "ridge" else subspace_name(row.norm)
        for row in rows.itertuples()
    ]
    return rows.assign(method=pd.Categorical(names, list(dict.fromkeys(names))))


def per_cell(table: pd.DataFrame, value: str, columns: str = "method") -> pd.DataFrame:
    """Means over trials: a row for each cell, and a column for each method."""
    groups = table.groupby([*CELL, columns], dropna=False, observed=True)
    return groups[value].mean().unstack(columns)


def of_classifier(cells: pd.DataFrame, classifier: str) -> pd.DataFrame:
    return cells[[method for method in cells if method.startswith(classifier)]]


def featured(table: pd.DataFrame) -> pd.DataFrame:
    """Of each reservoir, the cell nearest the paper's Figure 5: N = 100, alpha = 0.5."""
    remoteness = 10 * np.abs(np.log(table.nodes / 100)) + (table.alpha.fillna(0) - 0.5).abs()
    nearest = table.loc[remoteness.astype(float).groupby(table.reservoir).idxmin(), CELL]
    return table.merge(nearest, on=CELL)


def cell_name(reservoir: str, nodes: int, alpha: float | None = None) -> str:
    name = f"{RESERVOIR_NAMES[reservoir]}, N = {nodes}"
    return name if pd.isna(alpha) else f"{name}, α = {alpha:g}"
