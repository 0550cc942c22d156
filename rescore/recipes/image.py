"""Classify images without trained output weights: a swept reservoir, then local subspaces."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from rescore.data.preparation import Preparation
from rescore.data.signals import Batch
from rescore.errors import InputError
from rescore.kernels.threads import map_parts
from rescore.readouts.local_subspace import LocalSubspaceReadout
from rescore.readouts.subspace import principal_components
from rescore.recipes.sweep import Sweep
from rescore.recipes.views import views

_COMPONENTS = 300
_WHITENING = 0.6  # 1 would give all components the same variance; 0 leaves them as they are
_SAMPLE = 2000  # images from which the components are taken
_IMAGES_PER_PART = 64  # few enough for their states to stay in the cache


@dataclass(frozen=True)
class ImageFeatures:
    """From signals to the pooled states of their views, with length 1."""

    image_shape: tuple[int, int]
    preparation: Preparation
    background: np.ndarray  # per channel, the usual value at the border of the training images
    sweep: Sweep

    @classmethod
    def fit(cls, signals: Batch, image_shape: tuple[int, int], rng: np.random.Generator) -> Self:
        preparation = Preparation.fit(signals, "range")
        images = _images(signals, image_shape, preparation)
        border = np.ones(image_shape, dtype=bool)
        border[1:-1, 1:-1] = False
        background = np.median(images[:, border], axis=(0, 1))
        return cls(image_shape, preparation, background, Sweep.random(len(background), rng))

    def apply(self, signals: Batch) -> np.ndarray:
        images = _images(signals, self.image_shape, self.preparation) - self.background
        return _unit(self.sweep.pooled_states(views(images)))


@dataclass(frozen=True)
class Projection:
    """Onto the leading principal components, partly whitened, then to length 1. Sees no labels."""

    mean: np.ndarray
    axes: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray) -> Self:
        mean = vectors.mean(axis=0)
        axes = principal_components(vectors - mean, _COMPONENTS)
        deviations = np.maximum((vectors @ axes.T).std(axis=0), 1e-6)
        return cls(mean, axes.T / deviations**_WHITENING)

    def apply(self, vectors: np.ndarray) -> np.ndarray:
        return _unit((vectors - self.mean) @ self.axes)


@dataclass(frozen=True)
class ImageRecipe:
    """An image is ``signal.reshape(image_shape)``. See docs/image-recipe.md."""

    features: ImageFeatures
    projection: Projection
    readout: LocalSubspaceReadout

    @classmethod
    def fit(
        cls, signals: Batch, classes: np.ndarray, image_shape: tuple[int, int], seed: int
    ) -> Self:
        """From (images, height * width, channels) in any units, and classes numbered from 0."""
        rng = np.random.default_rng(seed)
        features = ImageFeatures.fit(signals, image_shape, rng)
        sample = [signals[index] for index in rng.permutation(len(signals))[:_SAMPLE]]
        projection = Projection.fit(_in_parts(features.apply, np.array(sample)))
        vectors = _in_parts(lambda part: projection.apply(features.apply(part)), signals)
        return cls(features, projection, LocalSubspaceReadout.fit(vectors, classes, rng))

    def scores(self, signals: Batch) -> np.ndarray:
        """(signals, classes): minus the squared distance to each class's local subspace."""
        return _in_parts(
            lambda part: self.readout.scores(self.projection.apply(self.features.apply(part))),
            signals,
        )


def _in_parts(function: Callable[[Batch], np.ndarray], signals: Batch) -> np.ndarray:
    parts = map_parts(lambda part: function(signals[part]), len(signals), _IMAGES_PER_PART)
    return np.concatenate(parts)


def _images(signals: Batch, shape: tuple[int, int], preparation: Preparation) -> np.ndarray:
    height, width = shape
    if wrong := {len(signal) for signal in signals} - {height * width}:
        raise InputError(
            f"An image of {height} x {width} has {height * width} pixels, "
            f"but a signal has length {min(wrong)}."
        )
    return preparation.apply(signals).reshape(len(signals), height, width, -1)


def _unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-12)
