"""Turn what a user passes to an estimator into signals and settings."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import validate_data

from rescore.data.arrays import looks_like_one_recording, real_array, with_nan_for_gaps
from rescore.data.signals import Batch, stacked, without_padding
from rescore.data.suspect_channels import suspect_channels, suspect_steps
from rescore.model.settings import SETTINGS, Settings
from rescore.reading.column_names import positions_by_name
from rescore.support.errors import InputError

# An array, a DataFrame, or a list that holds one of either for each signal.
UserSignals = Any
_ONE_RECORDING = (
    "If it is one recording with a row for each time step, pass [X], or cut it into windows of the "
    "shape (windows, time, channels)."
)


@contextmanager
def whole_or_unchanged(estimator: BaseEstimator) -> Iterator[None]:
    """Put the estimator's attributes back as they were if the ``with`` block fails."""
    before = dict(vars(estimator))
    try:
        yield
    except BaseException:
        vars(estimator).clear()
        vars(estimator).update(before)
        raise


def settings_of(estimator: BaseEstimator) -> Settings:
    """Return the estimator's parameters as checked settings.

    A ``random_state`` that is None or a generator is replaced by a whole number drawn from it, so
    that the model can record its seed.
    """
    values = {name: x for name, x in estimator.get_params(deep=False).items() if name in SETTINGS}
    if isinstance(values["random_state"], np.random.RandomState | None):
        values["random_state"] = check_random_state(values["random_state"]).randint(2**31)
    return Settings(**values)


def channel_names(X: UserSignals) -> list[str] | None:
    """Return the column names of a list of DataFrames, or None if ``X`` names no channels."""
    first = next(iter(X)) if _is_list(X) else None
    if not isinstance(first, pd.DataFrame):
        return None
    columns = list(first.columns)
    is_numbered = all(isinstance(c, Integral) for c in columns) and columns == sorted(columns)
    return None if is_numbered else list(map(str, columns))


def signals_of(
    estimator: BaseEstimator, X: UserSignals, reset: bool, names: Sequence[str] | None = None
) -> Batch:
    """Return the signals in ``X`` as float64, with NaN for gaps and without any padding.

    With ``reset``, which ``fit`` passes, the estimator notes the length of the signals. A later
    array must have that length, as scikit-learn expects, while a list may hold any lengths. The
    columns of DataFrames in a list are matched to ``names``, or else to those of the first.
    """
    is_list = _is_list(X)
    signals = _from_list(X, names or channel_names(X)) if is_list else _from_array(estimator, X)
    length = signals.shape[1] if isinstance(signals, np.ndarray) else None
    attributes = vars(estimator)
    trained = attributes.get("n_features_in_")
    is_left_to_sklearn = trained is not None and not is_list  # It checks an array's length.
    if length == 1 and trained != 1 and not (reset or is_left_to_sklearn):
        raise InputError(f"X would be {len(signals)} signals of length 1. {_ONE_RECORDING}")
    if not is_list:
        if reset and looks_like_one_recording(np.asarray(signals)):
            message = f"X is read as {len(signals)} signals of length {length}. {_ONE_RECORDING}"
            warnings.warn(message, stacklevel=3)
        validate_data(estimator, X, reset=reset, skip_check_array=True)
    elif reset:
        attributes.pop("n_features_in_", None)
        attributes.pop("feature_names_in_", None)
        if length is not None:
            estimator.n_features_in_ = length
    return without_padding(signals)


def refuse_counters(signals: Batch, names: Sequence[str] | None) -> None:
    """Refuse signals with a channel or a column that is a clock, a counter or an identifier."""
    suspects = [
        f"The channel {repr(names[channel]) if names else f'at index {channel}'} {reason}."
        for channel, reason in suspect_channels(signals).items()
    ]
    if isinstance(signals, np.ndarray) and signals.shape[2] == 1:
        columns = suspect_steps(signals[:, :, 0]).items()
        suspects += [f"The column at index {column} {reason}." for column, reason in columns]
    if suspects:
        raise InputError(
            f"{' '.join(suspects[:5])} A model can tell the classes by such values without "
            "learning anything. Remove it from X or, if it is a measurement, set `keep_counters`."
        )


def _is_list(X: UserSignals) -> bool:
    is_flat = isinstance(X, np.ndarray | pd.Series) and X.ndim == 1
    is_sequence = is_flat or isinstance(X, list | tuple)
    return bool(is_sequence and len(X) and all(np.ndim(signal) for signal in X))


def _from_array(estimator: BaseEstimator, X: UserSignals) -> np.ndarray:
    array = check_array(
        X if issparse(X) else with_nan_for_gaps(X, "X"),
        dtype=np.float64,
        ensure_all_finite="allow-nan",
        allow_nd=True,
        estimator=estimator,
        input_name="X",
    )
    if array.ndim > 3 or not array.size:
        raise InputError(
            f"X must be (signals, time) or (signals, time, channels), but it is {array.shape}."
        )
    return array.reshape(*array.shape[:2], -1)


def _from_list(X: UserSignals, names: Sequence[str] | None) -> Batch:
    signals: list[np.ndarray] = []
    for number, given in enumerate(X):
        signal = real_array(given, f"X[{number}]")
        if names and isinstance(given, pd.DataFrame):
            columns = list(map(str, given.columns))
            signal = signal[:, positions_by_name(f"X[{number}]", columns, list(names), "channel")]
        if signal.ndim == 1:
            signal = signal[:, None]
        signals.append(signal)
        if signal.ndim != 2 or signal.shape[1] != signals[0].shape[1] or np.isinf(signal).any():
            raise InputError(
                f"X[{number}], of shape {signal.shape}, must be finite and have the shape (time,) "
                "or (time, channels), with as many channels as the other signals."
            )
    return stacked(signals)
