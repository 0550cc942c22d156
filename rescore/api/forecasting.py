"""Forecast a series in one call, with intervals."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.isotonic import isotonic_regression

from rescore.api.regressor import SequenceRegressor
from rescore.api.sequences import as_columns
from rescore.data.preparation import without_gaps
from rescore.reading.parsed import check_size
from rescore.reading.recordings.checks import is_usual_marker
from rescore.reading.recordings.series import on_clock
from rescore.sequences.forecasting.selection import range_of
from rescore.sequences.seasons import find_seasons
from rescore.support.errors import InputError
from rescore.support.settings import number, whole_number
from rescore.support.threads import track

_FEWEST_VALUES = 8
# The models were chosen for their small errors on the same few runs that give the intervals.
_ALLOWANCE = 1.25


@dataclass(frozen=True)
class Forecast:
    """A forecast and the ends of its interval, each of the series' type, and the fitted model."""

    point: Any
    low: Any
    high: Any
    model: SequenceRegressor


def forecast(
    series: ArrayLike,
    steps: int,
    inputs: ArrayLike | None = None,
    level: float = 0.9,
    **settings: Any,
) -> Forecast:
    """Forecast the next ``steps`` values of a series, in any units and with no tuning.

    Parameters
    ----------
    series : array, Series or DataFrame of shape (time,) or (time, variables)
        NaN marks a gap. A pandas index is put in order, shows lost rows, and is continued.
    steps : int
        The number of steps to forecast.
    inputs : array, Series or DataFrame with ``steps`` more rows than ``series``, optional
        Values that are known in advance, such as a calendar or a weather forecast.
    level : float, default 0.9
        The share of the future values that the intervals are meant to hold.
    **settings
        Arguments for the ``SequenceRegressor``.

    Examples
    --------
    >>> months = pd.period_range("2020-01", periods=48, freq="M")
    >>> sales = pd.Series(np.arange(48) + np.tile([0, 5, 20, 5], 12), months)
    >>> forecast(sales, steps=2).point.round()
    2024-01    48.0
    2024-02    54.0
    Freq: M, dtype: float64
    """
    whole_number().check("steps", steps)
    number(above=0, at_most=0.999).check("level", level)
    values, index = as_columns(series, "series"), None
    check_size("The forecast", steps * values.shape[1], "values")
    known = np.empty((len(values) + steps, 0)) if inputs is None else as_columns(inputs, "inputs")
    if (complete := (~np.isnan(values).any(axis=1)).sum()) < _FEWEST_VALUES:
        raise InputError(f"The series has {complete} complete row(s), and needs {_FEWEST_VALUES}.")
    are_aligned = all(isinstance(each, pd.Series | pd.DataFrame) for each in (series, inputs))
    if len(known) != len(values) + steps and not are_aligned:
        raise InputError(
            f"`inputs` must have a row for each of the series' {len(values)} rows and for each of "
            f"the {steps} steps, so {len(values) + steps} and not {len(known)}."
        )
    if isinstance(series, pd.Series | pd.DataFrame):
        beside = values[:, :0] if are_aligned else known[: len(values)]
        table, clock = on_clock(series.index, np.hstack([values, beside]))
        values, past = np.split(table, [values.shape[1]], axis=1)
        index = clock.following(steps).rename(series.index.name)
        if are_aligned:
            known, own = on_clock(pd.DataFrame(inputs).index, known)
            known = pd.DataFrame(known, own.times).reindex(clock.times.append(index)).to_numpy()
        else:
            known = np.vstack([past, known[-steps:]])
    for row, column in np.argwhere(np.isnan(known[-steps:]))[:1]:
        when = f"row {len(values) + row}" if index is None else index[row]
        raise InputError(f"Column {column} of `inputs` has no value for {when}.")

    _refuse_markers(values)
    values = _without_glitches(values)
    # Each value is predicted from the one before it and from the inputs of its own step.
    X = np.hstack([values, known[1 : len(values) + 1]])
    model = SequenceRegressor(**{"horizon": max(steps, 12)} | settings).fit(X[:-1], values[1:])
    ahead = known[len(values) + 1 :] if known.size and steps > 1 else None
    point = model.forecast(X, steps, ahead)
    late = int(np.isnan(values[::-1]).any(axis=1).argmin())  # steps since the last complete row
    assert model._errors is not None
    widths = _half_widths(model._errors, late + steps, level, np.nanstd(values, axis=0))[late:]
    seen, walls = range_of(values)
    floor, ceiling = np.where(walls, seen, [[-np.inf], [np.inf]])
    low, high = np.maximum(point - widths, floor), np.minimum(point + widths, ceiling)

    def typed(rows: np.ndarray) -> Any:
        if isinstance(series, pd.DataFrame):
            return pd.DataFrame(rows, index, series.columns)
        if isinstance(series, pd.Series):
            return pd.Series(rows[:, 0], index, name=series.name)
        return rows[:, 0] if np.ndim(series) == 1 else rows

    return Forecast(typed(point), typed(low), typed(high), model)


