"""The conversion of a user's array, list or DataFrame into numbers that rescore can compute with.

Every array from a user passes through this module, so that gaps and complex values are treated
alike everywhere.
"""

import numpy as np
from numpy.typing import ArrayLike

from rescore.support.errors import InputError

_FEW_COLUMNS = 6  # The axes of an accelerometer and a gyroscope. Hardly any signal is as short.
_MANY_COLUMNS = 32
_ROWS_PER_COLUMN = 10
_ROWS_EXAMINED = 1000


def real_array(values: ArrayLike, name: str) -> np.ndarray:
    """Return ``values`` as a C-ordered float64 array that holds NaN for every missing value.

    Complex values and text that is no number raise an ``InputError``, whose message calls the
    array ``name``. An array that needs no conversion is returned as it is, not copied.
    """
    if type(values) is np.ndarray and values.dtype == np.float64 and values.flags.c_contiguous:
        return values  # This is the usual case, and a forecast meets it at every step.
    try:
        return np.asarray(with_nan_for_gaps(values, name), dtype=np.float64, order="C")
    except InputError:
        raise
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"`{name}` must be an array of numbers of one length: {error}") from None


def finite_array(values: ArrayLike, name: str) -> np.ndarray:
    """Return ``values`` as ``real_array`` does, but refuse missing and infinite values."""
    array = real_array(values, name)
    if not np.isfinite(array).all():
        raise InputError(
            f"`{name}` holds NaN or infinite values. A masked or missing value counts as NaN."
        )
    return array


def with_nan_for_gaps(values: ArrayLike, name: str) -> np.ndarray:
    """Return an array with NaN for masked values, None and pandas' NA. Refuse complex values."""
    if isinstance(values, list | tuple) and not all(map(np.isscalar, values)):
        # NumPy would drop the masks of the arrays in a list.
        return np.array([with_nan_for_gaps(item, name) for item in values])
    array = np.asarray(values)
    types = set(map(type, array.flat)) if array.dtype == object else {array.dtype.type}
    if any(issubclass(kind, complex | np.complexfloating) for kind in types):
        raise InputError(
            f"Complex data not supported: `{name}` holds complex values. Give their magnitudes, "
            "or their real and imaginary parts as two channels."
        )
    if array.dtype == object:
        import pandas as pd  # here, since it is slow to import

        array = np.where(pd.isna(array), np.nan, array)
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        array = array.astype(np.float64 if array.dtype.kind in "biuf" else object)
        array[np.ma.getmaskarray(values)] = np.nan
    return array


def looks_like_one_recording(signals: np.ndarray) -> bool:
    """Return whether a (signals, time, channels) array is probably one (time, channels) recording.

    That is so if its signals would have one sample each, or if it is a tall table whose rows are
    very short or follow on smoothly from each other.
    """
    rows, columns, channels = signals.shape
    if columns == 1:
        return rows > 1
    if channels > 1 or columns > _MANY_COLUMNS or rows < _ROWS_PER_COLUMN * columns:
        return False
    return columns <= _FEW_COLUMNS or _rows_follow_on(signals[:_ROWS_EXAMINED, :, 0])


def _rows_follow_on(table: np.ndarray) -> bool:
    """Return whether, in most columns, neighbouring rows are far closer than rows ten apart."""
    table = np.nan_to_num(table) / 2  # Halves can be subtracted without overflow.
    near, far = (np.median(np.abs(table[lag:] - table[:-lag]), axis=0) for lag in (1, 10))
    return bool(np.mean(near < far / 2) > 0.5)
