"""Axes that span the standardised feature vectors of the training signals, found without labels.

A bank gives many more features than there are signals. The readouts therefore work with a vector's
coordinates along these axes, of which there are at most as many as signals.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from rescore.features.encoded import Vectors

# The axes come from at most this many signals, which bounds memory. A readout still learns from
# every signal, through its coordinates.
MOST_SIGNALS = 4000
_BLOCK = 1024  # signals whose vectors are in memory at a time, besides the sample


@dataclass(frozen=True)
class Sample:
    """The vectors of up to ``MOST_SIGNALS`` training signals, standardised."""

    rows: np.ndarray  # the numbers of these signals within the training set
    mean: np.ndarray
    spread: np.ndarray
    vectors: np.ndarray  # each signal's (x - mean) / spread, as (signals, features)

    @classmethod
    def of(cls, vectors: Vectors, floor: float, rng: np.random.Generator) -> Self:
        """Take all the vectors, or a random choice if they are too many, and standardise them.

        ``floor`` is added to each feature's standard deviation. Without it, a feature that barely
        varies in training would be magnified, and could swamp the others in a new signal.
        """
        is_all = len(vectors) <= MOST_SIGNALS
        rows = np.arange(len(vectors)) if is_all else rng.permutation(len(vectors))[:MOST_SIGNALS]
        values = np.asarray(vectors[rows])
        limits = np.finfo(values.dtype)
        # Subtracting one of the vectors first makes a constant feature exactly zero.
        first = values[0].copy()
        values -= first
        rest = values.mean(axis=0)
        values -= rest
        mean = first + rest
        spread = np.sqrt(np.einsum("sf,sf->f", values, values) / len(rows)) + floor
        # A feature that varies only by rounding carries nothing, and a huge spread silences it.
        spread[spread <= 100 * limits.eps * np.abs(mean)] = limits.max**0.5
        values /= spread
        return cls(rows, mean, spread, values)

    @property
    def is_wide(self) -> bool:
        """Whether there are at least as many features as signals."""
        return len(self.vectors) <= self.vectors.shape[1]


@dataclass(frozen=True)
class Axes:
    """Orthonormal axes in the space of standardised feature vectors.

    They are the rows of ``mixing @ basis``, a product that is slow and seldom needed.
    """

    sample: Sample  # the signals that the axes come from
    coordinates: np.ndarray  # those of the sample's vectors, as (signals, axes)
    mixing: np.ndarray
    basis: np.ndarray

    def on_features(self, weights: np.ndarray) -> np.ndarray:
        """Turn rows of weights on the coordinates into rows of weights on ``x - mean``."""
        combined = weights.astype(self.basis.dtype) @ self.mixing @ self.basis
        combined /= self.sample.spread
        return combined

    def blocks(
        self, vectors: Vectors, wanted: np.ndarray
    ) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the indices of training signals and their coordinates on the axes, in blocks.

        The sample comes first, and then those of the ``wanted`` rows that it lacks.
        """
        sample = self.sample
        yield sample.rows, self.coordinates
        others = np.setdiff1d(wanted, sample.rows)
        factors = [self.basis.T, self.mixing.T]
        if self._pays_to_multiply(len(others)):
            factors = [(self.mixing @ self.basis).T]
        for start in range(0, len(others), _BLOCK):
            rows = others[start : start + _BLOCK]
            values = np.asarray(vectors[rows]) - sample.mean
            values /= sample.spread
            for factor in factors:
                values = values @ factor
            yield rows, values

    def _pays_to_multiply(self, signals: int) -> bool:
        """Return whether projecting this many signals is cheaper with ``mixing @ basis`` formed."""
        axes, (size, features) = len(self.mixing), self.basis.shape
        return axes * features * (size + signals) < signals * size * (features + axes)


@dataclass(frozen=True)
class PrincipalAxes(Axes):
    """The axes along which the sample's coordinates are uncorrelated, from weakest to strongest.

    An axis's entry in ``energies`` is the sum of the sample's squared coordinates along it.
    """

    energies: np.ndarray

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """Find the principal axes, without those along which the sample varies only by rounding."""
        from scipy.linalg import eigh  # here, since it is slow to import

        vectors = sample.vectors
        gram = vectors @ vectors.T if sample.is_wide else vectors.T @ vectors
        energies, directions = eigh(gram.T, overwrite_a=True, driver="evd", check_finite=False)
        least = max(10 * np.finfo(vectors.dtype).eps, 1e-10) * energies[-1]
        first = np.searchsorted(energies, least, side="right")
        energies, directions = energies[first:], directions[:, first:]
        if sample.is_wide:
            lengths = np.sqrt(energies)
            return cls(sample, directions * lengths, (directions / lengths).T, vectors, energies)
        identity = np.eye(len(energies), dtype=vectors.dtype)
        return cls(sample, vectors @ directions, identity, directions.T, energies)

    def strongest(self, count: int) -> Self:
        return replace(
            self,
            coordinates=self.coordinates[:, -count:],
            mixing=self.mixing[-count:],
            energies=self.energies[-count:],
        )


def spanning_axes(sample: Sample) -> Axes:
    """Return orthonormal axes that span the training vectors, in a fifth of the time of PCA.

    A Cholesky factor of the vectors' inner products holds their coordinates along the axes that
    Gram-Schmidt orthogonalisation would find. Pivoting leaves out vectors that add nothing new.
    """
    from scipy.linalg import get_lapack_funcs  # here, since it is slow to import

    vectors = sample.vectors
    if not (sample.is_wide and vectors.any()):
        return PrincipalAxes.of(sample)
    factorise, invert = get_lapack_funcs(("pstrf", "trtri"), [vectors])
    factor, pivots, rank, _ = factorise((vectors @ vectors.T).T, lower=True, overwrite_a=True)
    factor, order = np.tril(factor[:, :rank]), pivots - 1
    mixing = np.zeros((rank, len(vectors)), vectors.dtype)
    mixing[:, order[:rank]] = invert(factor[:rank], lower=True)[0]
    return Axes(sample, factor[np.argsort(order)], mixing, vectors)
