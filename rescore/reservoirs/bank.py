"""The bank of taps: rings of nodes that read delayed copies of the signal, at many time scales."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from rescore.kernels.interface import TAPS, WIDTH, Constant
from rescore.kernels.runtime import run_kernel
from rescore.reservoirs.interface import RESERVOIRS
from rescore.reservoirs.rings import DIFFERENCE, SIGNAL, Rings, draw_nodes, longest_scale


@RESERVOIRS.add("bank")
@dataclass(frozen=True)
class RingBank(Rings):
    """A reservoir of many small rings of nodes, each fed a few time-shifted input samples (taps).

    A ring with delay ``d`` reads ``u(t + k d)`` for ``k`` from -3 to 3. ``Rings`` gives the nodes'
    equation and describes the fields.
    """

    @classmethod
    def drawn(cls, rings: int, steps: int, channels: int, rng: np.random.Generator) -> Self:
        """Build a random bank whose tap spacing grows from 1 until the taps span the signal."""
        delays = (longest_scale(steps) ** ((np.arange(rings) + 0.5) / rings)).astype(np.int64)
        read, weights, feedback = draw_nodes(rings, channels, rng)
        views = np.resize([SIGNAL, SIGNAL, DIFFERENCE], rings)
        weights = weights.reshape(rings, -1, WIDTH)
        return cls(delays, views, read, weights, np.zeros_like(feedback), feedback)

    def _readings(self, examples: np.ndarray, signal: np.ndarray, time: np.ndarray) -> np.ndarray:
        rows, delays = self._wiring.rows, self._wiring.delays
        inputs = self._views(examples, self._margin, self._margin, "float64")
        times = self._margin + delays[:, None, None] * (np.arange(TAPS) - TAPS // 2)
        taps = (rows[..., None] * inputs.shape[2] + times).reshape(len(rows), 1, -1)
        return inputs.take((signal * inputs[0].size + time)[..., None] + taps)

    def _drive(self, signals: np.ndarray, history: np.ndarray, summaries: np.ndarray) -> None:
        inputs = self._views(signals, self._margin, self._margin, self.precision)
        channels = Constant(self._wiring.rows.shape[1])
        arguments = *self._wiring, signals.shape[1], inputs, history, summaries
        run_kernel("rescore.kernels.loops.bank", channels, *arguments)

    @property
    def _margin(self) -> int:  # by which the outermost taps reach past an end of the signal
        return TAPS // 2 * int(self._wiring.delays.max())