def _refuse_markers(values: np.ndarray) -> None:
    for column, own in enumerate(values.T):
        lowest, *rest = np.unique(own[~np.isnan(own)])
        if lowest <= -99 and is_usual_marker(lowest) and rest and 2 * rest[0] - rest[-1] > lowest:
            raise InputError(
                f"Column {column} holds {lowest:g}, far from the rest. Write a gap as NaN."
            )


def _without_glitches(values: np.ndarray) -> np.ndarray:
    """Turn a few lone values, far outside the usual range, into gaps. One would spoil the fit."""
    low, high = np.nanquantile(values, [0.01, 0.99], axis=0, method="nearest")
    is_far = (np.maximum(values - high, low - values) > 2 * (high - low)) & (high > low)
    is_lone = is_far & ~np.roll(is_far, 1, axis=0) & ~np.roll(is_far, -1, axis=0)
    is_lone[-1] = False  # The last value may be the start of something new.
    return np.where(is_lone & (is_far.sum(axis=0) <= 2 + len(values) // 1000), np.nan, values)


def _half_widths(errors: np.ndarray, steps: int, level: float, spread: np.ndarray) -> np.ndarray:
    """Turn the (origins, steps, outputs) errors of free runs into the half-widths of intervals.

    The runs are too few for a quantile at each step. So the errors' mean size is smoothed into a
    rising curve, and the quantile is taken of all the errors as multiples of that curve.
    """
    widths, judged, ahead = [], errors.shape[1], np.arange(1, steps + 1)
    for own, farthest in zip(np.abs(errors).transpose(2, 0, 1), spread, strict=True):
        counts = (~np.isnan(own)).sum(axis=0) + 1e-9
        sizes = isotonic_regression(np.nansum(own, axis=0) / counts, sample_weight=counts) + 1e-300
        # Beyond the runs, errors go on growing by the same power of the steps as within them.
        power = np.clip(np.log(sizes[-1] / sizes[judged // 4]) / np.log(4), 0.1, 4)
        beyond = np.maximum(ahead / judged, 1)
        grown = sizes[np.minimum(ahead, judged) - 1] * beyond**power
        grown = np.minimum(grown, np.maximum(sizes[-1] * beyond**0.75, farthest))
        widths.append(_ALLOWANCE * np.nanquantile(own / sizes, level) * grown)
    return np.column_stack(widths)


def backtest(
    values: np.ndarray, steps: int, known: np.ndarray, seasons: Sequence[int]
) -> tuple[str, dict[str, np.ndarray]]:
    """Choose and fit a model without the end of a series, and forecast that end from many origins.

    ``values`` and the inputs that are ``known`` in advance are (time, columns). Return a
    description, and each column's mean absolute error for the model and for simple repeats.
    """
    values = _without_glitches(values)
    complete = np.flatnonzero(~np.isnan(values).any(axis=1))
    held_out = complete[-1 - len(complete) // 5 :]
    steps, cut = min(steps, len(held_out) - 1), held_out[0] + 1
    if len(complete) < 2 * _FEWEST_VALUES:
        return "", {}
    origins = held_out[np.unique(np.linspace(0, len(held_out) - 1 - steps, 20).astype(int))] + 1
    known = without_gaps(known) if known.size else known
    X = np.hstack([values[:-1], known[1:]])
    model = SequenceRegressor(horizon=max(steps, 12)).fit(X[: cut - 1], values[1:cut])

    repeats = {"repeating the last value": 1}
    for season in seasons or find_seasons(values[:cut, 0]):
        if season < cut:
            repeats[f"repeating the last {season} steps"] = season
    misses: dict[str, list[np.ndarray]] = {name: [] for name in ["this method", *repeats]}
    for origin in track(origins, len(origins)):
        truth, past = values[origin : origin + steps], without_gaps(values[:origin])
        ahead = known[origin + 1 : origin + steps] if known.size and steps > 1 else None
        misses["this method"].append(model.forecast(X[:origin], steps, ahead) - truth)
        for name, season in repeats.items():
            misses[name].append(past[np.arange(steps) % season - season] - truth)
    errors = {name: np.nanmean(np.abs(own), axis=(0, 1)) for name, own in misses.items()}
    return f"{steps} step(s) from each of {len(origins)} origin(s) in its last fifth", errors
