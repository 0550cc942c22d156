"""A model of a device with hidden variables: an optoelectronic oscillator with a delay line."""

import numpy as np
from scipy.signal import lfilter

import rescore


class Ikeda(rescore.Reservoir):
    """``x'(t) = -x(t) + beta sin²(x(t - tau) + alpha J(t) + phase)``, Ikeda's delay equation.

    Time is in units of the response time. ``J`` holds each value of the masked input for a time
    ``theta``, and ``tau = (nodes + 1) theta``. The state is ``x`` over the last ``tau``, at
    ``points`` times per node. A detector measures only the end of each node's interval.
    """

    def __init__(self, nodes, alpha, seed, channels, beta=0.8, phase=0.6, theta=2.0, points=8):
        self.nodes, self.state_size, self.channels = nodes, (nodes + 1) * points + 1, channels
        self.beta, self.phase, self.points = beta, phase, points
        self.decay = np.exp(-theta / points)
        self.mask = alpha * np.random.default_rng(seed).uniform(-1, 1, (channels, nodes))

    def step(self, state, inputs):
        held = np.repeat(inputs @ self.mask, self.points, axis=1)
        count = held.shape[1]
        delayed = (state[:, :count] + state[:, 1 : count + 1]) / 2  # midway between two points
        drive = self.beta * np.sin(delayed + held + self.phase) ** 2
        # From one point to the next, x becomes decay * x + (1 - decay) * drive.
        x, _ = lfilter([1 - self.decay], [1, -self.decay], drive, zi=self.decay * state[:, -1:])
        return np.hstack([state[:, count:], x])

    def observe(self, state):
        return state[:, 2 * self.points :: self.points]
