"""The input to play into a device for a task, and the targets that are made from what was played.

No target depends on the gain or the offset with which the input was played or recorded.
"""

import numpy as np

from rescore.sequences import generators
from rescore.support.errors import InputError
from rescore.support.settings import whole_number

NARMA_ORDERS = {"narma2": 2, "narma5": 5, "narma10": 10}
WAVES = "square", "sawtooth"
FORECAST_HORIZONS = {"forecast": 1, "mackey_glass": 1, "mackey_glass_84": 84}
MADE_TARGETS = (*NARMA_ORDERS, "parity", *WAVES, *FORECAST_HORIZONS)
PLAYED_TASKS = tuple(name for name in MADE_TARGETS if name != "forecast")

_SINE_PERIOD = 40
_DIVERGED = 2.0  # NARMA10 does not come back from this value
_DIVERGING_STEPS = 100


def task_input(name: str, steps: int, seed: int = 0) -> np.ndarray:
    """Return the (steps,) values, from 0 to 1, that a device is played for the named task."""
    if name not in PLAYED_TASKS:
        raise InputError(f"The task must be one of {', '.join(PLAYED_TASKS)}, not {name!r}.")
    whole_number(at_least=100).check("steps", steps)
    if name in WAVES:
        return _from_0_to_1(np.sin(2 * np.pi * np.arange(steps) / _SINE_PERIOD))
    generate = getattr(generators, name.removesuffix("_84"))
    return _from_0_to_1(generate(steps, seed)[0][:, 0])


def horizon_of(name: str, given: int | None) -> int:
    """Check a task whose target is made from the input, and return how far ahead that lies."""
    if name not in MADE_TARGETS:
        raise InputError(f"The task of a played input must be one of {', '.join(MADE_TARGETS)}.")
    if name not in FORECAST_HORIZONS:
        if given:
            raise InputError(f"The task {name} takes no `horizon`.")
        return 0
    if given is not None:
        whole_number().check("horizon", given)
    return given or FORECAST_HORIZONS[name]


def made_target(name: str, played: np.ndarray, order: int, delay: int) -> tuple[np.ndarray, str]:
    """Return the named task's (time,) target for a played input, and a sentence that defines it.

    The target is NaN where it has no value. ``order`` and ``delay`` are those of the parity.
    """
    if name in NARMA_ORDERS:
        return _narma(NARMA_ORDERS[name], _from_0_to_1(played) / 2), (
            f"The target is {name.upper()} of the input, whose range from {played.min():.4g} to "
            f"{played.max():.4g} was mapped to [0, 0.5]."
        )
    if name == "parity":
        bits = np.where(_from_0_to_1(played) > 0.5, 1.0, -1.0)
        earlier = np.append(np.full(delay + order - 1, np.nan), bits)
        products = np.lib.stride_tricks.sliding_window_view(earlier, order).prod(axis=1)
        return products[: len(bits)], (
            f"The target is the parity of {order} successive bits, of which the newest lies "
            f"{delay} steps back. An input above the middle of its range is a 1."
        )
    if (phases := phases_of(played)) is None:
        raise InputError(f"The task {name} needs a periodic input, but this one does not repeat.")
    return np.where(phases < 0.5, 1.0, -1.0) if name == "square" else 2 * phases - 1, (
        f"The target is a {name} wave from -1 to 1, whose period starts where the input's "
        "fundamental rises through its mean."
    )


def phases_of(values: np.ndarray) -> np.ndarray | None:
    """Return each step's place in the period, from 0 up to 1, or None if there is no period."""
    from scipy.optimize import minimize_scalar

    steps = np.arange(len(values))
    tapered = (values - values.mean()) * np.hanning(len(values))

    def component(cycles: float) -> complex:
        return complex(tapered @ np.exp(-2j * np.pi * cycles * steps / len(steps)))

    peak = np.abs(np.fft.rfft(tapered)).argmax()
    offset = minimize_scalar(lambda x: -abs(component(peak + x)), bounds=(-1, 1)).x
    if (cycles := peak + offset) < 3:
        return None
    period = len(steps) / cycles
    if abs(period - round(period)) * cycles < 0.1:  # A whole period gives an exactly periodic wave.
        period = round(period)
    start = np.angle(component(len(steps) / period)) / (2 * np.pi) + 0.25
    # A step that lies on an edge of the wave counts as after it, whatever the rounding.
    phases = ((steps + 0.02) % period / period + start) % 1
    scatter = np.square(np.diff(values[phases.argsort(kind="stable")])).mean() / 2
    return phases if scatter < 0.02 * values.var() else None


def _from_0_to_1(values: np.ndarray) -> np.ndarray:
    return (values - values.min()) / np.ptp(values)


def _narma(order: int, inputs: np.ndarray) -> np.ndarray:
    """Where the equation diverges, start it again and give no target for the steps around."""
    u = [0.0] * order + inputs.tolist()
    y, is_valid = [0.0] * len(u), np.ones(len(u), dtype=bool)
    for t in range(order, len(u)):
        y[t] = generators.narma_step(order, u, y, t)
        if y[t] > _DIVERGED:
            y[t - order + 1 : t + 1] = [0.0] * order
            is_valid[max(t - _DIVERGING_STEPS, 0) : t + _DIVERGING_STEPS] = False
    if is_valid.mean() < 0.5:
        raise InputError(
            f"NARMA{order} diverges on this input, which stays high for too long. Play values that "
            "are uniform and independent, or take the task narma2."
        )
    return np.where(is_valid, y, np.nan)[order:]
