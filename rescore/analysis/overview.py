"""Compare reservoirs across several data sets, each at the settings that validation chose."""

import itertools
import math

import numpy as np
import pandas as pd
from scipy.stats import wilcoxon

from rescore.analysis.standings import UNDECIDED, verdict
from rescore.analysis.tables import Tables, columns, records
from rescore.io.tables import Row
from rescore.statistics.intervals import LEVEL, Estimate, Noise, mean_over_data_sets

PAIR_COLUMNS = (
    *("first", "second", "datasets", "effect", "low", "high"),
    *("wins", "ties", "losses", "clear_wins", "clear_losses", "p_value", "p_holm", "verdict"),
)
# With fewer data sets, the signed-rank test cannot be significant even if one side wins them all.
FEWEST_SETS = math.ceil(math.log2(2 / LEVEL))


def overview(tables: Tables) -> dict[str, list[Row]]:
    """Compare reservoirs across data sets, from their standings with a column ``dataset``.

    ``drawn_once`` lists the reservoirs whose random weights were drawn too few times, on some data
    set, to show how much they matter. The other tables are those of the overview's CSV files.
    """
    standings, leads = tables["standings"], tables.get("leads", ())
    means = _mean_ranks(standings)
    by_pair = dict(list(leads.groupby(["first", "second"]))) if len(leads) else {}
    pairs = [
        paired(first, second, by_pair[first, second])
        for first, second in itertools.combinations(means.reservoir, 2)
        if (first, second) in by_pair
    ]
    for pair, p_holm in zip(pairs, _holm([pair["p_value"] for pair in pairs]), strict=True):
        pair["p_holm"] = p_holm
    shown = ["dataset", "reservoir", "accuracy", "low", "high", "chosen"]
    return {
        "accuracy": records(standings[shown]),
        "mean_ranks": records(means),
        "pairs": pairs,
        "drawn_once": _drawn_once(tables["scope"]),
    }


def _mean_ranks(standings: pd.DataFrame) -> pd.DataFrame:
    """Return each reservoir's mean rank and mean accuracy over the data sets, the best first."""
    scores = standings.pivot(index="dataset", columns="reservoir", values="accuracy")
    # Ranks can be averaged only among the same rivals, so one that missed a data set gets none.
    ranks = scores.dropna(axis=1).rank(axis=1, ascending=False).mean()
    means = pd.DataFrame(
        {"mean_rank": ranks, "mean_accuracy": scores.mean(), "datasets": scores.count()}
    )
    ordered = means.sort_values(["mean_rank", "mean_accuracy"], ascending=[True, False])
    return ordered.rename_axis("reservoir").reset_index()


def _drawn_once(scopes: pd.DataFrame) -> list[Row]:
    sources = (pair for scope in records(scopes) for pair in scope["draw_sources"].items())
    names = dict.fromkeys(name for name, source in sources if source == "not measured")
    return [{"reservoir": name} for name in names]


def paired(first: str, second: str, leads: pd.DataFrame) -> Row:
    """Compare two reservoirs over several data sets, and return their row of pairs.csv.

    ``leads`` holds the first reservoir's accuracy minus the second's on each data set.

    Each data set counts as one observation. A firm verdict needs both an interval that excludes
    zero and a significant signed-rank test.
    """
    each = leads.effect.to_numpy()
    estimates = map(_estimate, each, leads.noises, leads.draws)
    interval = mean_over_data_sets(list(estimates)).interval()
    p_value = float(wilcoxon(each[each != 0]).pvalue) if each.any() else 1.0
    return dict.fromkeys(PAIR_COLUMNS) | {
        "first": first,
        "second": second,
        "datasets": len(leads),
        **columns(interval),
        "wins": int(np.sum(each > 0)),
        "ties": int(np.sum(each == 0)),
        "losses": int(np.sum(each < 0)),
        "clear_wins": int(np.sum(leads.low.astype(float) > 0)),
        "clear_losses": int(np.sum(leads.high.astype(float) < 0)),
        "p_value": p_value,
        "verdict": verdict(interval) if p_value < LEVEL else UNDECIDED,
    }


def _estimate(effect: float, noises: list[list[float]], draws: list[list[float]]) -> Estimate:
    """Rebuild an ``Estimate`` from a stored row, where each noise is a list [variance, freedom]."""
    return Estimate(effect, tuple(map(Noise._make, noises)), draws=tuple(map(Noise._make, draws)))


def _holm(p_values: list[float]) -> list[float]:
    """Return p-values with Holm's correction for their number, in the order given."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)].tolist()
