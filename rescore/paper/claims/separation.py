"""Judge the paper's claims on the separation ratio: how far apart the classes lie.

In the table of separation ratios, the classifier "ridge" marks the ratio of the states, and
"subspace" the ratio of their norms, since that is what each readout reads.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rescore.analysis.evidence import Evidence
from rescore.analysis.facts import RAW
from rescore.analysis.tables import algorithms, methods
from rescore.io.tables import Row
from rescore.paper.claims.verdicts import claim_row, weakest_part
from rescore.statistics.intervals import (
    Estimate,
    IntervalAmong,
    Noise,
    jackknife,
    line_fit,
    roughness,
    scatter,
)


def norms_separate_better(separation: pd.DataFrame, replicates: pd.DataFrame) -> Iterator[Row]:
    """Judge whether the norms of a reservoir's states separate the classes better than the states.

    ``replicates`` holds each ratio again with each tenth of the training signals left out.
    """
    counts, parts = [], []
    of_reservoirs = separation[separation.reservoir != RAW]
    for reservoir, rows in of_reservoirs.groupby("reservoir", sort=False):
        cells = rows.groupby(["cell", "classifier"]).separation.mean().unstack()
        wins = (cells.subspace > cells.ridge).sum()
        counts.append({"reservoir": reservoir, "wins": wins, "cells": len(cells)})
        parts.append(_lead_of_norms(rows, replicates[replicates.reservoir == reservoir]).interval)
    if parts:
        yield claim_row("norms_separate", weakest_part(parts), {"counts": counts})


def _lead_of_norms(rows: pd.DataFrame, replicates: pd.DataFrame) -> Estimate:
    """Return by how many percent the norms separate better than the states, in a typical cell."""
    leads = [_relative_leads(own, "separation") for _, own in rows.groupby("trial")]
    # All settings leave out the same signals, so the error that they share stays in their mean.
    of_signals = [
        jackknife(_middle_mean(_relative_leads(own, "replicates")))
        for _, own in replicates.groupby("trial")
    ]
    typical = [_middle_mean(own) for own in leads]
    # A trimmed mean varies as the mean of the clipped values does, divided by the share it keeps.
    clipped = np.clip(leads[0], *np.quantile(leads[0], [0.25, 0.75]))
    variance, freedom = roughness(clipped / 0.5)
    draws = scatter(typical) or (Noise(variance / len(leads[0]), freedom),)
    return Estimate(float(np.mean(typical)), (Noise(*np.mean(of_signals, axis=0)),), draws=draws)


def _middle_mean(values: np.ndarray) -> np.ndarray:
    """Return the mean of the middle half along the first axis, which a few extremes cannot sway."""
    quarter = len(values) // 4
    return np.sort(values, axis=0)[quarter : len(values) - quarter].mean(axis=0)


def _relative_leads(trial: pd.DataFrame, column: str) -> np.ndarray:
    """Return each cell's ratio of norms minus that of states, in percent of their mean."""
    rows = trial.sort_values(["nodes", "alpha", "cell"])
    norms = np.array(list(rows[column][rows.classifier == "subspace"]))
    states = np.array(list(rows[column][rows.classifier == "ridge"]))
    return 200 * (norms - states) / np.maximum(norms + states, 1e-300)


def ridge_against_separation(evidence: Evidence, separation: pd.DataFrame) -> Iterator[Row]:
    """Judge whether ridge is less accurate at the reservoir settings that separate classes better.

    Only reservoirs with the same number of nodes are compared, because more nodes raise both the
    accuracy and the separation ratio. Nothing is yielded if there are none to compare.
    """
    ridge, _ = algorithms(evidence.cells)
    ratios = separation[(separation.classifier == "ridge") & separation.cell.isin(ridge.cell)]
    counts = []
    parts: list[IntervalAmong] = []
    for reservoir, rows in ratios.groupby("reservoir", sort=False):
        cells = rows.groupby("cell").agg(nodes=("nodes", "first"), ratio=("separation", "mean"))
        cells = cells[cells.groupby("nodes").ratio.transform("nunique") > 1]
        if cells.empty:
            continue
        own = ridge[ridge.cell.isin(cells.index)]
        by_penalty = [own[own.method == method] for method in methods(own)]
        parts += [_fall_in_accuracy(evidence, rows, cells).interval for rows in by_penalty]
        covariances = np.concatenate([_rank_covariances(rows, cells) for rows in by_penalty])
        negative = (covariances < 0).sum()
        counts.append({"reservoir": reservoir, "negative": negative, "cases": len(covariances)})
    if parts:
        yield claim_row("ridge_against_separation", weakest_part(parts), {"counts": counts})


def _fall_in_accuracy(evidence: Evidence, rows: pd.DataFrame, cells: pd.DataFrame) -> Estimate:
    """Return how far accuracy falls from the cell that separates classes least to the most.

    ``cells`` holds each cell's size and separation ratio. Those of one size are spaced evenly in
    order of separation, and the fall is the slope of a line through their accuracies.
    """
    sizes = cells.groupby("nodes").ratio
    places = (sizes.rank() - 1) / (sizes.transform("size") - 1) - 0.5
    fall = evidence.contrast(rows.cell.map(-places / (places @ places)).to_dict())
    if rows.trial.nunique() > 1:
        return fall
    # In a single trial, the luck of each cell's weights shows in the scatter about the line.
    accuracy = 100 * rows.groupby("cell").accuracy.mean()
    centred = accuracy - accuracy.groupby(cells.nodes).transform("mean")
    line = line_fit(places.to_numpy(), centred[places.index].to_numpy(), sizes.ngroups)
    return replace(fall, draws=line.noises)


def _rank_covariances(rows: pd.DataFrame, cells: pd.DataFrame) -> list[float]:
    """Return a number with the sign of Spearman's correlation, for each reservoir size."""
    accuracy = rows.groupby("cell").accuracy.mean()
    return [own.ratio.rank().cov(accuracy[own.index].rank()) for _, own in cells.groupby("nodes")]
