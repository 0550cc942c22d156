"""The paper's claims on time. They are kept apart because times never repeat exactly."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rescore.analysis.series import (
    RESERVOIR_NAMES,
    headline,
    of_classifier,
    per_cell,
    subspace_name,
)
from rescore.analysis.verdicts import judged
from rescore.tables import Row

_GROWTH = {"esn": ("quadratically", 2), "tdr": ("linearly", 1)}
_SLOPE_TOLERANCE = 0.5


def timing_claims(timing: pd.DataFrame) -> Iterator[Row]:
    rows = headline(timing)
    cells = per_cell(rows, "seconds")
    ridge = of_classifier(cells, "ridge").mean(axis=1)
    for norm in rows["norm"].dropna().unique():
        ratio = cells[subspace_name(norm)] / ridge
        typical = f"of {len(ratio)} cells; its median time is {ratio.median():.2f} of ridge's"
        yield judged(
            f"Subspace is faster ({norm} norm)",
            "introduction: Algorithm 2 takes less CPU time in every simulation",
            f"faster in {(ratio < 1).sum()} {typical}",
            ratio < 1,
        )
        yield judged(
            f"Subspace is slower ({norm} norm)",
            "Section 4.2: Algorithm 2 takes somewhat longer",
            f"slower in {(ratio > 1).sum()} {typical}",
            ratio > 1,
        )
    for reservoir in _GROWTH:
        if (own := rows[rows.reservoir == reservoir]).nodes.nunique() > 1:
            yield _growth(reservoir, own)
    by_size = rows.groupby(["nodes", "reservoir"]).seconds.mean().unstack().dropna()
    if "tdr" in by_size and len(by_size):
        ratio = by_size["tdr"] / by_size["esn"]
        yield judged(
            "The TDR takes longer than the ESN",
            "the mask lengthens the TDR's input, so it runs longer",
            "TDR time / ESN time: " + ", ".join(f"{r:.2f} at N = {n}" for n, r in ratio.items()),
            ratio > 1,
        )


def _growth(reservoir: str, rows: pd.DataFrame) -> Row:
    manner, power = _GROWTH[reservoir]
    slopes = {
        classifier: np.polyfit(np.log(own.nodes), np.log(own.seconds), 1)[0]
        for classifier, own in rows.groupby("classifier")
    }
    return judged(
        f"{RESERVOIR_NAMES[reservoir]} time grows {manner} with N",
        f"a log-log slope of {power} for both algorithms",
        "slope " + ", ".join(f"{slope:.2f} for {name}" for name, slope in slopes.items()),
        [abs(slope - power) <= _SLOPE_TOLERANCE for slope in slopes.values()],
    )
