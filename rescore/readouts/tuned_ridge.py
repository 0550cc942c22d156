"""A ridge classifier on standardised features, which chooses its own penalty."""

from dataclasses import dataclass, field
from typing import Annotated, Self

import numpy as np

from rescore.features.encoded import Vectors
from rescore.readouts.axes import Axes, PrincipalAxes, Sample, spanning_axes
from rescore.readouts.base import READOUTS, Readout, WeightedReadoutSettings
from rescore.readouts.weighting import signal_weights
from rescore.support.settings import Shape

PENALTIES = np.logspace(-2.5, 1, 8)


@dataclass(frozen=True, kw_only=True)
class TunedRidgeSettings(WeightedReadoutSettings):
    """The settings of the ridge classifier on feature vectors."""

    spread_floor: float = 0.0  # added to each feature's standard deviation; a preset sets it
    # The penalties that are tried, as multiples of a standardised vector's mean squared length.
    penalties: tuple[float, ...] = tuple(PENALTIES.tolist())


@READOUTS.add("ridge", TunedRidgeSettings)
@dataclass(frozen=True)
class TunedRidge(Readout[TunedRidgeSettings]):
    """Scores a feature vector ``x`` as ``weights @ x + intercepts``.

    Ridge regression fits each class's score to 1 for its own signals and to 0 for the others. The
    penalty is the one that scores the training signals best when each is left out in turn.
    """

    weights: Annotated[np.ndarray, Shape("classes width")]
    intercepts: Annotated[np.ndarray, Shape("classes")]
    # The result of ``left_out_scores``. A model file does not store it.
    held_out: tuple[np.ndarray, np.ndarray] | None = field(default=None, compare=False)

    @classmethod
    def fit(
        cls,
        vectors: Vectors,
        classes: np.ndarray,
        settings: TunedRidgeSettings,
        rng: np.random.Generator,
    ) -> Self:
        """Fit the weights on all signals, and choose the penalty on a sample of up to 4000."""
        sample = Sample.of(vectors, settings.spread_floor, rng)
        weights = signal_weights(classes, settings.class_weight)
        targets = (classes[:, None] == np.arange(classes.max() + 1)).astype(float)
        shares = weights @ targets / len(classes)
        targets -= shares
        if len(sample.rows) < len(classes):
            # The other signals turn the principal axes anyway, so any axes will do to start from.
            problem = _Regression.along(spanning_axes(sample), vectors, weights, targets)
        elif settings.class_weight:
            problem = _Regression.along(PrincipalAxes.of(sample), vectors, weights, targets)
        else:
            problem = _Regression.of_sample(PrincipalAxes.of(sample), targets)

        targets, weights = targets[sample.rows], weights[sample.rows]
        penalties = np.array(settings.penalties) * problem.energies.sum() / len(classes)
        residuals = problem.left_out_residuals(penalties, targets, weights, len(classes))
        best = np.argmin([_shortfall(tried, targets, weights) for tried in residuals])
        on_axes = problem.products.T / (problem.energies + penalties[best])
        if problem.rotation is not None:
            on_axes = on_axes @ problem.rotation.T
        on_features = problem.axes.on_features(on_axes)
        intercepts = shares - on_axes @ problem.centre - on_features.astype(float) @ sample.mean
        return cls(on_features, intercepts, (sample.rows, targets + shares - residuals[best]))

    def left_out_scores(self) -> tuple[np.ndarray, np.ndarray] | None:
        return self.held_out

    def scores(self, vectors: Vectors) -> np.ndarray:
        """Give each signal a product of its own, so that its batch cannot change the rounding."""
        return (self.weights @ np.asarray(vectors)[..., None])[..., 0] + self.intercepts


@dataclass(frozen=True)
class _Regression:
    """A regression problem in coordinates that are uncorrelated over the weighted signals.

    In such coordinates, the solution for any penalty takes one division per coordinate.
    A signal with the coordinates ``c`` along the axes has the point ``(c - centre) @ rotation``.
    """

    axes: Axes
    centre: np.ndarray
    rotation: np.ndarray | None  # None if none is needed
    points: np.ndarray  # those of the axes' sample
    energies: np.ndarray  # each coordinate's weighted sum of squares over all signals
    products: np.ndarray  # the same sum of its products with each class's target

    @classmethod
    def of_sample(cls, axes: PrincipalAxes, targets: np.ndarray) -> Self:
        points, energies = axes.coordinates, axes.energies.astype(float)
        return cls(axes, np.zeros_like(energies), None, points, energies, points.T @ targets)

    @classmethod
    def along(cls, axes: Axes, vectors: Vectors, weights: np.ndarray, targets: np.ndarray) -> Self:
        """Set up the weighted ridge regression on all training signals, read a block at a time."""
        from scipy.linalg import eigh  # here, since it is slow to import

        size, dtype = len(axes.mixing), axes.coordinates.dtype
        scatter, centre = np.zeros((size, size), dtype), np.zeros(size, dtype)
        products = np.zeros((size, targets.shape[1]))
        for rows, coordinates in axes.blocks(vectors, np.arange(len(weights))):
            roots = np.sqrt(weights[rows], dtype=dtype)
            weighted = coordinates * roots[:, None]
            scatter += weighted.T @ weighted
            products += weighted.T @ (targets[rows] * roots[:, None]).astype(dtype)
            centre += roots @ weighted / len(weights)
        scatter -= np.outer(len(weights) * centre, centre)
        energies, rotation = eigh(scatter.T, overwrite_a=True, driver="evd", check_finite=False)
        points = (axes.coordinates - centre) @ rotation
        energies = np.maximum(energies, 0).astype(float)
        return cls(axes, centre, rotation, points, energies, rotation.T @ products)

    def left_out_residuals(
        self, penalties: np.ndarray, targets: np.ndarray, weights: np.ndarray, signals: int
    ) -> list[np.ndarray]:
        """Return, for each penalty, the sample's targets less their leave-one-out scores.

        ``targets`` and ``weights`` are the sample's, and ``signals`` counts the whole training set.
        """
        points = self.points.astype(float)
        squares, residuals = np.square(points), []
        for penalty in penalties:
            gains = 1 / (self.energies + penalty)
            leverage = weights * (1 / signals + squares @ gains)
            fitted = points @ (gains[:, None] * self.products)
            residuals.append((targets - fitted) / np.maximum(1 - leverage, 1e-12)[:, None])
        return residuals


def _shortfall(residuals: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> float:
    """Return the weighted squared error, in which a score beyond its target counts as no error."""
    shortfalls = np.maximum(np.sign(targets) * residuals, 0)
    return weights @ np.square(shortfalls).sum(axis=1)
