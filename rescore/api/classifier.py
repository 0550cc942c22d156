"""The scikit-learn classifier."""

import warnings
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from rescore.api.inputs import (
    channel_names,
    refuse_counters,
    settings_of,
    signals_of,
    whole_or_unchanged,
)
from rescore.api.stream import Stream
from rescore.data.signals import Batch
from rescore.model.classes import warn_of_uneven
from rescore.model.live import USUAL_THRESHOLD
from rescore.model.model import Model
from rescore.model.settings import SETTINGS, document_settings, fields_for
from rescore.model.storage.file import load_model, save_model
from rescore.support.errors import InputError
from rescore.support.settings import TRUE_OR_FALSE, Setting

_PARAMETERS = SETTINGS | {
    "keep_counters": Setting(
        False, TRUE_OR_FALSE, "Accept a channel that looks like a counter or a person's number."
    )
}
_Parameters: Any = fields_for(_PARAMETERS)


@document_settings(_PARAMETERS)
class ReservoirClassifier(ClassifierMixin, BaseEstimator, _Parameters):
    """Give one label to each signal, such as a gesture, a heartbeat or a spoken word.

    A signal passes through four steps. It is *prepared* (scaled, and brought to one length). It
    drives a *reservoir*, which is a fixed random recurrent network. The reservoir's states are
    reduced to a vector of *features*. A trained *readout* turns that vector into a label.

    With no arguments you get the *signal recipe*, a tuned choice of these steps that suits most
    time series. ``image_shape`` selects the recipe for images. Naming only a ``readout``, or naming
    the ``reservoir`` "esn" or "tdr", selects the algorithms of Prater (2016), arXiv:1604.03073. A
    parameter that the selected steps do not use gets a warning.

    Parameters
    ----------
    {settings}

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The sorted labels.
    choice_ : dict
        The features and the readout in use. For recorded states, the training signals chose them.
    n_features_in_ : int
        The length of the training signals, if they all had the same length.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The column names of ``X``, if it was one DataFrame.

    Examples
    --------
    >>> time = np.linspace(0, 1, 50)
    >>> X = [np.sin(cycles * 2 * np.pi * time + phase) for cycles in (2, 5) for phase in range(6)]
    >>> model = ReservoirClassifier().fit(X, ["slow"] * 6 + ["fast"] * 6)
    >>> model.predict([np.cos(10 * np.pi * time)]).tolist()
    ['fast']
    """

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Learn from labelled signals. If this fails, the classifier stays as it was.

        Parameters
        ----------
        X : array of shape (signals, time) or (signals, time, channels), or a list
            The signals. A list holds one array or DataFrame per signal, and their lengths may
            differ. NaN marks a gap, or padding if it ends a signal. With
            ``reservoir="recorded"``, X holds a device's states, as (signals, time, nodes).
        y : array of shape (signals,)
            The label of each signal.
        groups : array of shape (signals,), optional
            The person or session that each signal comes from. The probabilities are then
            calibrated for signals of a new group.
        """
        with whole_or_unchanged(self):
            signals = signals_of(self, X, reset=True)
            labels = _checked_labels(y, signals)
            group_ids = None if groups is None else column_or_1d(groups)
            check_consistent_length(labels, group_ids)
            if not (self.keep_counters or self.reservoir == "recorded"):
                refuse_counters(signals, channel_names(X))
            description = {"channel_names": channel_names(X)}
            model = Model.fit(settings_of(self), signals, labels, description, groups=group_ids)
            warn_of_uneven(labels, model.settings)
            padded_length = vars(self).get("n_features_in_")
            columns = tuple(vars(self).get("feature_names_in_", ())) or None
            return self._adopt(replace(model, steps=padded_length, column_names=columns))

    def add_class(self, X: ArrayLike, label: object) -> Self:
        """Learn one more class, ``label``, from its signals ``X`` alone, and return the classifier.

        This needs a subspace readout. The other classes keep their scores.
        """
        signals = self._signals(X)
        return self._adopt(self._model.with_class(signals, label))

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Return the most likely label of each signal.

        ``X`` is as for ``fit``. An array must be as long as it was there, while a list may hold any
        lengths.
        """
        signals = self._signals(X)
        return self.classes_[self._model.scores(signals).argmax(axis=1)]

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Return how well each signal matches each of ``classes_``, as (signals, classes).

        A higher score is a better match. For two classes there is one value for each signal: the
        score of the second class minus that of the first.
        """
        signals = self._signals(X)
        scores = self._model.scores(signals)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Return (signals, classes) probabilities, as calibrated on held-out training signals."""
        signals = self._signals(X)
        return self._model.probabilities(signals)

    def score_samples(self, X: ArrayLike) -> np.ndarray:
        """Return how typical each signal is of the training signals, whatever its class.

        This is a p-value. About 5% of signals that are drawn like the training signals fall under
        0.05, while noise and dead sensors nearly always do.
        """
        signals = self._signals(X)
        typicality = self._model.typicality(signals)
        least = self._model.least_typicality or 0
        if least >= USUAL_THRESHOLD:
            warnings.warn(
                f"The training set is too small to flag signals at {USUAL_THRESHOLD}: no p-value "
                f"can be under {least:.3g}.",
                stacklevel=2,
            )
        return typicality

    def stream(
        self,
        step: int | None = None,
        *,
        window: int | None = None,
        threshold: float = USUAL_THRESHOLD,
        rate: float | None = None,
    ) -> Stream:
        """Return a stream, which classifies a signal window by window while it arrives.

        Parameters
        ----------
        step : int, optional
            The number of samples from one window's start to the next. By default, windows do not
            overlap.
        window : int, optional
            The number of samples in a window. By default, the length of the training signals.
        threshold : float, default=0.05
            A window whose typicality (see ``score_samples``) is under this is flagged as
            unfamiliar.
        rate : float, optional
            The samples' rate in hertz, if it is not that of training. They are then resampled.

        Returns
        -------
        live : Stream
            Its method ``push(samples)`` returns a DataFrame with a row for each window completed.
        """
        check_is_fitted(self, "classes_")
        return Stream(self._model, step, window, threshold, rate=rate)

    def save(self, path: str | Path) -> None:
        """Write the fitted classifier to a file, which ``load`` and the command line can read.

        The file holds no pickle and no code, and every later release of rescore opens it. If
        writing fails, a file that was at ``path`` is left as it was.
        """
        check_is_fitted(self, "classes_")
        save_model(path, self._model)

    @classmethod
    def load(cls, path: str | Path, reservoir: type | str | None = None) -> Self:
        """Read a classifier from a file that ``save``, ``rescore fit`` or a study wrote.

        The file holds no code. So if the model has a reservoir of your own, give its class, or
        "module:Class", as ``reservoir``.
        """
        model = load_model(path, reservoir)
        classifier = cls(**vars(model.settings))
        if model.steps is not None:
            classifier.n_features_in_ = model.steps
        if model.column_names is not None:
            classifier.feature_names_in_ = np.array(model.column_names, dtype=object)
        return classifier._adopt(model)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        # scikit-learn's accuracy check uses signals of two samples, too few for most reservoirs.
        tags.classifier_tags.poor_score = (self.reservoir, self.readout) != ("auto", "auto")
        return tags

    def _adopt(self, model: Model) -> Self:
        self._model, self.classes_ = model, model.classes
        self.choice_ = model.choice
        return self

    def _signals(self, X: ArrayLike) -> Batch:
        check_is_fitted(self, "classes_")
        return signals_of(self, X, reset=False, names=self._model.description.get("channel_names"))


def _checked_labels(y: ArrayLike | None, signals: Batch) -> np.ndarray:
    if y is None:
        raise InputError("ReservoirClassifier requires y to be passed, but the target y is None.")
    if np.ma.is_masked(y):
        raise InputError("Some labels in y are masked. Leave those signals out, or label them.")
    labels = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
    check_consistent_length(signals, labels)
    check_classification_targets(labels)
    return labels
