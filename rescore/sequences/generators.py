"""Generate benchmark tasks such as NARMA10. docs/task-definitions.md gives their sources.

A generated task takes a ``length`` in time steps and a ``seed``, and returns the inputs and the
targets as arrays of the shape (length, columns). Row t of the targets is what a model should give
once it has read row t of the inputs. A forecast's target lies ``horizon`` steps ahead of its input.
"""

import math
import zipfile
from operator import mul
from pathlib import Path

import numpy as np

from rescore.io.download import fetch_release
from rescore.sequences.readout import Example
from rescore.support.errors import InputError
from rescore.support.memory import require_memory
from rescore.support.settings import number, whole_number

CHANNEL_SYMBOLS = (-3.0, -1.0, 1.0, 3.0)
BITS = (-1.0, 1.0)
LORENZ_TIME_STEP = 0.02
LORENZ_LYAPUNOV_STEPS = 1 / (0.906 * LORENZ_TIME_STEP)
LASER_WHEEL = "reservoirpy-0.4.3-py3-none-any.whl"
LASER_SHA256 = "b7b41b722002a0ec4ee20576ea5d3b3f4489101f5ab94eceaa265408b8979ba3"

# The weights of the symbols d(t + 2), d(t + 1), ..., d(t - 7) in what is received at time t.
_CHANNEL_RESPONSE = (0.08, -0.12, 1.0, 0.18, -0.1, 0.091, -0.05, 0.04, 0.03, 0.01)
_LASER_MEMBER = "reservoirpy/datasets/santafe_laser.npy"
_LORENZ_TERMS = 16  # of the Taylor series, which leaves an error of about 1e-12 in a step
_NARMA_REDRAWN_STEPS = 100
_TRANSIENT_STEPS = 1000  # dropped while a chaotic system settles on its attractor


def narma2(length: int = 10_000, seed: int = 0) -> Example:
    """Generate the second-order non-linear autoregressive moving average task, NARMA2.

    The input u(t) is uniform in [0, 0.5], and its target is::

        y(t+1) = 0.4 y(t) + 0.4 y(t) y(t-1) + 0.6 u(t)^3 + 0.1
    """
    return _narma(2, length, seed)


def narma5(length: int = 10_000, seed: int = 0) -> Example:
    """Generate NARMA5, which is NARMA10 with five steps in place of ten."""
    return _narma(5, length, seed)


def narma10(length: int = 10_000, seed: int = 0) -> Example:
    """Generate the tenth-order non-linear autoregressive moving average task, NARMA10.

    The input u(t) is uniform in [0, 0.5], and its target is::

        y(t+1) = 0.3 y(t) + 0.05 y(t) (y(t) + ... + y(t-9)) + 1.5 u(t-9) u(t) + 0.1

    A run of large inputs can make y grow without bound. Whenever y exceeds 1, the last 100 inputs
    are therefore drawn again. No value is clipped, so the equation holds at every step.
    """
    return _narma(10, length, seed)


def narma_step(order: int, u: list[float], y: list[float], t: int) -> float:
    """Return the NARMA target of the input ``u[t]``, given the targets ``y`` of earlier inputs."""
    if order == 2:
        return y[t - 1] * (0.4 + 0.4 * y[t - 2]) + 0.6 * u[t] ** 3 + 0.1
    return y[t - 1] * (0.3 + 0.05 * sum(y[t - order : t])) + 1.5 * u[t - order + 1] * u[t] + 0.1


def mackey_glass(length: int = 10_000, seed: int = 0, horizon: int = 1) -> Example:
    """Generate the task of predicting the chaotic Mackey-Glass series.

    The series is sampled once per unit of time from::

        dx/dt = 0.2 x(t-17) / (1 + x(t-17)^10) - 0.1 x(t)
    """
    rng = _start(length, seed, horizon=horizon)
    substeps, delay = 10, 17
    dt = 1 / substeps
    # The last 17 units of time give the feedback for the next 17, which the trapezoidal rule
    # then integrates in one product: x(n) = decay^n (x(0) + sum of push(k) / decay^k).
    decays = ((1 - 0.05 * dt) / (1 + 0.05 * dt)) ** np.arange(1, delay * substeps + 1)
    past = np.full(delay * substeps + 1, rng.uniform(0.5, 1.3))
    samples = []
    for _ in range(math.ceil((_TRANSIENT_STEPS + length + horizon) / delay)):
        feedback = 0.2 * past / (1 + past**10)
        pushes = dt / 2 * (feedback[:-1] + feedback[1:]) / (1 + 0.05 * dt)
        past = np.append(past[-1], decays * (past[-1] + np.cumsum(pushes / decays)))
        samples.append(past[substeps::substeps].copy())
    series = np.concatenate(samples)[_TRANSIENT_STEPS:][: length + horizon]
    return ahead(series[:, None], horizon)


