"""The scikit-learn regressor for sequences."""

import copy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.metrics import r2_score
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

from rescore.api.classifier import ReservoirClassifier
from rescore.api.inputs import settings_of, whole_or_unchanged
from rescore.api.sequences import are_several, as_columns, named, spread_over, steps_of
from rescore.data.preparation import Scaling
from rescore.model.drawing import draw_reservoir
from rescore.model.parts import warn_of_unused
from rescore.model.settings import (
    RESERVOIR_SETTINGS,
    SETTINGS,
    Settings,
    document_settings,
    fields_for,
)
from rescore.reservoirs.base import Reservoir
from rescore.sequences.forecasting.ensemble import (
    Ensemble,
    RegressorSettings,
    States,
    refuse_saturation,
)
from rescore.sequences.forecasting.stored import MOST_NODES_TO_RESUME, StoredRegressor
from rescore.sequences.readout import Example
from rescore.support.errors import InputError
from rescore.support.settings import whole_number
from rescore.support.threads import blas

# The classifier's settings of a reservoir. Here None leaves each at the classifier's default.
_SHARED = {
    name: replace(SETTINGS[name], default=None)
    for name in [*RESERVOIR_SETTINGS, "scale"]
    if name not in ("reservoir", "random_state")
}
_KEYWORDS = RegressorSettings.declared() | _SHARED | {"random_state": SETTINGS["random_state"]}
_Parameters: Any = fields_for(_KEYWORDS)


