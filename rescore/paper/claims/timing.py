"""Judge the paper's claims on running time, in a table of their own since times never repeat."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rescore.analysis.tables import algorithms
from rescore.io.tables import Row
from rescore.paper.claims.verdicts import claim_row, weakest_part
from rescore.statistics.intervals import Estimate, line_fit, scatter

# The power of the number of nodes with which the paper expects each reservoir's time to grow.
_POWERS = {"esn": 2, "tdr": 1}
_SLOPE_TOLERANCE = 0.5
# Another run can shift all of one algorithm's times by this factor and by this many seconds.
_DRIFT_FACTOR, _DRIFT_SECONDS = 1.25, 0.005


def timing_claims(timing: pd.DataFrame) -> Iterator[Row]:
    """Yield a verdict on each of the paper's claims on running time that timing.csv can test."""
    # A coarse clock reads zero for a short job, and zero has no logarithm.
    ridge, by_norm = algorithms(timing.assign(seconds=timing.seconds.clip(lower=1e-6)))
    for norm, subspace in by_norm.items():
        yield from _faster_and_slower(norm, _mean_times(subspace, ridge, ["cell"]))
    rows = pd.concat([ridge, *by_norm.values()])
    grids = {name: rows[rows.reservoir == name] for name in _POWERS}
    for reservoir, grid in grids.items():
        if grid.nodes.nunique() > 1:
            yield _growth(reservoir, grid)
    yield from _tdr_slower(grids["tdr"], grids["esn"])


def _mean_times(first: pd.DataFrame, second: pd.DataFrame, by: list[str]) -> pd.DataFrame:
    """Return the mean seconds in two tables of timings, for each value of ``by`` that both have."""
    means = [rows.groupby(by).seconds.mean() for rows in (first, second)]
    return pd.concat(means, axis=1, join="inner", keys=["first", "second"])


def _drift(seconds: pd.Series) -> float:
    """Return how far timings of this size could shift in a rerun, as a base-2 log of the factor."""
    return np.log2(_DRIFT_FACTOR + _DRIFT_SECONDS / seconds.median())


def _doublings(times: pd.DataFrame) -> Estimate:
    """Return the mean base-2 logarithm of the ratio of two columns of running times."""
    each = np.log2(times["first"] / times["second"])
    return Estimate(each.mean(), scatter(each), _drift(times.min(axis=1)))


def _faster_and_slower(norm: str, times: pd.DataFrame) -> Iterator[Row]:
    if times.empty:
        return
    ratios, longer = times["first"] / times["second"], _doublings(times)
    shorter = replace(longer, effect=-longer.effect)
    for kind, effect, holds in (("faster", shorter, ratios < 1), ("slower", longer, ratios > 1)):
        measured = {"count": holds.sum(), "cells": len(ratios), "median_ratio": ratios.median()}
        yield claim_row(kind, weakest_part([effect.interval]), measured, norm=norm)


def _growth(reservoir: str, rows: pd.DataFrame) -> Row:
    """Judge whether both readouts' running time grows with the paper's power of the node count."""
    power = _POWERS[reservoir]
    slopes = {classifier: _slope(own) for classifier, own in rows.groupby("classifier")}
    margins = [
        replace(slope, effect=_SLOPE_TOLERANCE - abs(slope.effect - power))
        for slope in slopes.values()
    ]
    measured = {
        "power": power,
        "tolerance": _SLOPE_TOLERANCE,
        "slopes": {classifier: slope.effect for classifier, slope in slopes.items()},
    }
    outcome = weakest_part([margin.interval for margin in margins])
    return claim_row("time_growth", outcome, measured, reservoir=reservoir)


def _slope(rows: pd.DataFrame) -> Estimate:
    """Return the slope of the logarithm of time against the logarithm of the number of nodes."""
    cells = np.log2(rows[["nodes", "seconds"]].astype(float)).groupby(rows.cell).mean()
    sizes, times = (cells - cells.mean()).to_numpy().T
    shortest = rows.seconds[rows.nodes == rows.nodes.min()]
    return replace(line_fit(sizes, times), slack=_drift(shortest) / np.ptp(sizes))


def _tdr_slower(tdr: pd.DataFrame, esn: pd.DataFrame) -> Iterator[Row]:
    by_size = _mean_times(tdr, esn, ["nodes"])
    if by_size.empty:
        return
    by_cell = _mean_times(tdr, esn, ["nodes", "alpha"])
    longer = _doublings(by_size if by_cell.empty else by_cell)
    ratios = by_size["first"] / by_size["second"]
    sizes = [{"nodes": nodes, "ratio": ratio} for nodes, ratio in ratios.items()]
    yield claim_row("tdr_slower", weakest_part([longer.interval]), {"sizes": sizes})
