"""Measure how much each setting that a study varied changes a reservoir's accuracy."""

import math
from collections.abc import Iterator

import pandas as pd

from rescore.analysis.evidence import Evidence
from rescore.analysis.standings import verdict
from rescore.analysis.tables import chosen, columns, value_name
from rescore.io.tables import Row


def setting_effects(evidence: Evidence, reservoirs: list[str]) -> Iterator[Row]:
    """Yield, for each varied setting of each reservoir, its best value's accuracy less its worst's.

    The choice of a readout counts as one more setting, under the name "readout".
    """
    validated = evidence.cells.dropna(subset="validation")
    for reservoir, rows in validated.groupby("reservoir", sort=False):
        if reservoir not in reservoirs:
            continue
        cells = chosen(rows, "cell")
        opening = {"reservoir": reservoir}
        for setting in dict.fromkeys(name for settings in cells.settings for name in settings):
            values = cells.settings.map(lambda own, name=setting: value_name(own.get(name)))
            if values.nunique() > 1:
                yield opening | {"setting": setting} | _effect_of_setting(evidence, cells, values)
        if rows.method.nunique() > 1:
            yield opening | {"setting": "readout"} | _effect_of_readout(evidence, rows)


def _effect_of_setting(evidence: Evidence, cells: pd.DataFrame, values: pd.Series) -> Row:
    """Compare accuracy at a setting's best and worst value, averaged over the other settings."""
    accuracy = cells.accuracy.groupby(values, sort=False).mean()
    best, *_, worst = accuracy.sort_values(ascending=False, kind="stable").index
    # The test signals picked this pair, so its interval must be one that holds for every pair.
    pairs = math.comb(len(accuracy), 2)
    lead = evidence.lead(cells[values == best], cells[values == worst]).interval(pairs)
    return {"best": best, "worst": worst, **columns(lead), "verdict": verdict(lead)}


def _effect_of_readout(evidence: Evidence, rows: pd.DataFrame) -> Row:
    """Compare the readouts that validation ranked first and last, each at its own best settings.

    There can be ten readouts, and a correction for all their pairs would hide even a large effect.
    So validation picks the pair in each trial, and the names returned are its most frequent picks.
    """
    ranked = chosen(rows, "method").sort_values("validation", ascending=False, kind="stable")
    best, worst = ranked.drop_duplicates("trial"), ranked.drop_duplicates("trial", keep="last")
    lead = evidence.lead(best, worst).interval()
    names = {"best": best.method.mode()[0], "worst": worst.method.mode()[0]}
    return names | columns(lead) | {"verdict": verdict(lead)}
