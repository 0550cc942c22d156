"""Which test signals each readout got right, lined up so that readouts can be paired."""

import numpy as np
import pandas as pd

from rescore.analysis.facts import IMPROVED, RAW
from rescore.analysis.intervals import Interval, Trials
from rescore.analysis.series import Tables

_KEY = ["cell", "trial", "method", "features", "rank"]


class Evidence:
    """``rows`` has every readout with its ``hits``, ``accuracy`` and ``validation``."""

    def __init__(self, tables: Tables) -> None:
        trials = sorted(tables["accuracy"].trial.unique())
        units = tables["units"].drop_duplicates("trial").set_index("trial").units
        self.trials = Trials([units[trial] for trial in trials])
        rows = tables["hits"][tables["hits"].trial.isin(trials)].astype({"rank": float})
        validation = tables["validation"][[*_KEY, "validation"]].astype({"rank": float})
        self.rows = rows.merge(validation, "left", _KEY).assign(
            accuracy=[own.mean() for own in rows.hits]
        )
        # A lab's inputs get the other features too, but the paper's baseline is on the signal.
        self.raw = self.rows[(self.rows.reservoir == RAW) & (self.rows.features == "states")]
        self.cells = self.rows[~self.rows.reservoir.isin([RAW, IMPROVED])]

    def accuracy(self, rows: pd.DataFrame) -> Interval:
        """In percent."""
        effect, low, high = self.trials.mean(hits(rows)).interval()
        return Interval(effect, max(low, 0), min(high, 100))


def hits(rows: pd.DataFrame) -> np.ndarray:
    """For each test signal of each trial, the share of these readouts that got it right."""
    trials, each = rows.trial.to_numpy(), rows.hits.to_numpy()
    return np.concatenate([np.mean(list(each[trials == t]), axis=0) for t in np.unique(trials)])
