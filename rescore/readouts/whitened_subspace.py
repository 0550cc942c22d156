"""Class subspaces in a space that is whitened without labels."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np

from rescore.arrays import Shape
from rescore.features.encoded import Vectors
from rescore.readouts.axes import PrincipalAxes
from rescore.readouts.subspace import unit

DAMPING = 0.1  # added to each eigenvalue, for vectors whose mean squared length is 1
PENALTY = 10.0
_MOST_AXES = 1000
_MOST_RANK = 100
_MOST_MEMBERS = 2000


@dataclass(frozen=True)
class WhitenedSubspaceReadout:
    """``d_k = min_w |z - c_k - M_k' w|^2 + penalty |w|^2``, for ``z = unit(axes (x - mean))``.

    ``M_k`` holds the members of class k less their centre ``c_k``. It is stored as ``bases[k]``,
    for which ``d_k = |z - c_k|^2 - |bases[k] (z - c_k)|^2``.
    """

    mean: Annotated[np.ndarray, Shape("width")]
    axes: Annotated[np.ndarray, Shape("axes width")]
    centres: Annotated[np.ndarray, Shape("classes axes")]
    bases: Annotated[np.ndarray, Shape("classes _ axes")]
    penalty: float

    @classmethod
    def fit(
        cls,
        vectors: Vectors,
        classes: np.ndarray,
        seed: np.random.Generator,
        spread_floor: float = 0.0,
    ) -> Self:
        found = PrincipalAxes.fit(vectors, spread_floor, seed)
        energies = found.energies * len(found.rows) / found.energies.sum()
        axes = found.on_features(np.diag((energies + DAMPING) ** -0.5)[-_MOST_AXES:])
        empty = cls(
            found.mean, axes, np.zeros((0, len(axes))), np.zeros((0, 0, len(axes))), PENALTY
        )
        for index in range(classes.max() + 1):
            empty = empty.with_class(vectors[np.flatnonzero(classes == index)], index)
        return empty

    def with_class(self, vectors: Vectors, place: int) -> Self:
        members = self._whitened(vectors[:_MOST_MEMBERS])
        centre = members.mean(axis=0)
        _, values, directions = np.linalg.svd(members - centre, full_matrices=False)
        basis = (directions * (values / np.sqrt(values**2 + self.penalty))[:, None])[:_MOST_RANK]
        rank = max(len(basis), self.bases.shape[1])
        bases = np.pad(self.bases, ((0, 0), (0, rank - self.bases.shape[1]), (0, 0)))
        bases = np.insert(bases, place, np.pad(basis, ((0, rank - len(basis)), (0, 0))), axis=0)
        return replace(self, centres=np.insert(self.centres, place, centre, axis=0), bases=bases)

    def scores(self, vectors: Vectors) -> np.ndarray:
        offsets = self._whitened(vectors) - self.centres[:, None]
        explained = np.square(offsets @ self.bases.mT).sum(axis=2)
        return (explained - np.square(offsets).sum(axis=2)).T

    def _whitened(self, vectors: Vectors) -> np.ndarray:
        return unit((np.asarray(vectors).astype(float) - self.mean) @ self.axes.T)