@document_settings(_KEYWORDS)
@dataclass(eq=False, repr=False)
class SequenceRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator, _Parameters):
    """Predict one or more values at every time step, and forecast by feeding them back.

    A sequence is an array or DataFrame of the shape (time, channels), or (time,) for one channel,
    in which NaN marks a gap. Several sequences are a list of those, of any lengths.

    Parameters
    ----------
    reservoir : str, class or Reservoir, default "auto"
        With "auto", ``fit`` tries linear models, polynomials and networks on the last part of the
        training data, and keeps the best few. A kind such as "esn", or a class of your own, is
        drawn from the settings below, where None is the classifier's default; giving one of those
        alone selects "esn". A reservoir that you have built gets the inputs as they are.
    {settings}

    Attributes
    ----------
    chosen_ : list of str
        What was chosen, the best model first. The output is the median over these models.
    reservoir_, ridge_lambda_ : Reservoir, float
        The reservoir and the penalty of the best model.
    coef_, intercept_ : ndarray of shape (outputs, nodes) and (outputs,)
        Its readout, in the units of ``y``. For a one-dimensional ``y`` the first axis is left out.

    Examples
    --------
    >>> wave = 1000 + 50 * np.sin(np.arange(320) / 5)
    >>> model = SequenceRegressor().fit(wave[:299], wave[1:300])
    >>> np.allclose(model.forecast(wave[:300], steps=20), wave[300:], atol=0.01)
    True
    """

    reservoir: Any = "auto"

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn a target for each row of ``X``. If this fails, the model stays as it was.

        Parameters
        ----------
        X : array of shape (time, channels), or a list of such arrays
            The inputs, in order of time.
        y : array of shape (time, outputs) or (time,), or a list of such arrays
            The targets. A column of ``X`` that holds the previous row's target can be fed back.
        """
        own, shared = RegressorSettings.picked_from(vars(self)), self._reservoir_settings()
        with whole_or_unchanged(self):
            examples = self._examples(X, y, reset=True)
            reservoir = None
            scaling: Scaling = "standard"
            if shared.reservoir != "auto":
                warn_of_unused(shared)
                reservoir, scaling = draw_reservoir(shared, self.n_features_in_), shared.scale
            if isinstance(shared.reservoir, Reservoir):
                refuse_saturation(shared.reservoir, [inputs for inputs, _ in examples])
                scaling = "none"
            with blas().limit(limits=None if reservoir else 1):  # The default has its own threads.
                fitted = Ensemble.fit(examples, own, reservoir, scaling, shared.random_state)
            ensemble, self._errors = fitted
            is_flat = np.asarray(next(iter(named(y, "y", are_several(X)).values()))).ndim == 1
            names = vars(self).get("feature_names_in_")
            names = None if names is None else tuple(names)
            return self._adopt(StoredRegressor(ensemble, own, shared, is_flat, names))

    def partial_fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Also learn from the rows that follow, given as for ``fit``.

        The first call fits. Later ones keep its choice of models, penalties and scaling.
        """
        if not hasattr(self, "_fitted"):
            return self.fit(X, y)
        if self._ensemble.members[0].problem is None:
            raise InputError(
                "This model's file holds too little to go on learning, since it has format 3 or "
                f"more than {MOST_NODES_TO_RESUME} nodes. Use `fit` on all the data."
            )
        ensemble = self._ensemble.updated(self._examples(X, y, reset=False))
        return self._adopt(replace(self._fitted, ensemble=ensemble))

    def predict(self, X: ArrayLike) -> np.ndarray | list[np.ndarray]:
        """Return the output for each row of one sequence, or of each sequence in a list.

        One sequence goes on from the end of the training data, unless its values show that it does
        not follow that. Any other starts afresh, and its first outputs are then less exact. An
        output is NaN where an input is missing, and just after a long gap.
        """
        outputs = []
        for inputs, steps in self._inputs(X):
            start = self._ensemble.start_for(inputs, is_alone=not are_several(X))
            outputs.append(self._shaped(self._ensemble.predict(inputs, start)[0][steps]))
        return outputs if are_several(X) else outputs[0]

    def stream(self) -> "RegressorStream":
        """Return an object whose ``push(rows)`` predicts rows as they arrive."""
        check_is_fitted(self)
        return RegressorStream(copy.copy(self))

    def forecast(
        self, history: ArrayLike, steps: int, inputs: ArrayLike | None = None
    ) -> np.ndarray:
        """Continue a series, by feeding each output back to the column of ``X`` that holds it.

        Parameters
        ----------
        history : array of shape (time, channels)
            The rows of ``X`` so far.
        steps : int
            The number of steps to forecast.
        inputs : array of shape (steps, other channels), optional
            How the columns that are not fed back go on after the history.

        Returns
        -------
        ndarray of shape (steps, outputs) or (steps,)
            The first row is the output for the last row of the history.
        """
        whole_number(at_least=0).check("steps", steps)
        if are_several(history):
            raise InputError("`history` must be one sequence, and not a list of them.")
        [(past, _)] = self._inputs(history, name="history")
        feedback, names = self._ensemble.feedback, self._fitted.channel_names
        feedback.require_next_step(names)
        ahead = np.full((max(steps - 1, 0), self.n_features_in_), np.nan)
        outside = [names[n] if names else n for n in feedback.outside.tolist()]
        if inputs is not None or (outside and steps > 1):
            steps_of(inputs, "inputs")
            if names and set(outside) <= set(getattr(inputs, "columns", ())):
                inputs = pd.DataFrame(inputs)[outside]
            known = np.empty((0, 0)) if inputs is None else as_columns(inputs, "inputs")
            if known.shape not in [(steps, len(outside)), (len(ahead), len(outside))]:
                raise InputError(
                    f"The columns of X that are not fed back are {outside}, so `inputs` must have "
                    f"the shape ({steps}, {len(outside)}), not {known.shape}."
                )
            for row, column in np.argwhere(np.isnan(known[: len(ahead)]))[:1]:
                raise InputError(f"`inputs` has no value in row {row} for {outside[column]!r}.")
            ahead[:, feedback.outside] = known[: len(ahead)]
        # The default's median outvotes a stray run, and a given penalty is the user's own choice.
        is_default = self._fitted.reservoir_settings.reservoir == "auto"
        may_stray = is_default or self._fitted.settings.ridge_lambda is not None
        return self._shaped(self._ensemble.forecast(past, ahead, may_stray)[:steps])

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """Return the mean of the outputs' R², leaving out gaps and the washout of a fresh start."""
        examples, ensemble, pairs = self._examples(X, y, reset=False), self._ensemble, []
        for inputs, targets in examples:
            start = ensemble.start_for(inputs, is_alone=not are_several(X))
            # Without feedback, nothing confirms that the rows follow the training data.
            is_sure = ensemble.feedback.fed.size or len(inputs) <= ensemble.washout + 1
            washout = 0 if start[0] is not None and is_sure else ensemble.washout
            pairs.append(np.hstack([targets, ensemble.predict(inputs, start)[0]])[washout:])
        scored = np.vstack(pairs)
        if not len(scored := scored[~np.isnan(scored).any(axis=1)]):
            raise InputError(f"The gaps and a washout of {ensemble.washout} leave no row to score.")
        return float(r2_score(*np.split(scored, 2, axis=1)))

    def save(self, path: str | Path) -> None:
        """Write the fitted model to a file that holds numbers and text only, and no pickles."""
        check_is_fitted(self)
        self._fitted.save(path)

    @classmethod
    def load(cls, path: str | Path, reservoir: type | str | None = None) -> Self:
        """Read a model that ``save`` wrote.

        A file holds no code, so a reservoir of your own needs its class, or "module:Class".
        """
        stored = StoredRegressor.load(path, reservoir)
        shared = vars(stored.reservoir_settings)
        names = ["reservoir", "random_state", *(() if shared["reservoir"] == "auto" else _SHARED)]
        regressor = cls(**vars(stored.settings), **{name: shared[name] for name in names})
        regressor.n_features_in_ = stored.ensemble.members[0].reservoir.channels
        if stored.channel_names is not None:
            regressor.feature_names_in_ = np.array(stored.channel_names, dtype=object)
        return regressor._adopt(stored)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    @property
    def _ensemble(self) -> Ensemble:
        return self._fitted.ensemble

    def _reservoir_settings(self) -> Settings:
        given = {name: vars(self)[name] for name in _SHARED if vars(self)[name] is not None}
        usual = "esn" if given else "auto"
        given["reservoir"] = usual if self.reservoir in (None, "auto") else self.reservoir
        return settings_of(ReservoirClassifier(random_state=self.random_state, **given))

    def _inputs(
        self, X: Any, reset: bool = False, name: str = "X"
    ) -> list[tuple[np.ndarray, np.ndarray | slice]]:
        """Return each sequence with a row for each step, and the steps of the given rows."""
        if not reset:
            check_is_fitted(self)
        sequences: list[tuple[np.ndarray, np.ndarray | slice]] = []
        for own_name, given in named(X, name, are_several(X)).items():
            inputs, steps = as_columns(given, own_name), steps_of(given, own_name)
            is_flat = np.asarray(given).ndim == 1
            if is_flat and not reset and self.n_features_in_ > 1:
                raise InputError(f"Reshape your data: {own_name} must be (time, channels).")
            # scikit-learn's check is slow, and has nothing to add for a plain array that fits.
            is_plain = isinstance(given, np.ndarray) and not hasattr(self, "feature_names_in_")
            is_first = reset and not sequences
            if is_first or not is_plain or inputs.shape[1] != self.n_features_in_:
                table = inputs if is_flat else given
                try:
                    validate_data(self, table, reset=is_first, skip_check_array=True)
                except ValueError as error:
                    raise InputError(str(error)) from None
            sequences.append((spread_over(inputs, steps), steps))
        return sequences

    def _examples(self, X: Any, y: Any, reset: bool) -> list[Example]:
        if y is None:
            raise InputError("SequenceRegressor requires y to be passed, but the target y is None.")
        sequences, given = self._inputs(X, reset), named(y, "y", are_several(X))
        if len(given) != len(sequences):
            raise InputError(f"X holds {len(sequences)} sequences, but y holds {len(given)}.")
        examples: list[Example] = []
        outputs = None if reset else self._ensemble.seen.shape[1]
        for (name, values), (inputs, steps) in zip(given.items(), sequences, strict=True):
            steps_of(values, name)
            targets = as_columns(values, name)
            outputs = outputs or targets.shape[1]
            if targets.shape != (shape := (len(inputs[steps]), outputs)):
                raise InputError(
                    f"{name} must have one row for each step of its inputs, and so the shape "
                    f"{shape}, not {targets.shape}."
                )
            targets = spread_over(targets, steps)
            if not isinstance(steps, slice):  # A target before a lost row may lie beyond that row.
                targets[steps[:-1][np.diff(steps) > 1]] = np.nan
            examples.append((inputs, targets))
        return examples

    def _adopt(self, fitted: StoredRegressor) -> Self:
        self._fitted, members = fitted, fitted.ensemble.members
        self.chosen_ = [
            f"{each.name}, with the penalty {each.penalties[0]:.2g}" for each in members
        ]
        self.reservoir_, self.ridge_lambda_ = members[0].reservoir, members[0].penalties[0]
        offset, spread = fitted.ensemble.target_scale
        weights = members[0].weights[0] * spread
        weights[0] += offset
        self.intercept_, self.coef_ = self._shaped(weights)[0], self._shaped(weights)[1:].T
        return self

    def _shaped(self, columns: np.ndarray) -> np.ndarray:
        return columns[:, 0] if self._fitted.is_flat else columns


class RegressorStream:
    """Predicts the rows of one sequence as they arrive, with the model as it was when made."""

    def __init__(self, model: SequenceRegressor) -> None:
        self._model = model
        self._states: States | None = None
        self._last = np.full((1, model.n_features_in_), np.nan)

    def push(self, rows: Any) -> np.ndarray:
        """Return the outputs for the next (time, channels) rows, or for one row."""
        model = self._model
        if np.ndim(rows) < 2 and model.n_features_in_ > 1:
            rows = rows.to_frame().T if hasattr(rows, "to_frame") else np.reshape(rows, (1, -1))
        if not np.size(rows):
            return model._shaped(model._ensemble.seen[:0])
        [(inputs, steps)] = model._inputs(rows if np.ndim(rows) else [rows], name="rows")
        states = self._states or model._ensemble.start_for(inputs, is_alone=True)
        # A missing value keeps the one before it, since the next has not arrived.
        held = pd.DataFrame(np.vstack([self._last, inputs])).ffill().to_numpy()[1:]
        outputs, self._states = model._ensemble.predict(held, states)
        self._last, outputs[np.isnan(inputs).any(axis=1)] = held[-1:], np.nan
        return model._shaped(outputs[steps])
