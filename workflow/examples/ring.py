"""A reservoir of your own, as config.reservoirs.yaml names it. Copy this file to start one."""

import numpy as np

import rescore


class PhaseRing(rescore.Reservoir):
    """``x_n(t) = sin(w_n . u(t) + 0.8 x_(n-1)(t - 1) + phase)``, on a ring of nodes."""

    def __init__(self, nodes, alpha, seed, channels, phase):
        self.nodes, self.channels, self.phase = nodes, channels, phase
        self.w_in = alpha * np.random.default_rng(seed).uniform(-1, 1, (channels, nodes))

    def step(self, state, inputs):
        return np.sin(inputs @ self.w_in + 0.8 * np.roll(state, 1, axis=1) + self.phase)
