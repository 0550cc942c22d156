"""Turn the sequences that users pass, as arrays or pandas objects, into (time, columns) arrays."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.utils.validation import check_array

from rescore.data.arrays import with_nan_for_gaps
from rescore.reading.recordings.series import on_clock
from rescore.support.errors import InputError


def are_several(X: Any) -> bool:
    """Return whether ``X`` holds several sequences. A list of lists of numbers is one sequence."""
    if not isinstance(X, list | tuple):
        return isinstance(X, np.ndarray) and X.ndim == 3
    if not X:
        return False
    if isinstance(X[0], list | tuple):
        return not all(map(np.isscalar, X[0]))
    return np.ndim(X[0]) > 0


def named(values: Any, name: str, is_list: bool) -> dict[str, Any]:
    """Return each sequence under the name by which an error message refers to it."""
    if not is_list:
        return {name: values}
    return {f"{name}[{number}]": sequence for number, sequence in enumerate(values)}


def as_columns(values: Any, name: str) -> np.ndarray:
    """Return one sequence as (time, columns) floats, with NaN for gaps."""
    if isinstance(values, pd.Series | pd.DataFrame):
        for column, own in pd.DataFrame(values).items():
            is_time = own.dtype.kind in "mM" or isinstance(own.dtype, pd.PeriodDtype)
            if is_time or pd.to_numeric(own, errors="coerce").count() < own.count():
                raise InputError(
                    f"The column {column!r} of {name} holds dates or text. Drop it or, if it is "
                    f"the time, make it the index with `set_index({column!r})`."
                )
    array = values if issparse(values) else with_nan_for_gaps(values, name)
    if issparse(array) or array.dtype != float or array.ndim not in (1, 2) or not array.size:
        try:
            array = check_array(
                array, dtype=float, ensure_2d=False, ensure_all_finite=False, input_name=name
            )
        except ValueError as error:
            raise InputError(f"{name} cannot be used. {error}") from None
    array = array.reshape(len(array), -1)
    for row, column in np.argwhere(np.isinf(array))[:1]:
        raise InputError(f"{name} has inf in row {row}, column {column}. Write a gap as NaN.")
    return array


def steps_of(values: Any, name: str) -> np.ndarray | slice:
    """Return at which steps the rows lie, if a pandas index shows that rows between are lost."""
    if not isinstance(values, pd.Series | pd.DataFrame) or len(index := values.index) < 2:
        return slice(None)
    if index.dtype.kind not in "iufmM" and not isinstance(index, pd.PeriodIndex):
        return slice(None)
    for row in np.flatnonzero(~(index[1:] > index[:-1]))[:1]:
        raise InputError(
            f"The index of {name} is out of order: row {row + 1} has {index[row + 1]}, after "
            f"{index[row]}. Sort it, split it with `shuffle=False`, or pass separate sequences as "
            "a list. If the rows are in order all the same, use `reset_index(drop=True)`."
        )
    is_given = ~np.isnan(on_clock(index, np.zeros((len(index), 1)))[0][:, 0])
    return slice(None) if is_given.all() else np.flatnonzero(is_given)


def spread_over(values: np.ndarray, steps: np.ndarray | slice) -> np.ndarray:
    """Return the rows at the given steps, with rows of NaN between them."""
    if isinstance(steps, slice):
        return values
    spread = np.full((steps[-1] + 1, values.shape[1]), np.nan)
    spread[steps] = values
    return spread
