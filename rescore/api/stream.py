"""Classify a live signal window by window, through ``ReservoirClassifier.stream``."""

import warnings
from numbers import Real

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rescore.data.arrays import real_array
from rescore.model.live import USUAL_THRESHOLD, Decisions, LiveModel
from rescore.model.model import Model
from rescore.reading.column_names import positions_by_name
from rescore.reading.recordings.pace import rate_ratio
from rescore.reading.schema import Schema
from rescore.support.errors import InputError


class Stream:
    """Classifies a signal window by window while it arrives. ``classifier.stream`` makes one.

    A stream keeps only the samples of unfinished windows, so it can run for ever. It goes on using
    the model that the classifier had when the stream was made.

    Attributes
    ----------
    window, step : int
        The number of samples in a window, and from the start of one window to that of the next.
    threshold : float
        A window counts as unfamiliar if its typicality, the p-value that ``score_samples`` gives
        for its likeness to the training signals, is under this.
    """

    def __init__(
        self,
        model: Model,
        step: int | None = None,
        window: int | None = None,
        threshold: float = USUAL_THRESHOLD,
        rate: float | None = None,
    ) -> None:
        if not (isinstance(threshold, int | float | np.number) and 0 <= threshold <= 1):
            raise InputError(f"`threshold` must be a number from 0 to 1, not {threshold!r}.")
        self._model, self._live = model, LiveModel(model, step, window, cuts_padding=True)
        if rate is not None:
            self._live.restart(_rate_ratio(model, rate))
        self.window, self.step, self.threshold = self._live.window, self._live.step, threshold
        # Most pushes complete no window, and copying a DataFrame is far quicker than making one.
        self._no_rows = self._table(self._live.push(np.empty((0, model.channels))))
        _warn_if_never_unfamiliar(model, threshold)

    def push(self, samples: ArrayLike) -> pd.DataFrame:
        """Add the next samples, and return a row for each window that they complete.

        The rows are the same however the signal is cut into pushes, and each label is the one that
        ``predict`` gives for that window. If this raises an error, the stream stays as it was.

        Parameters
        ----------
        samples : array or DataFrame of shape (time, channels)
            Any number of samples. A 1-D array is a run of samples if the model has one channel,
            and one sample otherwise. NaN marks a gap. If the training channels had names, a
            DataFrame's columns are picked by those names.

        Returns
        -------
        windows : DataFrame
            The window is ``signal[start:end]``, counted from the first sample ever pushed.
            ``label`` is its most likely class, and ``probability`` is the confidence in it.
            ``typicality`` is as in ``score_samples``, and ``unfamiliar`` says whether that is under
            the threshold. A window of nothing but gaps is unfamiliar and has no label.
        """
        decisions = self._live.push(self._checked(samples))
        return self._table(decisions) if len(decisions.starts) else self._no_rows.copy(deep=False)

    def _checked(self, samples: ArrayLike) -> np.ndarray:
        channels, names = self._model.channels, self._model.description.get("channel_names")
        array = real_array(_named_columns(samples, names) if names else samples, "samples")
        if array.ndim < 2 and (channels == 1 or array.size in (0, channels)):
            array = array.reshape(-1, channels)
        if array.shape[1:] != (channels,):
            raise InputError(
                f"`samples` must have the shape (time, {channels}), because the model was trained "
                f"on {channels} channel(s). It has the shape {array.shape}."
            )
        if np.isinf(array).any():
            raise InputError("`samples` holds an infinite value. Use NaN to mark a gap.")
        return array

    def _table(self, decisions: Decisions) -> pd.DataFrame:
        return pd.DataFrame(decisions.columns(self._model.classes, self.threshold), copy=False)


def _named_columns(samples: ArrayLike, names: list[str]) -> ArrayLike:
    table = samples.to_frame().T if isinstance(samples, pd.Series) and len(names) > 1 else samples
    if not isinstance(table, pd.DataFrame):
        return samples
    columns = list(map(str, table.columns))
    if columns == names:
        return table
    return table.iloc[:, positions_by_name("`samples`", columns, names, "channel")]


def _rate_ratio(model: Model, rate: float) -> float:
    trained = Schema.from_description(model.description)
    if hertz := trained.sample_rate or model.settings.sample_rate:
        trained = trained.but(time_step=1 / hertz, time_unit="s")
    if not (isinstance(rate, Real) and 0 < rate < np.inf and trained.time_unit):
        raise InputError(
            "`rate` must be a positive number of hertz, and needs a model that knows its own rate: "
            "from sound, or from a clock that holds dates or names its unit."
        )
    return rate_ratio(
        "The stream", Schema(time_step=1 / rate, time_unit="s"), trained, model.steps, 0
    )


def _warn_if_never_unfamiliar(model: Model, threshold: float) -> None:
    least = model.least_typicality
    if least is None:
        reason = "The model holds no calibration, which needs a new fit"
    elif least >= threshold > 0:
        reason = f"The training set is too small for a typicality under {threshold}"
    else:
        return
    warnings.warn(f"{reason}, so no window will be flagged as unfamiliar.", stacklevel=4)
