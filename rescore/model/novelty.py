"""How typical a signal is of the training signals: a conformal p-value."""

from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np

from rescore.arrays import Shape
from rescore.features.encoded import Vectors

_MOST_EXAMPLES = 1000
_COLUMNS = 512


@dataclass(frozen=True)
class Novelty:
    columns: Annotated[np.ndarray, Shape("columns", "i")]
    examples: Annotated[np.ndarray, Shape("examples columns")]
    spread: Annotated[np.ndarray, Shape("columns", above=0)]
    strangeness: Annotated[np.ndarray, Shape("examples")]

    @classmethod
    def fit(cls, vectors: Vectors, signals: np.ndarray, rng: np.random.Generator) -> Self:
        sample = np.asarray(vectors[rng.permutation(len(vectors))[:_MOST_EXAMPLES]])
        columns = np.sort(rng.permutation(sample.shape[1])[:_COLUMNS])
        examples = sample[:, columns].astype(float)
        spread = examples.std(axis=0)
        spread += spread.mean() or 1
        return cls(columns, examples[:0], spread, np.zeros(0))._with(examples / spread)

    @property
    def least(self) -> float:
        return 1 / (len(self.strangeness) + 1)

    def with_class(self, vectors: Vectors, signals: np.ndarray) -> Self:
        return self._with(np.asarray(vectors[:_MOST_EXAMPLES])[:, self.columns] / self.spread)

    def typicality(self, vectors: Vectors, signals: np.ndarray) -> np.ndarray:
        points = np.asarray(vectors)[:, self.columns] / self.spread
        nearest = _squared_distances(points, self.examples).min(axis=1)
        return (1 + len(self.strangeness) - np.searchsorted(self.strangeness, nearest)) * self.least

    def _with(self, points: np.ndarray) -> Self:
        examples = np.vstack([self.examples, points])
        distances = _squared_distances(examples, examples)
        np.fill_diagonal(distances, np.inf)
        return replace(self, examples=examples, strangeness=np.sort(distances.min(axis=1)))


def _squared_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return np.square(a).sum(axis=1)[:, None] + np.square(b).sum(axis=1) - 2 * a @ b.T