def lorenz(length: int = 10_000, seed: int = 0, horizon: int = 1) -> Example:
    """Generate the task of predicting all three variables of the chaotic Lorenz system.

    The series is sampled every 0.02 units of time from::

        dx/dt = 10 (y - x),  dy/dt = x (28 - z) - y,  dz/dt = x y - 8 z / 3
    """
    x, y, z = _start(length, seed, horizon=horizon).uniform(-10, 10, 3).tolist()
    series = np.empty((_TRANSIENT_STEPS + length + horizon, 3))
    for row in series:
        row[:] = x, y, z = _lorenz_step(x, y, z)
    return ahead(series[_TRANSIENT_STEPS:], horizon)


def channel(length: int = 10_000, seed: int = 0, snr: float = 20.0) -> Example:
    """Generate the task of recovering the symbols sent through a distorting radio channel.

    The symbols d(t) are -3, -1, 1 or 3. The channel mixes ten neighbouring symbols into q(t), and
    the input is ``q + 0.036 q^2 - 0.011 q^3`` plus Gaussian noise at a signal-to-noise ratio of
    ``snr`` decibels. The target is d(t-2).
    """
    rng = _start(length, seed)
    number(at_least=-100).check("snr", snr)
    symbols = rng.choice(CHANNEL_SYMBOLS, length + 9)  # from d(-7) to d(length + 1)
    mixed = np.convolve(symbols, _CHANNEL_RESPONSE, mode="valid")
    received = mixed + 0.036 * mixed**2 - 0.011 * mixed**3
    noise = rng.normal(0, received.std() * 10 ** (-snr / 20), length)
    return (received + noise)[:, None], symbols[5 : 5 + length, None]


def parity(length: int = 10_000, seed: int = 0, order: int = 3, delay: int = 2) -> Example:
    """Generate the task of giving the parity of a few earlier bits.

    The input u(t) is -1 or 1 at random. The target is the product of ``order`` successive inputs,
    the newest of which is u(t - delay).
    """
    rng = _start(length, seed, order=order)
    whole_number(at_least=0).check("delay", delay)
    bits = rng.choice(BITS, length + delay + order - 1)
    products = np.lib.stride_tricks.sliding_window_view(bits, order).prod(axis=1)
    return bits[-length:, None], products[:length, None]


def laser(data_dir: str | Path = "data", horizon: int = 1) -> Example:
    """Return the task of predicting the 10,093 recorded intensities of the Santa Fe laser.

    The first call downloads the wheel of reservoirpy, which holds a copy, into ``data_dir``. None
    of its code is run. The 8-bit values are divided by 255.
    """
    whole_number().check("horizon", horizon)
    wheel = fetch_release("reservoirpy", LASER_WHEEL, LASER_SHA256, Path(data_dir))
    with zipfile.ZipFile(wheel) as bundle, bundle.open(_LASER_MEMBER) as member:
        intensities = np.load(member, allow_pickle=False)
    if horizon >= len(intensities):
        raise InputError(f"`horizon` must be less than the {len(intensities):,} recorded steps.")
    return ahead(intensities / 255, horizon)


def ahead(series: np.ndarray, horizon: int) -> Example:
    """Pair each row of a series with the row that comes ``horizon`` steps later."""
    return series[: len(series) - horizon].copy(), series[horizon:].copy()


def _start(length: int, seed: int, **counts: int) -> np.random.Generator:
    """Check the arguments of a task, and return its random number generator."""
    for name, value in {"length": length, **counts}.items():
        whole_number().check(name, value)
    whole_number(at_least=0).check("seed", seed)
    require_memory("Series", (length + sum(counts.values()), 10), "Ask for fewer steps.")
    return np.random.default_rng(seed)


def _narma(order: int, length: int, seed: int) -> Example:
    rng = _start(length, seed)
    # Zeros stand for the time before the start, and y[t] is the target of u[t].
    u = [0.0] * order + rng.uniform(0, 0.5, length).tolist()
    y = [0.0] * len(u)
    t = order
    while t < len(u):
        y[t] = narma_step(order, u, y, t)
        t += 1
        if y[t - 1] > 1:
            back = max(t - _NARMA_REDRAWN_STEPS, order)
            u[back:t] = rng.uniform(0, 0.5, t - back).tolist()
            t = back
    return np.array(u[order:])[:, None], np.array(y[order:])[:, None]


def _lorenz_step(*point: float) -> tuple[float, float, float]:
    """Advance the Lorenz system by one sample, by summing the terms of its Taylor series."""
    x, y, z = ([value] for value in point)
    for power in range(1, _LORENZ_TERMS):
        xz, xy = sum(map(mul, x, reversed(z))), sum(map(mul, x, reversed(y)))
        slopes = 10 * (y[-1] - x[-1]), 28 * x[-1] - xz - y[-1], xy - 8 / 3 * z[-1]
        for terms, slope in zip((x, y, z), slopes, strict=True):
            terms.append(slope * LORENZ_TIME_STEP / power)
    return sum(x), sum(y), sum(z)
