"""Compare reservoirs across several data sets, each at the settings that validation chose."""

import itertools
import math

import numpy as np
import pandas as pd

from rescore.analysis.standings import UNDECIDED, verdict
from rescore.analysis.tables import Tables, columns, records
from rescore.io.tables import Row
from rescore.statistics.intervals import LEVEL, Estimate, Noise, mean_over_data_sets


def fewest_sets(pairs: int) -> int:
    """Return on how many data sets one side must win, at the least, to settle one of some pairs."""
    return math.floor(math.log2(2 * pairs / LEVEL)) + 1


def overview(tables: Tables) -> dict[str, list[Row]]:
    """Compare reservoirs across data sets, from their standings with a column ``dataset``.

    ``drawn_once`` lists the reservoirs whose random weights were drawn too few times, on some data
    set, to show how much they matter. A firm verdict in ``pairs`` needs an interval that excludes
    zero, and a signed-rank test that is significant after Holm's correction.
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
        pair |= {"p_holm": p_holm, "verdict": pair["verdict"] if p_holm < LEVEL else UNDECIDED}
    shown = ["dataset", "reservoir", "accuracy", "low", "high", "chosen"]
    return {
        "accuracy": records(standings[shown]),
        "mean_ranks": records(means),
        "pairs": pairs,
        "drawn_once": _drawn_once(tables["scope"]),
    }


def _mean_ranks(standings: pd.DataFrame) -> pd.DataFrame:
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
    """Return a row of pairs.csv, from the first's lead over the second on each data set."""
    each = leads.effect.to_numpy()
    estimates = map(_estimate, each, leads.noises, leads.draws)
    interval = mean_over_data_sets(list(estimates)).interval()
    p_value = signed_rank_test(each)
    return {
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
        "p_holm": None,
        "verdict": verdict(interval) if p_value < LEVEL else UNDECIDED,
    }


def _estimate(effect: float, noises: list[list[float]], draws: list[list[float]]) -> Estimate:
    """Rebuild an ``Estimate`` from a stored row, where each noise is a list [variance, freedom]."""
    return Estimate(effect, tuple(map(Noise._make, noises)), draws=tuple(map(Noise._make, draws)))


def signed_rank_test(differences: np.ndarray) -> float:
    """Return the exact two-sided p-value of Wilcoxon's signed-rank test.

    Zeros are dropped, ties share their mean rank, and every assignment of signs to these very ranks
    is counted. SciPy's default differs between its versions where there are ties.
    """
    differences = differences[differences != 0]
    ranks = (2 * pd.Series(np.abs(differences)).rank()).to_numpy(int)  # doubled, to be whole
    chances = np.ones(1)  # of each sum of the positive ranks
    for rank in ranks:
        chances = (np.pad(chances, (0, rank)) + np.pad(chances, (rank, 0))) / 2
    lesser = min(ranks[differences > 0].sum(), ranks[differences < 0].sum())
    return min(2 * float(chances[: lesser + 1].sum()), 1.0)


def _holm(p_values: list[float]) -> list[float]:
    """Return p-values with Holm's correction for their number, in the order given."""
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.sort(p_values) * np.arange(len(order), 0, -1))
    return np.minimum(stepped, 1)[np.argsort(order)].tolist()
