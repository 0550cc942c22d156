"""Judge the paper's claims on accuracy."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd

from rescore.analysis.evidence import Evidence
from rescore.analysis.tables import algorithms, chosen, columns, headline, methods
from rescore.io.tables import Row
from rescore.paper.claims.verdicts import claim_row, weakest_part
from rescore.statistics.intervals import UNKNOWN, Estimate, IntervalAmong, scatter

PUBLISHED_RAW_ACCURACY = 95.27
# Our accuracy matches the published one if it is within this many points of it.
_RAW_TOLERANCE = 0.1


def against_ridge(evidence: Evidence, rank: int) -> Iterator[Row]:
    """Yield verdicts on the paper's claims that the subspace readout, at ``rank``, beats ridge."""
    ridge, by_norm = algorithms(headline(evidence.cells, rank))
    shared = {norm: rows[rows.cell.isin(ridge.cell)] for norm, rows in by_norm.items()}
    shared = {norm: rows for norm, rows in shared.items() if len(rows)}
    for norm, subspace in shared.items():
        yield _beats_ridge(evidence, norm, subspace, ridge)
    for norm, subspace in shared.items():
        yield from _less_sensitive(evidence, norm, subspace, ridge)


def _beats_ridge(evidence: Evidence, norm: str, subspace: pd.DataFrame, ridge: pd.DataFrame) -> Row:
    ridge_by_cell = ridge.groupby("cell")
    parts: list[IntervalAmong] = []
    least_leads = []
    for cell, own in subspace.groupby("cell"):
        rivals = ridge_by_cell.get_group(cell).groupby("method")
        leads = [evidence.lead(own, rival) for _, rival in rivals]
        parts += [lead.interval for lead in leads]
        least_leads.append(round(min(lead.effect for lead in leads), 9))
    measured = {
        "wins": sum(lead > 0 for lead in least_leads),
        "cells": len(least_leads),
        "least": min(least_leads),
        "most": max(least_leads),
    }
    return claim_row("beats_ridge", weakest_part(parts, can_be_mixed=False), measured, norm=norm)


def _less_sensitive(
    evidence: Evidence, norm: str, subspace: pd.DataFrame, ridge: pd.DataFrame
) -> Iterator[Row]:
    spreads = []
    parts: list[IntervalAmong] = []
    for reservoir, own in subspace.groupby("reservoir", sort=False):
        if own.cell.nunique() < 2:
            continue
        rivals = ridge[ridge.reservoir == reservoir]
        narrow = _spread(evidence, own)
        wide = [_spread(evidence, rivals[rivals.method == method]) for method in methods(rivals)]
        for spread in wide:
            excess = evidence.contrast((spread.weights.sub(narrow.weights, fill_value=0)).to_dict())
            parts.append(replace(excess, slack=max(spread.from_noise, narrow.from_noise)).interval)
        sizes = {"subspace": narrow.size, "ridge": [spread.size for spread in wide]}
        spreads.append({"reservoir": reservoir} | sizes)
    if parts:
        yield claim_row("less_sensitive", weakest_part(parts), {"spreads": spreads}, norm=norm)


class _Spread(NamedTuple):
    """The standard deviation of the cells' accuracies, in points."""

    size: float
    weights: pd.Series  # by row, the weights of the sum of accuracies that equals it
    from_noise: float  # how much of it would go if the cells were measured without noise


def _spread(evidence: Evidence, rows: pd.DataFrame) -> _Spread:
    cells = 100 * rows.groupby("cell").accuracy.mean()
    deviations = cells - cells.mean()
    size = deviations.std(ddof=0)
    noise = np.mean([evidence.lead(own, rows).variance for _, own in rows.groupby("cell")])
    weights = rows.cell.map(deviations / len(cells) / max(size, 1e-9))
    return _Spread(size, weights, size - np.sqrt(max(size**2 - noise, 0)))


def against_raw(evidence: Evidence, rank: int) -> Iterator[Row]:
    """Yield verdicts on the claim that the subspace readout does better with a reservoir.

    It is judged for all reservoirs together and then for each, at the given rank and again with the
    rank that validation chose for each cell and for the raw input.
    """
    cells, raw = algorithms(evidence.cells)[1], algorithms(evidence.raw)[1]
    if "plain" not in raw:
        return
    for rank_choice, fixed_rank in {"fixed_rank": rank, "chosen_rank": None}.items():
        baseline = _at_rank(raw["plain"], fixed_rank)
        for norm, every_rank in cells.items():
            rows = _at_rank(every_rank, fixed_rank)
            context: Row = {"squared_raw": None}
            if norm == "squared" and norm in raw:
                context["squared_raw"] = _at_rank(raw[norm], fixed_rank).accuracy.mean()
            judge = partial(
                _beats_raw, evidence, baseline, context, norm=norm, rank_choice=rank_choice
            )
            yield judge(rows)
            for reservoir, own in rows.groupby("reservoir", sort=False):
                yield judge(own, reservoir=reservoir)


def _at_rank(rows: pd.DataFrame, rank: int | None) -> pd.DataFrame:
    """Return the results at the given subspace rank or, for None, at the one validation chose."""
    return chosen(rows, "cell") if rank is None else headline(rows, rank)


def _beats_raw(
    evidence: Evidence, raw: pd.DataFrame, context: Row, rows: pd.DataFrame, **version: str
) -> Row:
    cells, raw_accuracy = rows.groupby("cell").accuracy.mean(), raw.accuracy.mean()
    measured = context | {
        "wins": (cells > raw_accuracy + 1e-12).sum(),
        "cells": len(cells),
        "raw": raw_accuracy,
        "mean": cells.mean(),
        "best": cells.max(),
    }
    lead = evidence.lead(rows, raw)
    return claim_row("beats_raw", weakest_part([lead.interval]), measured, **version)


def published_raw_accuracy(raw_baseline: pd.DataFrame, rank: int) -> Row:
    """Judge the paper's accuracy without a reservoir against the rows of raw_baseline.csv.

    The paper drew its splits from these very images, so only the splits are left to chance.
    """
    is_papers_method = (raw_baseline["rank"] == rank) & (raw_baseline["norm"] == "plain")
    splits = 100 * raw_baseline.accuracy[is_papers_method]
    gap = Estimate(splits.mean() - PUBLISHED_RAW_ACCURACY, scatter(splits) or (UNKNOWN,)).interval()
    verdict = "inconclusive"
    if abs(gap.effect) <= _RAW_TOLERANCE:
        # The paper gives no rank, and ours was chosen to match this figure, so a match is no test.
        verdict = "calibrated"
    elif gap.low > _RAW_TOLERANCE or gap.high < -_RAW_TOLERANCE:
        verdict = "contradicted"
    measured = {
        "published": PUBLISHED_RAW_ACCURACY,
        "accuracy": splits.mean(),
        "splits": len(splits),
        "rank": rank,
    }
    return claim_row("raw_accuracy", {"verdict": verdict} | columns(gap), measured)
