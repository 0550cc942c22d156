"""Judge the paper's theorems, which bound the distance between the states of two signals.

One pair of signals that breaks a bound refutes its theorem, so these verdicts have no intervals.
"""

from collections.abc import Iterator

import pandas as pd

from rescore.io.tables import Row
from rescore.paper.claims.verdicts import claim_row
from rescore.paper.verification import counterexample

# For each theorem, the kind of reservoir that it is about and its name in the column `bound`.
_THEOREMS = {
    "1_as_printed": ("esn", "paper"),
    "1_corrected": ("esn", "corrected"),
    "2": ("tdr", "paper"),
}


def theorem_claims(bounds: pd.DataFrame) -> Iterator[Row]:
    """Yield a verdict on each of the paper's theorems that the rows of bounds.csv test."""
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
