"""The scikit-learn estimator."""

import functools
import warnings
from numbers import Integral, Real
from pathlib import Path
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import (
    Tags,
    check_array,
    check_consistent_length,
    check_random_state,
    column_or_1d,
)
from sklearn.utils._param_validation import Interval, StrOptions
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import ThreadpoolController

from rescore.data.preparation import Preparation, Scaling
from rescore.data.signals import Batch, stacked, warn_of_conflicts, without_padding
from rescore.errors import InputError
from rescore.kernels.threads import map_parts
from rescore.model_file import Model, Recipe, load_model, save_model
from rescore.readouts.decision import settle_ties
from rescore.readouts.subspace import Norm
from rescore.recipes.bank import BankRecipe
from rescore.recipes.image import ImageRecipe
from rescore.recipes.paper import RidgeRecipe, SubspaceRecipe
from rescore.reservoirs.activations import LIPSCHITZ
from rescore.reservoirs.kinds import draw_reservoir

_PAPER_ONLY = ("nodes", "alpha", "radius", "activation", "rank", "norm", "ridge_lambda", "scale")
_SIGNALS_PER_PART = 256
_thread_pools = functools.cache(ThreadpoolController)


class ReservoirClassifier(ClassifierMixin, BaseEstimator):
    """Classify whole signals with a fixed reservoir.

    As it comes, this is the signal recipe: a bank of ring reservoirs with trained output weights.
    ``image_shape`` selects the image recipe, which trains none. Naming a ``reservoir`` or a
    ``readout`` selects the algorithms of Prater (2016), arXiv:1604.03073.

    ``X`` is (signals, time), (signals, time, channels), or a list of arrays of any lengths.
    NaN marks a gap, or padding where it ends a signal.

    Parameters
    ----------
    reservoir : {"auto", "esn", "tdr", "recorded"}
        With "recorded", ``X`` holds a reservoir's states, (signals, time, nodes).
        Beside a named readout, "auto" is "esn".
    readout : {"auto", "subspace", "ridge"}
        Algorithm 2 or Algorithm 1. Beside a named reservoir, "auto" is "subspace".
    image_shape : (height, width), optional
        Each signal is an image of this shape, flattened.
    random_state : int, RandomState or None
        Draws the reservoir.

    Other Parameters
    ----------------
    nodes, alpha, activation
        The size, input gain and activation of the paper's reservoirs.
    radius : float, optional
        The ESN's spectral radius or the TDR's beta; 0.9999 (1 - alpha) by default.
    rank, norm
        Algorithm 2's R, clipped to what the data allows, and "plain" or "squared" norms.
    ridge_lambda : float
        Algorithm 1's penalty.
    scale : {"range", "standard", "none"}
        How the paper's algorithms scale each channel. Recorded states are never scaled.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)

    Examples
    --------
    >>> time = np.linspace(0, 1, 50)
    >>> X = [np.sin(cycles * 2 * np.pi * time + phase) for cycles in (2, 5) for phase in range(6)]
    >>> model = ReservoirClassifier().fit(X, ["slow"] * 6 + ["fast"] * 6)
    >>> model.predict([np.cos(10 * np.pi * time)]).tolist()
    ['fast']
    """

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        "reservoir": [StrOptions({"auto", "esn", "tdr", "recorded"})],
        "readout": [StrOptions({"auto", "subspace", "ridge"})],
        "image_shape": ["array-like", None],
        "nodes": [Interval(Integral, 1, None, closed="left")],
        "alpha": [Interval(Real, 0, 1, closed="both")],
        "radius": [Interval(Real, 0, None, closed="left"), None],
        "activation": [StrOptions(set(LIPSCHITZ))],
        "rank": [Interval(Integral, 1, None, closed="left")],
        "norm": [StrOptions({"plain", "squared"})],
        "ridge_lambda": [Interval(Real, 0, None, closed="left")],
        "scale": [StrOptions({"range", "standard", "none"})],
        "random_state": ["random_state"],
    }

    def __init__(
        self,
        *,
        reservoir: str = "auto",
        readout: str = "auto",
        image_shape: tuple[int, int] | None = None,
        nodes: int = 100,
        alpha: float = 0.5,
        radius: float | None = None,
        activation: str = "sin",
        rank: int = 15,
        norm: Norm = "plain",
        ridge_lambda: float = 1e-4,
        scale: Scaling = "range",
        random_state: int | np.random.RandomState | None = 0,
    ) -> None:
        self.reservoir = reservoir
        self.readout = readout
        self.image_shape = image_shape
        self.nodes = nodes
        self.alpha = alpha
        self.radius = radius
        self.activation = activation
        self.rank = rank
        self.norm = norm
        self.ridge_lambda = ridge_lambda
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Learn from signals and one label for each."""
        self._validate_params()
        signals = self._signals(X, reset=True)
        if y is None:
            raise InputError(
                "ReservoirClassifier requires y to be passed, but the target y is None."
            )
        y = column_or_1d(check_array(y, ensure_2d=False, dtype=None, input_name="y"), warn=True)
        check_consistent_length(signals, y)
        check_classification_targets(y)
        names, classes = np.unique(y, return_inverse=True)
        if len(names) < 2:
            raise InputError(f"Training needs two classes or more, but has one class: {names[0]}.")
        warn_of_conflicts(signals, classes)

        seed = self.random_state
        if not isinstance(seed, Integral):
            seed = check_random_state(seed).randint(2**31)
        columns = getattr(self, "feature_names_in_", None)
        self._model = Model(
            parameters=self.get_params() | {"random_state": seed},
            classes=names,
            recipe=self._fit_recipe(signals, classes, int(seed)),
            steps=getattr(self, "n_features_in_", None),
            channels=signals[0].shape[1],
            column_names=None if columns is None else list(columns),
        )
        self.classes_ = names
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The label of each signal."""
        best = self._scores(X).argmax(axis=1)
        return self.classes_[best]

    def decision_function(self, X: Any) -> np.ndarray:
        """Scores, (signals, classes); for two classes, the second's lead, (signals,)."""
        scores = self._scores(X)
        return scores[:, 1] - scores[:, 0] if scores.shape[1] == 2 else scores

    def save(self, path: str | Path) -> None:
        """Write a model file, which ``load`` and the command line read."""
        check_is_fitted(self, "classes_")
        save_model(path, self._model)

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Read a model file. It holds no pickle, so no code in it can run."""
        model = load_model(path)
        classifier = cls(**model.parameters)
        if classifier.image_shape is not None:
            classifier.image_shape = tuple(model.parameters["image_shape"])
        classifier._model, classifier.classes_ = model, model.classes
        if model.steps is not None:
            classifier.n_features_in_ = model.steps
        if model.column_names is not None:
            classifier.feature_names_in_ = np.array(model.column_names, dtype=object)
        return classifier

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.three_d_array = True
        # scikit-learn's score check has two features, which is no signal to the paper's methods.
        tags.classifier_tags.poor_score = self._follows_paper
        return tags

    @property
    def _follows_paper(self) -> bool:
        return (self.reservoir, self.readout) != ("auto", "auto")

    def _fit_recipe(self, signals: Batch, classes: np.ndarray, seed: int) -> Recipe:
        if self._follows_paper:
            return self._fit_paper_recipe(signals, classes, seed)
        defaults = ReservoirClassifier().get_params()
        if unused := [name for name in _PAPER_ONLY if getattr(self, name) != defaults[name]]:
            advice = "has no effect unless `reservoir` or `readout` selects the paper's algorithms"
            warnings.warn(f"Setting {', '.join(unused)} {advice}.", stacklevel=3)
        if self.image_shape is None:
            return BankRecipe.fit(signals, classes, seed)
        shape = np.asarray(self.image_shape)
        if shape.shape != (2,) or shape.dtype.kind != "i" or shape.min() < 1:
            raise InputError(f"`image_shape` is (height, width), not {self.image_shape!r}.")
        return ImageRecipe.fit(signals, classes, tuple(shape.tolist()), seed)

    def _fit_paper_recipe(self, signals: Batch, classes: np.ndarray, seed: int) -> Recipe:
        kind = "esn" if self.reservoir == "auto" else self.reservoir
        options = {
            "activation": self.activation,
            "beta" if kind == "tdr" else "radius": self.radius,
        }
        channels = signals[0].shape[1]
        reservoir = draw_reservoir(kind, self.nodes, self.alpha, seed, channels, **options)
        preparation = Preparation.fit(signals, "none" if kind == "recorded" else self.scale)
        if self.readout == "ridge":
            return RidgeRecipe.fit(signals, classes, preparation, reservoir, self.ridge_lambda)
        return SubspaceRecipe.fit(signals, classes, preparation, reservoir, self.norm, self.rank)

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self, "classes_")
        signals, recipe = self._signals(X, reset=False), self._model.recipe
        # The parts take the threads, so BLAS must not start its own.
        with _thread_pools().limit(limits=1, user_api="blas"):
            parts = map_parts(lambda p: recipe.scores(signals[p]), len(signals), _SIGNALS_PER_PART)
        return settle_ties(np.concatenate(parts))

    def _signals(self, X: Any, reset: bool) -> Batch:
        """An array must keep its width, as scikit-learn expects. A list may hold any lengths."""
        rules: dict[str, Any] = {"dtype": np.float64, "ensure_all_finite": "allow-nan"}
        is_sequence = isinstance(X, list | tuple) or getattr(X, "ndim", None) == 1
        if not (is_sequence and len(X) and all(np.ndim(signal) for signal in X)):
            array = validate_data(self, X, reset=reset, allow_nd=True, **rules)
            if array.ndim > 3 or not array.size:
                raise InputError(f"X must be (signals, time[, channels]), not {array.shape}.")
            return without_padding(array.reshape(*array.shape[:2], -1))

        signals = [np.asarray(signal, dtype=np.float64) for signal in X]
        signals = [signal[:, None] if signal.ndim == 1 else signal for signal in signals]
        for number, signal in enumerate(signals):
            if signal.ndim != 2 or signal.shape[1] != signals[0].shape[1] or np.isinf(signal).any():
                raise InputError(
                    f"X[{number}], of shape {signal.shape}, must be finite and (time[, channels]), "
                    "with the channels of the other signals."
                )
        batch = stacked(signals)
        if reset:
            self.__dict__.pop("n_features_in_", None)
            self.__dict__.pop("feature_names_in_", None)
            if isinstance(batch, np.ndarray):
                self.n_features_in_ = batch.shape[1]
        return without_padding(batch)
