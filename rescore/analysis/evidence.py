"""Which test signals each readout got right, lined up so that readouts can be compared."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

import numpy as np
import pandas as pd

from rescore.analysis.draws import FEWEST_DRAWS, Draws
from rescore.analysis.facts import IMPROVED, RAW
from rescore.analysis.tables import Tables
from rescore.statistics.experiment import Experiment
from rescore.statistics.intervals import Estimate, Interval, Noise

# Where a study sees how much accuracy varies with a reservoir's random weights.
DrawSource = Literal["not random", "trials", "cells", "not measured"]

_KEY = ["cell", "trial", "method", "features", "rank"]
_KINDS_THAT_ARE_NOT_RANDOM = ("none", "recorded")


class Evidence:
    """A study's results on one data set, from which accuracies and their differences are estimated.

    A *cell* is one reservoir with one combination of settings, and a *trial* is one repetition of
    the study with new random weights.

    Parameters
    ----------
    tables : dict of DataFrame
        The rows that the study's jobs stored, by the name of their table.
    kinds : mapping, optional
        The kind of each reservoir, by name. A reservoir that is not listed is taken to be random.

    Attributes
    ----------
    rows : DataFrame
        One row for each readout of each cell in each trial, with its ``hits`` (whether each test
        signal was classified correctly), its ``accuracy`` and its ``validation`` accuracy. The
        methods take selections of these rows, which must keep their index.
    raw : DataFrame
        The rows of the paper's baseline, which is Algorithm 2 on the signal itself.
    cells : DataFrame
        The rows of the reservoirs, without the baselines.
    experiment : Experiment
        Which signals or groups each trial tested and trained on.
    """

    def __init__(self, tables: Tables, kinds: Mapping[str, str] | None = None) -> None:
        numbers = sorted(tables["accuracy"].trial.unique())
        self.experiment = _trials(tables["units"], numbers)
        rows = tables["hits"][tables["hits"].trial.isin(numbers)].astype({"rank": float})
        validation = tables["validation"][[*_KEY, "validation"]].astype({"rank": float})
        self.rows = rows.merge(validation, "left", _KEY).assign(
            accuracy=[own.mean() for own in rows.hits]
        )
        # With recorded states the raw input also gets the other features, which the paper lacks.
        self.raw = self.rows[(self.rows.reservoir == RAW) & (self.rows.features == "states")]
        self.cells = self.rows[~self.rows.reservoir.isin([RAW, IMPROVED])]

        kinds = {RAW: "none", **(kinds or {})}
        self._fixed = [name for name, kind in kinds.items() if kind in _KINDS_THAT_ARE_NOT_RANDOM]
        # Several trials redraw every reservoir, so their scatter includes that of the weights.
        is_drawn_once = ~self.rows.reservoir.isin(self._fixed) & (len(numbers) == 1)
        self._draws = Draws(self.rows[is_drawn_once])

    def accuracy(self, rows: pd.DataFrame) -> Interval:
        """Return the mean test accuracy of a selection of ``rows``, in percent, with its interval.

        If ``draw_source`` says "not measured", the 95% interval holds only for the very weights
        that were drawn, and not for that kind of reservoir.
        """
        draws = Estimate(0.0, (), draws=self.draw_noises(rows)).given_the_draws().draws
        return self.experiment.accuracy(hits(rows), draws)

    def lead(self, first: pd.DataFrame, second: pd.DataFrame) -> Estimate:
        """Return the mean test accuracy of the first results minus the second's, in points.

        Both are selections of ``rows``. The interval is unbounded if either holds a random
        reservoir whose weights were drawn too few times to show how much they matter.
        """
        estimate = self.experiment.mean(hits(first) - hits(second))
        return replace(estimate, draws=estimate.draws + self.draw_noises(first, second))

    def draw_source(self, reservoir: str) -> DrawSource:
        """Return where the study sees how much a reservoir's random weights sway its accuracy.

        That is between "trials", or between the "cells" (sizes and input gains) of a single trial.
        Otherwise the answer is "not measured", or "not random" if there are no such weights.
        """
        if reservoir in self._fixed:
            return "not random"
        if len(self.experiment.sizes) > 1:
            return "trials"
        return "cells" if self._draws.count(reservoir) >= FEWEST_DRAWS else "not measured"

    def draw_noises(
        self, first: pd.DataFrame, second: pd.DataFrame | None = None
    ) -> tuple[Noise, ...]:
        """Return the variance that random reservoir weights add to a difference in accuracy.

        The difference is the mean of the ``first`` results less that of the ``second``, if given.
        With several trials nothing is returned, since their scatter already holds this variance.
        """
        weights: dict[int, float] = defaultdict(float)
        for index in first.index:
            weights[index] += 1 / len(first)
        if second is not None:
            for index in second.index:
                weights[index] -= 1 / len(second)
        return self._draws.noises(weights)


def hits(rows: pd.DataFrame) -> np.ndarray:
    """Return, for each test signal of each trial, the share of the models that got it right.

    Each of ``rows`` is the result of one model in one trial, as in ``Evidence.rows``.
    """
    trials, each = rows.trial.to_numpy(), rows.hits.to_numpy()
    return np.concatenate([np.mean(list(each[trials == t]), axis=0) for t in np.unique(trials)])


def _trials(units: pd.DataFrame, numbers: list[int]) -> Experiment:
    splits = units.drop_duplicates("trial").set_index("trial").loc[numbers]
    return Experiment(list(splits.units), list(splits.training_units))
