"""Judge the paper's claims on the separation ratio: how far apart the classes lie.

docs/method.md gives the rule for each claim.

In the table of separation ratios, the classifier "ridge" marks the ratio of the states, and
"subspace" the ratio of their norms, since that is what each readout reads.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rescore.analysis.evidence import Evidence, hits
from rescore.analysis.facts import RAW
from rescore.analysis.tables import algorithms, methods
from rescore.analysis.verdicts import IntervalAmong, claim_row, weakest_part
from rescore.io.tables import Row
from rescore.statistics.intervals import UNKNOWN, Estimate, Noise, jackknife, line_fit, scatter


def norms_separate_better(
    evidence: Evidence, separation: pd.DataFrame, replicates: pd.DataFrame
) -> Iterator[Row]:
    """Judge whether the norms of a reservoir's states separate the classes better than the states.

    ``separation`` holds the separation ratios of both, and ``replicates`` holds each ratio again
    with each tenth of the training signals left out.
    """
    counts, parts = [], []
    of_reservoirs = separation[separation.reservoir != RAW]
    for reservoir, rows in of_reservoirs.groupby("reservoir", sort=False):
        cells = rows.groupby(["cell", "classifier"]).separation.mean().unstack()
        wins = (cells.subspace > cells.ridge).sum()
        counts.append({"reservoir": reservoir, "wins": wins, "cells": len(cells)})
        lead = _lead_of_norms(rows, replicates[replicates.reservoir == reservoir])
        parts.append(lead.plus(*_unmeasured_draw(evidence, reservoir)).interval)
    if parts:
        yield claim_row("norms_separate", weakest_part(parts), {"counts": counts})


def _unmeasured_draw(evidence: Evidence, reservoir: str) -> tuple[Noise, ...]:
    """Return an infinite variance if a reservoir's weights were drawn too rarely to measure it."""
    return (UNKNOWN,) if evidence.draw_source(reservoir) == "not measured" else ()


def _lead_of_norms(rows: pd.DataFrame, replicates: pd.DataFrame) -> Estimate:
    """Return by how many percent the separation ratio of state norms exceeds that of the states.

    The result is the mean over all settings and trials of one reservoir.
    """
    leads = np.array([_relative_leads(own, "separation") for _, own in rows.groupby("trial")])
    # All settings leave out the same signals, so the error that they share stays in their mean.
    of_signals = [
        jackknife(_relative_leads(own, "replicates").mean(axis=0))
        for _, own in replicates.groupby("trial")
    ]
    of_cells, of_trials = scatter(leads.mean(axis=0)), scatter(leads.mean(axis=1))
    return Estimate(leads.mean(), (Noise(*np.mean(of_signals, axis=0)), *of_cells, *of_trials))


def _relative_leads(trial: pd.DataFrame, column: str) -> np.ndarray:
    """Return the separation ratio of state norms minus that of states, in percent of their mean.

    There is one result for each combination of reservoir settings in the trial.
    """
    rows = trial.sort_values("cell")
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
        falls = [_fall_in_accuracy(evidence, rows, cells) for rows in by_penalty]
        parts += [fall.plus(*_unmeasured_draw(evidence, reservoir)).interval for fall in falls]
        covariances = np.concatenate([_rank_covariances(rows, cells) for rows in by_penalty])
        negative = (covariances < 0).sum()
        counts.append(
            {"reservoir": reservoir, "negative": negative, "correlations": len(covariances)}
        )
    if parts:
        yield claim_row("ridge_against_separation", weakest_part(parts), {"counts": counts})


def _fall_in_accuracy(evidence: Evidence, rows: pd.DataFrame, cells: pd.DataFrame) -> Estimate:
    """Return how far accuracy falls from the settings that separate classes least to the most.

    ``cells`` holds the size and separation ratio of each combination of reservoir settings. Those
    of one size are spaced evenly in order of separation, and the fall is the slope of a line
    through their accuracies.
    """
    sizes = cells.groupby("nodes").ratio
    places = (sizes.rank() - 1) / (sizes.transform("size") - 1) - 0.5
    accuracy = 100 * rows.groupby("cell").accuracy.mean()
    centred = accuracy - accuracy.groupby(cells.nodes).transform("mean")
    # Each cell has its own random reservoir, which scatters the cells about the line.
    about_line = line_fit(places.to_numpy(), centred[places.index].to_numpy(), sizes.ngroups).noises
    slopes = np.sum([places[cell] * hits(own) for cell, own in rows.groupby("cell")], axis=0)
    return evidence.experiment.mean(-slopes / (places @ places)).plus(*about_line)


def _rank_covariances(rows: pd.DataFrame, cells: pd.DataFrame) -> list[float]:
    """Return the rank covariance of separation ratio and accuracy, for each reservoir size.

    It has the sign of Spearman's correlation.
    """
    accuracy = rows.groupby("cell").accuracy.mean()
    return [own.ratio.rank().cov(accuracy[own.index].rank()) for _, own in cells.groupby("nodes")]
