"""The contenders that need no simulation: a task's baselines, and its recordings."""

import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from itertools import combinations_with_replacement
from typing import Any

import numpy as np

from rescore.sequences.readout import SequenceModel
from rescore.sequences.tasks import BASELINE, RECORDED, TaskData, Winner, best_of

TAP_DEGREES = {"linear taps": 1, "quadratic taps": 2, "cubic taps": 3}
PERSISTENCE, SEASONAL_REPEAT = "persistence", "seasonal repeat"
BASELINES = (*TAP_DEGREES, PERSISTENCE, SEASONAL_REPEAT)

_UNCHANGED = np.array([[0.0], [1.0]])  # the readout whose one output is its one feature
_STRIDES = (2, 3, 4, 6, 8, 12)


@dataclass(frozen=True)
class Taps:
    """A stand-in for a reservoir, whose state is some past inputs and their products.

    >>> states, _ = Taps(lags=(0, 2), columns=(0,), degree=2).run(np.c_[[2.0, 7.0, 3.0]])
    >>> states[-1].tolist()
    [3.0, 2.0, 9.0, 6.0, 4.0]
    """

    lags: tuple[int, ...]  # how many steps back each tap lies
    columns: tuple[int, ...]  # of the input
    degree: int  # the most factors of a product

    @property
    def nodes(self) -> int:
        """The number of features."""
        return _features(len(self.lags) * len(self.columns), self.degree)

    def run(
        self, inputs: np.ndarray, initial: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the (time, nodes) states, and the samples from which a next call continues."""
        reach = max(self.lags)
        before = np.zeros((reach, len(self.columns))) if initial is None else initial
        samples = np.vstack([before, inputs[:, self.columns]])
        values = samples[np.arange(reach, len(samples))[:, None] - self.lags]
        values = values.reshape(len(inputs), -1)
        features: list[Any] = [values]
        columns = range(values.shape[1])
        for degree in range(2, self.degree + 1):
            factors = np.transpose(list(combinations_with_replacement(columns, degree)))
            features.append(math.prod(values[:, factor] for factor in factors))
        return np.hstack(features), samples[len(inputs) :]


def fit_undrawn(data: TaskData, most_features: int) -> dict[tuple[str, str], Winner]:
    """Tune a task's baselines and its recordings, and return each by its name and its role."""
    columns, winners = _strongest_first(data), {}
    for name, degree in TAP_DEGREES.items():
        filters = dict.fromkeys(tap_filters(data, columns, degree, most_features))
        winners[name, BASELINE] = best_of([(asdict(taps), data, taps) for taps in filters])
    in_step = [-data.horizon % season for season in data.seasons]
    for name, lags in {PERSISTENCE: [0], SEASONAL_REPEAT: in_step}.items():
        if lags and data.own_past is not None:
            past = replace(data, inputs=data.own_past[:, None])
            delays = [Taps((lag,), columns=(0,), degree=1) for lag in lags]
            repeats = [(asdict(taps), past, SequenceModel(taps, _UNCHANGED)) for taps in delays]
            winners[name, BASELINE] = best_of(repeats)
    for name, states in data.recordings.items():
        training = states[data.washout : data.validation_start]
        centred = np.nan_to_num(states[: len(data.inputs)] - np.nanmean(training, axis=0))
        spreads = np.nanstd(training, axis=0)
        # One scale for all nodes keeps weak and noisy ones small. One for each suits mixed units.
        scales = {"common": spreads.max(), "by node": np.where(spreads > 0, spreads, np.inf)}
        scaled = {how: replace(data, inputs=centred / scale) for how, scale in scales.items()}
        present = Taps(lags=(0,), columns=tuple(range(len(spreads))), degree=1)
        winners[name, RECORDED] = best_of([({"scale": x}, scaled[x], present) for x in scaled])
    return winners


def tap_filters(
    data: TaskData, columns: list[int], degree: int, most_features: int
) -> Iterator[Taps]:
    """Yield the filters among which a baseline chooses: consecutive, strided and seasonal taps.

    They read the first few of ``columns``, and none looks back further than the washout.
    """
    most_values = 1
    while _features(most_values + 1, degree) <= most_features:
        most_values += 1
    widest = min(len(columns), most_values)
    for width in sorted({widest, *(few for few in (1, 4, 16) if few < widest)}):
        orders = [(list(range(data.washout + 1)), 12), (_seasonal_lags(data), 8)]
        orders += [(list(range(0, data.washout + 1, stride)), 3) for stride in _STRIDES]
        for lags, tries in orders:
            if longest := min(most_values // width, len(lags)):
                lengths = np.geomspace(longest, max(longest / 2 ** (tries - 1), 1), tries)
                for length in np.round(lengths[::-1]).astype(int):
                    yield Taps(tuple(lags[:length]), tuple(columns[:width]), degree)


def _features(values: int, degree: int) -> int:
    return math.comb(values + degree, degree) - 1


def _seasonal_lags(data: TaskData) -> list[int]:
    """Return the lags of the present and of the target's place in past seasons, best first."""
    if not data.seasons:
        return []
    in_step = [-data.horizon % season for season in sorted(data.seasons, reverse=True)]
    centres = [*in_step, 0, *data.seasons]
    earlier = range(in_step[-1], data.washout + 1, min(data.seasons))
    lags = [*centres, *(lag + 1 for lag in centres), *earlier]
    lags += [lag + offset for offset in (-1, 2, -2, 3, -3) for lag in centres]
    return [lag for lag in dict.fromkeys(lags) if 0 <= lag <= data.washout]


def _strongest_first(data: TaskData) -> list[int]:
    """Order the input's columns by how strongly they or their squares go with the first target."""
    steps = data.known_steps(data.washout, data.validation_start)
    target = data.targets[steps, 0] - data.targets[steps, 0].mean()
    centred = data.inputs[: data.validation_start] - data.inputs[steps].mean(axis=0)
    strengths = [
        np.abs(target @ values[steps - lag]) / np.maximum(values.std(axis=0), 1e-9)
        for values in (centred, centred**2)
        for lag in {0, 1, 2, 3, *_seasonal_lags(data)[:2]}
    ]
    return np.argsort(-np.max(strengths, axis=0), stable=True).tolist()
