"""The paper's claims on accuracy, separation and bounds. docs/method.md gives each rule."""

from collections.abc import Iterator

import pandas as pd

from rescore.analysis.series import (
    RESERVOIR_NAMES,
    Tables,
    headline,
    of_classifier,
    per_cell,
    subspace_name,
)
from rescore.analysis.verdicts import judged
from rescore.analysis.verification import counterexample
from rescore.tables import Row

PUBLISHED_RAW_ACCURACY = 0.9527
_RAW_TOLERANCE = 0.001


def result_claims(tables: Tables, rank: int, is_paper_set: bool) -> Iterator[Row]:
    """A claim that the study cannot measure, such as sensitivity in one cell, is left out."""
    rows = headline(tables["accuracy"], rank)
    cells = per_cell(rows, "accuracy")
    separation = per_cell(tables["separation"], "separation", "classifier")
    ridge = of_classifier(cells, "ridge")
    subspace = {norm: cells[subspace_name(norm)] for norm in rows["norm"].dropna().unique()}

    for norm, accuracy in subspace.items():
        yield _always_beats_ridge(norm, accuracy, ridge)
    for norm, accuracy in subspace.items():
        yield from _less_sensitive(norm, accuracy, ridge)
    yield _norms_separate_better(separation)
    yield from _ridge_runs_against_separation(ridge, separation["ridge"])
    if "raw_baseline" in tables:
        raw = tables["raw_baseline"][tables["raw_baseline"]["rank"] == rank]
        paired = raw[raw.trial.isin(rows.trial)].groupby("norm").accuracy.mean()
        for norm, accuracy in subspace.items():
            yield _reservoirs_beat_raw(norm, accuracy, paired)
        if is_paper_set:
            yield _raw_accuracy(raw.accuracy[raw["norm"] == "plain"], rank)
    if "bounds" in tables:
        yield from _theorems(tables["bounds"])


def _always_beats_ridge(norm: str, subspace: pd.Series, ridge: pd.DataFrame) -> Row:
    lead = 100 * (subspace - ridge.max(axis=1))
    return judged(
        f"Subspace always beats ridge ({norm} norm)",
        "Algorithm 2 is more accurate than Algorithm 1 in every simulation",
        f"ahead of every λ in {(lead > 0).sum()} of {len(lead)} cells; "
        f"its lead runs from {lead.min():.1f} to {lead.max():.1f} points",
        [(lead > 0).all()],
    )


def _less_sensitive(norm: str, subspace: pd.Series, ridge: pd.DataFrame) -> Iterator[Row]:
    findings, checks = [], []
    for reservoir, ours in subspace.groupby("reservoir"):
        if len(ours) > 1:
            own = 100 * (ours.max() - ours.min())
            theirs = 100 * (ridge.loc[reservoir].max() - ridge.loc[reservoir].min())
            ranges = " and ".join(f"{value:.1f}" for value in theirs)
            findings.append(f"{RESERVOIR_NAMES[reservoir]} {own:.1f} against ridge's {ranges}")
            checks += list(own < theirs)
    if checks:
        yield judged(
            f"Subspace is less sensitive to N and alpha ({norm} norm)",
            "Algorithm 2 is robust to N and alpha, and Algorithm 1 is not",
            "range of accuracy over the grid, in points: " + "; ".join(findings),
            checks,
        )


def _norms_separate_better(separation: pd.DataFrame) -> Row:
    wins = (separation["subspace"] > separation["ridge"]).groupby("reservoir")
    counts = [f"{won.sum()} of {len(won)} {RESERVOIR_NAMES[name]} cells" for name, won in wins]
    return judged(
        "Norms separate better than states",
        "the separation ratio tends to be slightly higher for norms than for states",
        "higher for norms in " + " and ".join(counts),
        wins.mean() > 0.5,
    )


def _ridge_runs_against_separation(ridge: pd.DataFrame, separation: pd.Series) -> Iterator[Row]:
    findings, checks = [], []
    for reservoir, ratios in separation.groupby("reservoir"):
        columns = [ridge.loc[ratios.index, method] for method in ridge]
        varied = [c for c in columns if min(c.nunique(), ratios.nunique()) > 1]
        if correlations := [ratios.rank().corr(column.rank()) for column in varied]:
            values = " and ".join(f"{value:.2f}" for value in correlations)
            findings.append(f"{RESERVOIR_NAMES[reservoir]} {values}")
            checks += [value < 0 for value in correlations]
    if checks:
        yield judged(
            "Ridge accuracy runs against separation",
            "Algorithm 1's accuracy is inversely related to the separation ratio",
            "Spearman correlation for each λ: " + "; ".join(findings),
            checks,
        )


def _reservoirs_beat_raw(norm: str, subspace: pd.Series, raw: pd.Series) -> Row:
    wins = subspace > raw["plain"]
    control = f" (squared raw input: {raw[norm]:.2%})" if norm == "squared" else ""
    return judged(
        f"Reservoirs beat raw input ({norm} norm)",
        "a reservoir improves Algorithm 2 on average, and for most settings",
        f"{wins.sum()} of {len(wins)} cells beat the raw input's {raw['plain']:.2%} on the same "
        f"splits{control}; their mean is {subspace.mean():.2%} and the best {subspace.max():.2%}",
        [subspace.mean() > raw["plain"], wins.mean() > 0.5],
    )


def _raw_accuracy(accuracies: pd.Series, rank: int) -> Row:
    is_close = abs(accuracies.mean() - PUBLISHED_RAW_ACCURACY) <= _RAW_TOLERANCE
    row = judged(
        f"Raw pixels score {PUBLISHED_RAW_ACCURACY:.2%}",
        f"Algorithm 2 without a reservoir averages {PUBLISHED_RAW_ACCURACY:.2%} over 100 trials",
        f"{accuracies.mean():.2%} over {len(accuracies)} splits at R = {rank}",
        [is_close],
    )
    # The paper gives no R, and ours was chosen to match this figure, so a match proves little.
    return row | {"verdict": "calibrated"} if is_close else row


def _theorems(bounds: pd.DataFrame) -> Iterator[Row]:
    def tally(reservoir: str, bound: str) -> tuple[str, bool]:
        rows = bounds[(bounds.reservoir == reservoir) & (bounds.bound == bound)]
        broken, pairs, ratio = rows.violations.sum(), rows.pairs.sum(), rows.max_ratio.max()
        return (
            f"{broken} of {pairs} pairs break it; distance / bound reaches {ratio:.2f}",
            not broken,
        )

    measured, holds = tally("esn", "paper")
    distance, bound = counterexample()
    measured += f"; a two-node network has the distance {distance:.3f} under a bound of {bound:.3f}"
    statement = "the spectral radius bounds the distance between an ESN's states"
    yield judged("Theorem 1 as printed", statement, measured, [holds and distance <= bound])
    measured, holds = tally("esn", "corrected")
    statement = "not in the paper: Theorem 1 with the spectral norm"
    yield judged("Theorem 1 corrected", statement, measured, [holds])
    measured, holds = tally("tdr", "paper")
    statement = "alpha, beta and N bound the distance between a TDR's states"
    yield judged("Theorem 2", statement, measured, [holds])
