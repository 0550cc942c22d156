"""Tell whether signals hold the same data, although each was normalised or rescaled."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rescore.data.rounding import last_place

_LAGS, _LEAST_SAMPLES = 4, 16
_MOST_COPIES = 10


@np.errstate(all="ignore")
def agree_rescaled(first: np.ndarray, second: np.ndarray) -> bool:
    """Return whether two stretches differ only by each channel's gain and offset, and by rounding.

    Shapes such as sines and ramps do that without being copies. So the stretch must also defy a
    prediction from its own last values, by ten times as much as the rounding.
    """
    both = np.array([first, second], dtype=float)[:, np.isfinite(first + second).all(axis=1)]
    if both.shape[1] < _LEAST_SAMPLES:
        return False
    x, y = both - both.mean(axis=1, keepdims=True)
    sizes = np.abs(y).mean(axis=0)
    gains = sizes / np.maximum(np.abs(x).mean(axis=0), 1e-300)
    misfits = np.abs(y - gains * x)
    if not (misfits <= 0.1 * sizes + 1e-12 * np.abs(both[1])).all():  # a quick first look
        return False
    places = last_place(both.ravel()).reshape(both.shape)
    roundings = np.hypot(gains * places[0], places[1]) / 12**0.5  # as standard deviations
    usual = np.quantile(roundings, 0.8, axis=0)
    if (np.square(misfits / np.maximum(roundings, usual)).mean(axis=0) > 2).any():
        return False
    rows = sliding_window_view(np.diff(y, axis=0), _LAGS + 1, axis=0).swapaxes(0, 1)
    past, present = rows[..., :-1], rows[..., -1:]
    surprises = np.abs(present - past @ (np.linalg.pinv(past) @ present))
    return bool((np.median(surprises, axis=(1, 2)) > 10 * usual).any())


@np.errstate(all="ignore")
def has_common_shape(sketches: np.ndarray) -> np.ndarray:
    """Return which signals show a pattern, such as a chirp, that was played at many amplitudes."""
    shapes = (sketches - sketches[:, :1]) / np.ptp(sketches, axis=1, keepdims=True)
    _, which, counts = np.unique(shapes.round(2), axis=0, return_inverse=True, return_counts=True)
    return counts[which] > _MOST_COPIES
