"""The image recipe's readout, which lays a subspace through each class's nearest members."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np

from rescore.features.encoded import Vectors
from rescore.readouts.base import READOUTS, Readout, ReadoutSettings
from rescore.readouts.subspace import principal_components, unit
from rescore.support.settings import Shape

_COMPONENTS = 300
_WHITENING = 0.6  # 1 would give all components the same variance; 0 leaves them as they are
_SAMPLE = 2000  # signals from which the components are taken
_MOST_MEMBERS = 2000  # per class, which bounds the model's size and the time to score a signal
_SIGNALS_AT_ONCE = 16  # few enough that their gathered neighbours stay in the CPU cache


@READOUTS.add("local_subspace", ReadoutSettings)
@dataclass(frozen=True)
class LocalSubspaceReadout(Readout[ReadoutSettings]):
    """Gives a vector to the class whose nearest training vectors span the closest subspace.

    A vector ``x`` first becomes the point ``b = unit((x - mean) @ axes)``, whose coordinates are
    partly whitened principal components, found without labels. With ``m_i`` the members of class k
    that lie nearest to b, the squared distance is ``d_k = min |b - sum w_i m_i|^2 + stiffness
    |w|^2``, over weights that sum to 1. The second term keeps the subspace from reaching far past
    those members. ``members`` is sorted by class, and class k ends at the row ``ends[k]``.
    """

    mean: Annotated[np.ndarray, Shape("width")]
    axes: Annotated[np.ndarray, Shape("width axes")]
    members: Annotated[np.ndarray, Shape("_ axes")]
    ends: Annotated[np.ndarray, Shape("classes", "i")]
    neighbours: int = 30
    stiffness: float = 0.1

    def __post_init__(self) -> None:
        if self.ends[-1] != len(self.members) or np.diff(self.ends, prepend=0).min() < 1:
            raise ValueError("its stored training images do not add up to its classes")

    @classmethod
    def fit(
        cls,
        vectors: Vectors,
        classes: np.ndarray,
        settings: ReadoutSettings,
        rng: np.random.Generator,
    ) -> Self:
        sample = np.asarray(vectors[rng.permutation(len(classes))[:_SAMPLE]])
        mean = sample.mean(axis=0)
        axes = principal_components(sample - mean, _COMPONENTS)
        axes = axes.T / np.maximum((sample @ axes.T).std(axis=0), 1e-6) ** _WHITENING
        by_class = [np.flatnonzero(classes == index) for index in range(classes.max() + 1)]
        kept = [rng.permutation(rows)[:_MOST_MEMBERS] for rows in by_class]
        members = np.vstack([_projected(vectors[rows], mean, axes) for rows in kept], dtype="f4")
        return cls(mean, axes, members, np.cumsum([len(rows) for rows in kept]))

    def with_class(self, vectors: Vectors, place: int) -> Self:
        by_class = np.split(self.members, self.ends[:-1])
        by_class.insert(place, _projected(vectors[:_MOST_MEMBERS], self.mean, self.axes))
        ends = np.cumsum([len(members) for members in by_class])
        return replace(self, members=np.vstack(by_class, dtype="f4"), ends=ends)

    def scores(self, vectors: Vectors) -> np.ndarray:
        """Return each vector's squared distance to each class's local subspace, negated."""
        points = _projected(vectors, self.mean, self.axes)
        by_class = np.split(self.members, self.ends[:-1])
        return -np.column_stack([self._distances(points, members) for members in by_class])

    def _distances(self, points: np.ndarray, members: np.ndarray) -> np.ndarray:
        """Return the squared distance of each point to the local subspace of one class."""
        count = min(self.neighbours, len(members))
        # In float64, so that rounding, which varies with the batch, does not swap neighbours.
        remoteness = np.einsum("mf,mf->m", members, members) - 2 * points @ members.astype(float).T
        nearest = np.argpartition(remoteness, count - 1, axis=1)[:, :count]
        gram = np.tile(self.stiffness * np.eye(count), (len(points), 1, 1))
        for start in range(0, len(points), _SIGNALS_AT_ONCE):
            rows = slice(start, start + _SIGNALS_AT_ONCE)
            offsets = members[nearest[rows]]
            offsets -= points[rows, None].astype(np.float32)
            gram[rows] += offsets @ offsets.mT
        # The least w' G w over weights that sum to 1 is 1 / (1' G^-1 1).
        return 1 / np.linalg.solve(gram, np.ones(count)).sum(axis=1)


def _projected(vectors: Vectors, mean: np.ndarray, axes: np.ndarray) -> np.ndarray:
    return unit((np.asarray(vectors) - mean) @ axes)
