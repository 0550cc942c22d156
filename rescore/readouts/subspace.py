"""Algorithm 2's readout: a signal belongs to the class whose subspace leaves least of it."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

Norm = Literal["squared", "plain"]
NORMS: tuple[Norm, ...] = ("squared", "plain")


def norm_profile(norms: np.ndarray, norm: Norm) -> np.ndarray:
    """The vectors b: Eq. 5 squares the norms, while the paper's abstract and Section 3 do not."""
    return np.square(norms) if norm == "squared" else norms


@dataclass(frozen=True)
class SubspaceReadout:
    """``d_k = |b - U_k U_k' b|^2``, with ``U_k`` the leading uncentred components of class k.

    ``bases`` is (classes, rank, features). A class that spans fewer directions has zero rows.
    """

    bases: np.ndarray

    @classmethod
    def fit(cls, vectors: np.ndarray, classes: np.ndarray, rank: int) -> Self:
        """From (signals, features) vectors and their classes, numbered from 0."""
        bases = np.zeros((classes.max() + 1, rank, vectors.shape[1]))
        for index, basis in enumerate(bases):
            components = principal_components(vectors[classes == index], rank)
            basis[: len(components)] = components
        return cls(bases)

    def truncated(self, rank: int) -> Self:
        return type(self)(self.bases[:, :rank])

    def scores(self, vectors: np.ndarray) -> np.ndarray:
        """(signals, classes): the share of a vector in each subspace, 1 - d_k / |b|^2."""
        return next(self.scores_by_rank(vectors, [self.bases.shape[1]]))[1]

    def scores_by_rank(
        self, vectors: np.ndarray, ranks: list[int]
    ) -> Iterator[tuple[int, np.ndarray]]:
        """The scores for each of the increasing ``ranks``; each adds to the one before."""
        classes, depth, features = self.bases.shape
        energy = np.einsum("sf,sf->s", vectors, vectors)
        projections = (self.bases.reshape(-1, features) @ vectors.T).reshape(classes, depth, -1)
        explained = np.zeros((classes, len(vectors)))
        for start, rank in itertools.pairwise([0, *ranks]):
            added = projections[:, start:rank]
            explained += np.einsum("krs,krs->ks", added, added)
            yield rank, (explained / np.where(energy > 0, energy, 1)).T


def principal_components(vectors: np.ndarray, rank: int) -> np.ndarray:
    """Up to ``rank`` orthonormal rows. Directions that only rounding spans are left out."""
    count, features = vectors.shape
    # The smaller Gram matrix is several times faster than an SVD, but squares the condition.
    gram = vectors @ vectors.T if count < features else vectors.T @ vectors
    energies, directions = (part[..., ::-1][..., :rank] for part in np.linalg.eigh(gram))
    if energies[-1] > 1e-7 * energies[0]:
        return (directions / np.sqrt(energies)).T @ vectors if count < features else directions.T
    _, values, components = np.linalg.svd(vectors, full_matrices=False)
    return components[values > values[0] * max(vectors.shape) * np.finfo(float).eps][:rank]
