"""The signal recipe's readout without trained output weights: class subspaces after whitening.

Whitening rescales the features, without labels, so that they vary about equally in all directions.
A signal then belongs to the class whose training signals can best reconstruct it.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from rescore.features.encoded import Vectors
from rescore.readouts.axes import PrincipalAxes, Sample
from rescore.readouts.base import READOUTS, Readout, ReadoutSettings
from rescore.readouts.subspace import principal_components, unit
from rescore.support.settings import Shape

# Whitening adds this to each eigenvalue, so that it does not magnify the weakest directions without
# limit. The vectors' mean squared length is 1.
DAMPING = 0.1
PENALTY = 10.0  # on the squared weights with which a class's signals reconstruct a new one
# These three bound the model's size.
_MOST_AXES = 1000
_MOST_RANK = 100
_MOST_MEMBERS = 2000  # training signals per class


@dataclass(frozen=True)
class Subspaces:
    """One whitening, and for each class a centre and a subspace in the whitened space.

    A point ``p`` is whitened as ``z = (p - mean) @ whitening``, and scaled to length 1. Let the
    rows of ``M_k`` be the whitened members of class k, less their centre ``c_k``. The distance from
    the class is the error of the best penalised reconstruction,

    ``d_k = min_w |z - c_k - M_k' w|^2 + penalty |w|^2``.

    ``M_k`` is stored as ``bases[k]``, for which ``d_k = |z - c_k|^2 - |bases[k] (z - c_k)|^2``.
    """

    mean: Annotated[np.ndarray, Shape("_")]
    whitening: Annotated[np.ndarray, Shape("_ _")]
    centres: Annotated[np.ndarray, Shape("_ _")]
    bases: Annotated[np.ndarray, Shape("_ _ _")]

    def __post_init__(self) -> None:
        if {*self.whitening.shape, self.centres.shape[1], self.bases.shape[2]} != {len(self.mean)}:
            raise ValueError("the subspaces differ in their number of axes")

    @classmethod
    def fit(cls, points: np.ndarray, classes: np.ndarray) -> Self:
        mean = points.mean(axis=0, dtype=float)
        centred = points - mean
        energies, directions = np.linalg.eigh(centred.T @ centred)
        whitening = directions / np.sqrt(np.maximum(energies, 0) + DAMPING)
        sizes = np.bincount(classes)
        # With more members than axes, a class could reconstruct any point unless the penalty grew.
        penalty = PENALTY * max(len(points) / _MOST_AXES, 1)
        centres = np.zeros((len(sizes), len(mean)))
        bases = np.zeros((len(sizes), min(sizes.max(), _MOST_RANK), len(mean)))
        for index, (centre, basis) in enumerate(zip(centres, bases, strict=True)):
            members = unit(centred[classes == index] @ whitening)
            centre[:] = members.mean(axis=0)
            components = principal_components(members - centre, len(basis))
            spans = np.square((members - centre) @ components.T).sum(axis=0)
            basis[: len(components)] = components * np.sqrt(spans / (spans + penalty))[:, None]
        return cls(mean, whitening, centres, bases)

    def scores(self, points: np.ndarray) -> np.ndarray:
        """Return the (signals, classes) negated distances. Axes added since the fit are ignored."""
        whitened = unit((points[:, : len(self.mean)] - self.mean) @ self.whitening)
        scores = []
        for centre, basis in zip(self.centres, self.bases, strict=True):
            offsets = whitened - centre
            scores.append(np.square(offsets @ basis.T).sum(axis=1) - np.square(offsets).sum(axis=1))
        return np.column_stack(scores)


@dataclass(frozen=True, kw_only=True)
class WhitenedSubspaceSettings(ReadoutSettings):
    """The settings of the whitened class subspaces."""

    spread_floor: float = 0.0  # added to each feature's standard deviation; a preset sets it


@READOUTS.add("whitened_subspace", WhitenedSubspaceSettings)
@dataclass(frozen=True)
class WhitenedSubspaceReadout(Readout[WhitenedSubspaceSettings]):
    """Scores a feature vector by its distance from each class's subspace, and can add a class.

    A whitening that has not seen a class serves it badly, but whitening anew would change every
    score. So each added class brings a stage of its own: ``Subspaces`` of all classes so far. That
    stage decides only by how much the new class leads or trails the best of the earlier ones.

    A feature vector ``x`` becomes the point ``axes @ ((x - mean) / spread)``, with orthonormal
    axes. ``members`` are the points of training signals, from which a later stage is fitted.
    Classes are numbered as they arrived, and ``order`` gives that of each column of the scores.
    """

    mean: Annotated[np.ndarray, Shape("width")]
    spread: Annotated[np.ndarray, Shape("width", above=0)]
    axes: Annotated[np.ndarray, Shape("axes width")]
    members: Annotated[np.ndarray, Shape("members axes")]
    member_classes: Annotated[np.ndarray, Shape("members", "i", above=-1)]
    stages: tuple[Subspaces, ...]
    order: Annotated[np.ndarray, Shape("classes", "i", above=-1)]

    def __post_init__(self) -> None:
        known = [len(stage.centres) for stage in self.stages]
        if known != list(range(known[0], len(self.order) + 1)):
            raise ValueError("the stages do not add up to the classes")

    @classmethod
    def fit(
        cls,
        vectors: Vectors,
        classes: np.ndarray,
        settings: WhitenedSubspaceSettings,
        rng: np.random.Generator,
    ) -> Self:
        sample = Sample.of(vectors, settings.spread_floor, rng)
        principal = PrincipalAxes.of(sample)
        length = np.sqrt(principal.energies.sum() / len(sample.rows)) or 1  # root mean square
        principal = principal.strongest(_MOST_AXES)
        by_class = [np.flatnonzero(classes == index) for index in range(classes.max() + 1)]
        kept = np.concatenate([rng.permutation(rows)[:_MOST_MEMBERS] for rows in by_class])
        rows, members = map(np.concatenate, zip(*principal.blocks(vectors, kept), strict=True))
        members /= length
        return cls(
            mean=sample.mean,
            spread=sample.spread * length,
            axes=principal.mixing @ principal.basis,
            members=members,
            member_classes=classes[rows],
            stages=(Subspaces.fit(members, classes[rows]),),
            order=np.arange(len(by_class)),
        )

    def with_class(self, vectors: Vectors, place: int) -> Self:
        """Add a class. Directions in which only the new class varies become further axes."""
        added = self._standardised(vectors[:_MOST_MEMBERS])
        unseen = added - added @ self.axes.T @ self.axes
        fresh = principal_components(unseen, _MOST_RANK)
        fresh = fresh[np.linalg.norm(unseen @ fresh.T, axis=0) > 1e-3]  # more than rounding
        axes = np.vstack([self.axes, fresh], dtype=self.axes.dtype)
        earlier = np.pad(self.members, ((0, 0), (0, len(fresh))))
        members = np.vstack([earlier, added @ axes.T], dtype=earlier.dtype)
        classes = np.append(self.member_classes, np.full(len(added), len(self.order)))
        return replace(
            self,
            axes=axes,
            members=members,
            member_classes=classes,
            stages=(*self.stages, Subspaces.fit(members, classes)),
            order=np.insert(self.order, place, len(self.order)),
        )

    def scores(self, vectors: Vectors) -> np.ndarray:
        points = self._standardised(vectors) @ self._projection
        scores = self.stages[0].scores(points)
        for stage in self.stages[1:]:
            anew = stage.scores(points)
            lead = anew[:, -1] - anew[:, :-1].max(axis=1)
            scores = np.column_stack([scores, scores.max(axis=1) + lead])
        return scores[:, self.order]

    @cached_property
    def _projection(self) -> np.ndarray:
        """The axes as columns in float64. Converting them takes longer than scoring one signal."""
        return np.ascontiguousarray(self.axes.T, dtype=float)

    def _standardised(self, vectors: Vectors) -> np.ndarray:
        """Standardise the vectors in float64, so that a score barely depends on its batch."""
        return np.subtract(vectors, self.mean, dtype=float) / self.spread
