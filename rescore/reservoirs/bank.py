"""A bank of small ring reservoirs, each working at a time scale of its own."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rescore.kernels.runtime import WIDTH, aligned_zeros, run_kernel

TAPS = 7
FEEDBACK = 0.5
SUMMARIES_PER_RING = 2 * WIDTH


@dataclass(frozen=True)
class RingBank:
    """``x_i(t) = clip(sum_k w_ik u(t + k d) + b_i + r_i x_{i-1}(t - d))``."""

    delays: np.ndarray
    taps: np.ndarray
    weights: np.ndarray
    biases: np.ndarray
    feedback: np.ndarray

    @classmethod
    def random(cls, examples: np.ndarray, rings: int, rng: np.random.Generator) -> Self:
        count, steps, channels = examples.shape
        longest = max((steps - 1) / (TAPS - 1), 1)
        delays = (longest ** ((np.arange(rings) + 0.5) / rings)).astype(np.int64)
        rows = rng.random((rings, channels)).argsort()[:, :2]
        rows[2::3] += channels
        lags = delays[:, None, None] * (np.arange(TAPS) - TAPS // 2)
        margin = _margin(steps)
        taps = (rows[..., None] * (steps + 2 * margin) + margin + lags).reshape(rings, -1)
        weights = rng.standard_normal((*rows.shape, TAPS, WIDTH))
        weights = (weights - weights.mean(axis=2, keepdims=True)).reshape(rings, -1, WIDTH)
        signal, time = (rng.integers(n, size=(rings, 4 * WIDTH, 1)) for n in (count, steps))
        drives = _inputs(examples)[signal, time + taps[:, None]] @ weights
        spread = drives.std(axis=1)
        gains = 1 / np.where(spread > 1e-9, spread, 1)
        biases = -gains * (drives.diagonal(axis1=1, axis2=2) + rng.normal(0, 1e-6, gains.shape))
        feedback = rng.choice([-FEEDBACK, FEEDBACK], (rings, WIDTH))
        return cls(delays, taps, weights * gains[:, None], biases, feedback)

    def summaries(self, signals: np.ndarray) -> np.ndarray:
        summaries = np.empty((len(signals), len(self.delays) * SUMMARIES_PER_RING))
        line = aligned_zeros(int(self.delays.max()), WIDTH)
        weights = aligned_zeros(*self.weights.shape)
        weights[:] = self.weights
        arrays = self.delays, self.taps, weights, self.biases, self.feedback
        run_kernel(
            "rescore.kernels.bank", *arrays, signals.shape[1], _inputs(signals), line, summaries
        )
        return summaries


def _margin(steps: int) -> int:
    return max(steps, TAPS) // 2


def _inputs(signals: np.ndarray) -> np.ndarray:
    count, steps, channels = signals.shape
    margin = _margin(steps)
    rows = np.zeros((count, 2, channels, steps + 2 * margin))
    rows[:, 0, :, margin:-margin] = signals.transpose(0, 2, 1)
    rows[:, 1, :, margin + 1 : -margin] = np.diff(rows[:, 0, :, margin:-margin])
    return rows.reshape(count, -1)
