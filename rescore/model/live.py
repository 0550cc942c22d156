"""Classify the windows of a signal that is still arriving."""

import warnings
from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rescore.data.signals import without_padding
from rescore.model.model import Model
from rescore.reading.recordings.pace import Resampler
from rescore.support.errors import InputError

USUAL_THRESHOLD = 0.05
NO_CLASS = -1


@dataclass(frozen=True)
class Decisions:
    """A classifier's results for some windows of a live signal, one array entry per window.

    A window that cannot be classified has the class ``NO_CLASS``. Its probability and typicality
    are NaN, as they always are for a model that holds no calibration.
    """

    starts: np.ndarray  # The first sample, counted from 0 at the start of the stream.
    ends: np.ndarray
    classes: np.ndarray  # The best class, as an index into the model's classes.
    probability: np.ndarray
    typicality: np.ndarray

    def columns(self, labels: np.ndarray, threshold: float) -> dict[str, np.ndarray]:
        """Return the results as a table's columns, with the model's classes as ``labels``."""
        is_blank, found = self.classes == NO_CLASS, labels[self.classes]
        return {
            "start": self.starts,
            "end": self.ends,
            "label": np.where(is_blank, np.array(None), found) if is_blank.any() else found,
            "probability": self.probability,
            "typicality": self.typicality,
            "unfamiliar": is_blank | (self.typicality < threshold),
        }


class LiveModel:
    """Cuts a stream of samples into windows, and classifies each as soon as it is complete.

    A window starts every ``step`` samples and is ``window`` samples long. If these are None,
    windows are as long as the training signals and do not overlap. Older samples are forgotten.

    With ``cuts_padding``, missing values (NaN) at a window's end are cut off, as the estimator's
    ``predict`` does with any array. Without it they stay, as they do in the windows of a file.
    """

    _pending: np.ndarray  # The samples from `_next_start` on.

    def __init__(
        self, model: Model, step: int | None, window: int | None, cuts_padding: bool
    ) -> None:
        self.model, self._cuts_padding = model, cuts_padding
        self.window = _training_length(model) if window is None else _count(window, "window")
        self.step = self.window if step is None else _count(step, "step")
        self._arrived = 0
        self.restart(1)
        # Scoring loads the compiled kernels, which would otherwise delay the first real window.
        model.judge(np.zeros((1, self.window, model.channels)))

    def push(self, samples: np.ndarray, is_last: bool = False) -> Decisions:
        """Take the next (time, channels) samples, and classify the windows that they complete.

        ``is_last`` says that a break follows, so that resampling need not wait for more.
        """
        self._arrived += len(samples)
        samples = self._resampler.push(samples, is_last)
        # With a step longer than the window, some samples belong to no window.
        skipped = max(0, self._next_start - self._received)
        pending = np.concatenate([self._pending, samples[skipped:]])
        count = max(0, (len(pending) - self.window) // self.step + 1)
        starts = self._next_start + self.step * np.arange(count)
        verdicts = np.empty((0, 3))
        if count:
            windows = sliding_window_view(pending, self.window, axis=0)[:: self.step]
            verdicts = self._judge(windows.swapaxes(1, 2))
        self._pending = pending[count * self.step :].copy()  # A view would keep all of it alive.
        self._next_start += count * self.step
        self._received += len(samples)
        spans = self._origin + np.round(self.ratio * np.array([starts, starts + self.window]))
        first, end = spans.astype(int)
        return Decisions(first, end, verdicts[:, 0].astype(int), verdicts[:, 1], verdicts[:, 2])

    def restart(self, ratio: float) -> None:
        """Start the windows anew, with ``ratio`` samples for each one at the training rate."""
        self.ratio, self._resampler = ratio, Resampler(ratio, self.model.channels)
        # These count resampled samples since the restart, which came after `_origin` samples.
        self._origin, self._next_start, self._received = self._arrived, 0, 0
        self._pending = np.empty((0, self.model.channels))

    def _judge(self, windows: np.ndarray) -> np.ndarray:
        """Return each window's class, probability and typicality, as a (windows, 3) array.

        A window that the model refuses must not end the stream, or spoil the windows beside it.
        """
        try:
            may_be_empty = np.flatnonzero(np.isnan(windows[:, -1]).all(axis=1))
            if any(np.isnan(windows[row]).all() for row in may_be_empty):
                raise InputError("It holds nothing but gaps.")
            signals = without_padding(windows) if self._cuts_padding else windows
            scores, probabilities, typicality = self.model.judge(signals)
        except InputError as error:
            if len(windows) > 1:
                return np.vstack([self._judge(half) for half in np.array_split(windows, 2)])
            warnings.warn(f"A window gets no label. {error}", stacklevel=1)
            return np.array([[NO_CLASS, np.nan, np.nan]])
        verdicts = np.full((len(windows), 3), np.nan)
        verdicts[:, 0] = scores.argmax(axis=1)
        if probabilities is not None:
            verdicts[:, 1], verdicts[:, 2] = probabilities.max(axis=1), typicality
        return verdicts


def _training_length(model: Model) -> int:
    preparation = model.encoder.preparation
    if model.steps is None and preparation.front_end is not None:
        raise InputError(
            "The model was trained on sounds of different lengths. Say how many samples a window "
            "holds with `window`."
        )
    return model.steps or preparation.steps


def _count(value: int, name: str) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or value < 1:
        raise InputError(f"`{name}` must be a whole number of at least 1, not {value!r}.")
    return int(value)
