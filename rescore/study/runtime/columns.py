"""The order of the columns in the result tables."""

from rescore.analysis.facts import CLAIM_COLUMNS
from rescore.io.tables import Row

_CELL = "reservoir nodes alpha trial"
_READOUT = f"{_CELL} classifier ridge_lambda rank norm"
_FIXED = {
    "accuracy": f"{_READOUT} accuracy balanced_accuracy features",
    "timing": f"{_READOUT} seconds features",
    "validation": f"{_READOUT} validation features",
    "separation": f"{_CELL} classifier separation",
    "bounds": f"{_CELL} bound pairs violations median_ratio max_ratio capped_share",
    "capacity": f"{_CELL} capacity",
    "search": f"{_CELL} searched tried validation mask_file",
    "search_attempts": f"{_CELL} step attempt validation",
    "claims": " ".join(CLAIM_COLUMNS),
    "timing_claims": " ".join(CLAIM_COLUMNS),
}


def leading_columns(table: str, rows: list[Row]) -> list[str]:
    """Return the names of the columns that come first in the result table named ``table``.

    The columns that depend on the config follow them. For a table with no rows, these columns are
    the whole header.
    """
    if table == "pairs" and not rows:
        from rescore.analysis.overview import PAIR_COLUMNS  # It imports pandas, which is slow.

        return list(PAIR_COLUMNS)
    is_overview = rows and "dataset" in rows[0] and "trial" not in rows[0]
    return [] if is_overview else _FIXED.get(table, "").split()
