"""An echo state network swept over an image, and the summary of its states."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from rescore.recipes.views import SIDE
from rescore.reservoirs.esn import EchoStateNetwork

_NODES = 16
_PATCH = 3
_GAIN = 2.0
_RADIUS = 0.5
_CELLS = 5  # per side of the pooling grid
_CELL_DEVIATION = 0.6  # of a cell's Gaussian window, in cells
_POWER = 0.25  # of the pooled energies, so that faint strokes count nearly as much as bold ones


@dataclass(frozen=True)
class Sweep:
    """The network runs along each row from the zero state, fed the patch around each pixel."""

    w_in: np.ndarray
    w_res: np.ndarray

    @classmethod
    def random(cls, channels: int, rng: np.random.Generator) -> Self:
        w_in = rng.standard_normal((_NODES, channels, _PATCH**2))
        # With weights that sum to zero, a node answers to edges and not to brightness.
        w_in = (w_in - w_in.mean(axis=2, keepdims=True)).reshape(_NODES, -1)
        rotation = np.linalg.qr(rng.standard_normal((_NODES, _NODES))).Q
        return cls(_GAIN * w_in / np.linalg.norm(w_in, axis=1, keepdims=True), _RADIUS * rotation)

    def pooled_states(self, views: np.ndarray) -> np.ndarray:
        """(images, features) from (images, views, SIDE, SIDE, channels).

        Per view, cell and node: the energy of the positive states, and that of the negative ones.
        """
        padded = np.pad(views, [(0, 0), (0, 0), *[(_PATCH // 2, _PATCH // 2)] * 2, (0, 0)])
        patches = sliding_window_view(padded, (_PATCH, _PATCH), axis=(2, 3))
        network = EchoStateNetwork(self.w_in, self.w_res, "tanh")
        states = network.states(patches.reshape(-1, SIDE, network.channels))
        energies = np.square([np.maximum(states, 0), np.minimum(states, 0)])
        cells = (np.arange(SIDE) + 0.5) * _CELLS / SIDE - 0.5
        windows = np.exp(-0.5 * ((cells - np.arange(_CELLS)[:, None]) / _CELL_DEVIATION) ** 2)
        along_rows = (windows @ energies).reshape(2, len(views), views.shape[1], SIDE, -1)
        return np.hstack(windows @ along_rows).reshape(len(views), -1) ** _POWER
