"""A scikit-learn transformer that turns signals into feature vectors with a reservoir."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from rescore.api.inputs import channel_names, settings_of, signals_of, whole_or_unchanged
from rescore.model.encoder import Encoder
from rescore.model.parts import warn_of_unused
from rescore.model.settings import ENCODER_SETTINGS, document_settings, fields_for

_Parameters: Any = fields_for(ENCODER_SETTINGS)


@document_settings(ENCODER_SETTINGS)
class ReservoirTransformer(
    ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator, _Parameters
):
    """Turn each signal into one vector of features, for a classifier of your choice.

    Each signal is scaled and brought to one length, and drives a reservoir, which is a fixed random
    recurrent network. The vector is what ``features`` keeps of the reservoir's states; that is
    "pooled" unless you name another. With no arguments, these are the features that a default
    ``ReservoirClassifier`` uses.

    Parameters
    ----------
    {settings}

    Attributes
    ----------
    n_features_in_ : int
        The length of the training signals, if they all had the same length.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(4, 30))
    >>> ReservoirTransformer(reservoir="esn", nodes=8, features="last").fit_transform(X).shape
    (4, 8)
    """

    def fit(self, X: ArrayLike, y: ArrayLike | None = None) -> Self:
        """Learn how to scale the signals, and build the random reservoir.

        ``X`` is as for ``ReservoirClassifier.fit``, and ``y`` is ignored.
        """
        settings = settings_of(self)
        if settings.features == "auto":
            settings = replace(settings, features="pooled")
        warn_of_unused(settings)
        if settings.reservoir == "recorded":  # unlike a classifier, keep the states' own unit
            settings = replace(settings, reservoir="none", scale="none")
        with whole_or_unchanged(self):
            signals = signals_of(self, X, reset=True)
            self.encoder_, self._channel_names = Encoder.fit(settings, signals), channel_names(X)
            self._n_features_out = np.asarray(self.encoder_.encode(signals[:1])).shape[1]
        return self

    def transform(self, X: ArrayLike) -> np.ndarray:
        """Return the (signals, features) vectors of signals that are given as for ``fit``."""
        check_is_fitted(self, "encoder_")
        signals = signals_of(self, X, reset=False, names=self._channel_names)
        return np.asarray(self.encoder_.encode(signals)).astype(np.float64, copy=False)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        return tags
