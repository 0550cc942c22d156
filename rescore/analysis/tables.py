"""Select and label the rows of the result tables, in the same way for claims, figures and text.

A *cell* is one reservoir with one combination of its settings. Each row of a data set's results
belongs to one cell, one trial and one readout.
"""

import math
from collections.abc import Iterable

import numpy as np
import pandas as pd

from rescore.analysis.facts import RESERVED
from rescore.io.tables import Row
from rescore.statistics.intervals import Interval

# A study's tables by name, such as "accuracy". A table with no rows is left out.
Tables = dict[str, pd.DataFrame]

_RESERVOIR_NAMES = {"esn": "ESN", "tdr": "TDR", "recorded": "Recorded states"}
_SETTING_SYMBOLS = {"nodes": "N", "alpha": "α"}
_FEATURE_NAMES = {"pooled": "pooled states", "last": "the last state"}


def frame(rows: Iterable[Row]) -> pd.DataFrame:
    """Return result rows as a DataFrame, with columns that identify each reservoir and readout.

    They are added to the rows of a trial on a data set: ``settings`` is a dict, ``cell`` a text
    that identifies the cell, and ``method`` the name of the readout without its rank.
    """
    return pd.DataFrame([row | _labels(row) for row in rows])


def records(table: pd.DataFrame | None) -> list[Row]:
    """Return the rows of a table as dicts, with None for each missing value."""
    if table is None:
        return []
    return table.astype(object).where(table.notna(), None).to_dict("records")


def columns(interval: Interval, effect: str = "effect", prefix: str = "") -> Row:
    """Return an interval as three columns of a table, with None for an infinite end."""
    names = (effect, f"{prefix}low", f"{prefix}high")
    # Adding zero turns -0.0 into 0.0.
    values = [round(float(value), 6) + 0.0 if math.isfinite(value) else None for value in interval]
    return dict(zip(names, values, strict=True))


def _labels(row: Row) -> Row:
    if "trial" not in row or "task" in row:
        return {}
    settings = {
        key: value for key, value in row.items() if key not in RESERVED and value is not None
    }
    labels = {"settings": settings, "cell": repr((row.get("reservoir"), sorted(settings.items())))}
    if "ridge_lambda" in row:
        labels["method"] = _method_name(row)
    return labels


def _method_name(row: Row) -> str:
    """Return the name of the readout behind a result, or "" for a recipe, which has its own."""
    classifier, features, norm = row["classifier"], row.get("features"), row["norm"]
    if not classifier:
        return ""
    if classifier == "subspace" and norm:
        return f"subspace, {norm} norm"
    classifier = classifier.replace("_", " ")
    if classifier == "ridge" and row["ridge_lambda"] is not None and features in (None, "states"):
        return f"ridge, λ = {_penalty_name(row['ridge_lambda'])}"
    if norm:
        return f"{classifier} on {norm} norms"
    return f"{classifier} on {_FEATURE_NAMES.get(str(features), features)}"


def _penalty_name(penalty: float) -> str:
    if penalty < 0.01:
        return np.format_float_scientific(penalty, trim="-", exp_digits=1)
    return value_name(penalty)


def reservoir_name(reservoir: str) -> str:
    """Return the name under which text and figures show a reservoir, such as "ESN" for "esn"."""
    return _RESERVOIR_NAMES.get(reservoir, reservoir)


def setting_name(setting: str) -> str:
    """Return the paper's symbol for a setting if it has one, and otherwise the setting's name."""
    return _SETTING_SYMBOLS.get(setting, setting)


def value_name(value: object) -> str:
    """Return the value of a setting as text, such as "2" for 2.0 and "default" for None."""
    if value is None:
        return "default"
    return f"{value:.10g}" if type(value) is float else str(value)


def settings_text(settings: Row) -> str:
    """Return a reservoir's settings as text, such as "N = 100, leak = 0.5"."""
    pairs = (f"{setting_name(key)} = {value_name(value)}" for key, value in settings.items())
    return ", ".join(pairs)


def cell_name(reservoir: str, settings: Row) -> str:
    """Return the name of a reservoir followed by its settings, such as "ESN, N = 100"."""
    return ", ".join(filter(None, [reservoir_name(reservoir), settings_text(settings)]))


def readout_name(row: pd.Series) -> str:
    """Name a result's readout with any rank, as in "subspace, plain norm, R = 15"."""
    return row.method if pd.isna(row["rank"]) else f"{row.method}, R = {row['rank']:.0f}"


def choice_name(row: pd.Series) -> str:
    """Name a result's settings and, after a semicolon, its readout."""
    return "; ".join(filter(None, [settings_text(row.settings), readout_name(row)]))


def headline(table: pd.DataFrame, rank: int) -> pd.DataFrame:
    """Keep the result of each cell, trial and readout whose rank, if any, is nearest ``rank``."""
    distance = (table["rank"].astype(float) - rank).abs().fillna(0)
    nearest = distance.groupby([table.cell, table.trial, table.method]).idxmin()
    return table[table.index.isin(nearest)]


def methods(table: pd.DataFrame) -> list[str]:
    """Return the names of a table's readouts in the order in which they are shown.

    Ridge comes before subspace, a larger penalty first, and the squared norm before the plain one.
    """
    order = ["classifier", "ridge_lambda", "norm"]
    distinct = table.drop_duplicates("method")
    return list(distinct.sort_values(order, ascending=[True, False, False]).method)


def algorithms(table: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """Split results into those of the paper's two readouts: ridge, and subspace by kind of norm."""
    subspace = table[table.method.str.startswith("subspace, ")]
    norms = sorted(subspace["norm"].unique(), reverse=True)
    ridge = table[table.method.str.startswith("ridge, ")]
    return ridge, {norm: subspace[subspace["norm"] == norm] for norm in norms}


def chosen(table: pd.DataFrame, *within: str) -> pd.DataFrame:
    """Return the row with the best validation accuracy in each trial; the first wins a tie.

    With columns named in ``within``, there is one such row for each of their values.
    """
    ranked = table.sort_values("validation", ascending=False, kind="stable")
    return ranked.drop_duplicates(["trial", *within]).sort_index()
