"""Measure how typical a signal is of the training signals, to notice unfamiliar ones."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Self

import numpy as np

from rescore.data.preparation import Prepared
from rescore.features.encoded import Vectors
from rescore.support.settings import Shape

MOST_EXAMPLES = 1000
_COLUMNS = 512  # features picked at random for the distances, which more would barely change
_AT_ONCE = 256
_TEXTURE_SHARE = 0.5  # the weight of the channels' size and roughness, beside 1 for the features


@dataclass(frozen=True)
class Novelty:
    """Rates how like the training signals a signal is, by a conformal p-value: its *typicality*.

    A signal's *strangeness* is its squared distance to the nearest of some training signals, the
    ``examples``. Its typicality is ``(1 + examples at least as strange) / (1 + examples)``.

    Distances are taken over the features listed in ``columns`` and over each channel's size and
    roughness, which reveal noise and dead sensors whatever the reservoir makes of them. Each of
    these descriptors is centred by ``centre`` and weighted by ``gains``.
    """

    columns: Annotated[np.ndarray, Shape("_", "i", above=-1)]
    gains: Annotated[np.ndarray, Shape("descriptors")]
    centre: Annotated[np.ndarray, Shape("descriptors")]
    examples: Annotated[np.ndarray, Shape("examples descriptors")]
    strangeness: Annotated[np.ndarray, Shape("examples")]

    @classmethod
    def fit(
        cls, vectors: Vectors, signals: Prepared, units: np.ndarray, rng: np.random.Generator
    ) -> Self:
        """Keep up to 1000 training signals, and measure each one's distance to its nearest other.

        Signals with the same number in ``units``, such as one person's, do not count as each
        other's neighbours, since a new person's signals will have no such neighbours either.
        """
        rows = rng.permutation(len(vectors))[:MOST_EXAMPLES]
        columns = np.sort(rng.permutation(np.shape(vectors[:1])[1])[:_COLUMNS])
        descriptors = _descriptors(vectors, signals, rows, columns)
        features, texture = np.split(descriptors.std(axis=0), [len(columns)])
        gains = 1 / (features + (features.mean() or 1))
        gains /= np.linalg.norm(gains * features) or 1
        # Size and roughness are logarithms. Adding 0.1 to their spread damps smaller differences.
        gains = np.append(gains, np.sqrt(_TEXTURE_SHARE / len(texture)) / (texture + 0.1))
        centre = descriptors.mean(axis=0)
        examples = (descriptors - centre) * gains
        distances = _squared_distances(examples, examples)
        distances[units[rows] == units[rows, None]] = distances.max()
        return cls(columns, gains, centre, examples, distances.min(axis=1))

    def with_class(self, vectors: Vectors, signals: Prepared) -> Self:
        """Return a copy that also counts the signals of a new class as familiar examples."""
        added = self._points(vectors, signals, np.arange(len(vectors))[:MOST_EXAMPLES])
        examples = np.vstack([added, self.examples])
        distances = _squared_distances(added, examples)
        np.fill_diagonal(distances, np.inf)
        strangeness = np.append(distances.min(axis=1), self.strangeness)
        return replace(self, examples=examples, strangeness=strangeness)

    def typicality(self, vectors: Vectors, signals: Prepared) -> np.ndarray:
        """Return each signal's p-value, which is low if it is far from every training example."""
        nearest = self._nearest(vectors, signals)[:, None]
        stranger = (self.strangeness >= nearest - 1e-9).sum(axis=1)  # a tie survives rounding
        return (1 + stranger) / (1 + len(self.strangeness))

    def holds(self, vectors: Vectors, signals: Prepared) -> np.ndarray:
        """Return whether each signal is one of the stored examples."""
        return self._nearest(vectors, signals) <= 1e-6 * np.median(self.strangeness)

    def _nearest(self, vectors: Vectors, signals: Prepared) -> np.ndarray:
        points = self._points(vectors, signals, np.arange(len(vectors)))
        return _squared_distances(points, self.examples, self._squared_lengths).min(axis=1)

    @cached_property
    def _squared_lengths(self) -> np.ndarray:
        return np.square(self.examples).sum(axis=1)

    def _points(self, vectors: Vectors, signals: Prepared, rows: np.ndarray) -> np.ndarray:
        return (_descriptors(vectors, signals, rows, self.columns) - self.centre) * self.gains


def _descriptors(
    vectors: Vectors, signals: Prepared, rows: np.ndarray, columns: np.ndarray
) -> np.ndarray:
    """Return the features at ``columns``, then each channel's log size and log roughness."""
    descriptors, size = [], signals.at_once(_AT_ONCE)
    for start in range(0, len(rows), size):
        batch = rows[start : start + size]
        values = np.asarray(signals[batch])
        deviation = values.std(axis=1) + 1e-9
        change = np.abs(np.diff(values, axis=1)).sum(axis=1) / signals.steps + 1e-9
        texture = np.log(np.hstack([deviation, change / deviation]))
        descriptors.append(np.hstack([np.asarray(vectors[batch])[:, columns], texture]))
    return np.vstack(descriptors)


def _squared_distances(
    points: np.ndarray, others: np.ndarray, squared_lengths: np.ndarray | None = None
) -> np.ndarray:
    if squared_lengths is None:
        squared_lengths = np.square(others).sum(axis=1)
    return np.square(points).sum(axis=1)[:, None] + squared_lengths - 2 * (points @ others.T)
