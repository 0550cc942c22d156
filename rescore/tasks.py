"""The standard sequence tasks, and a comparison of reservoirs and devices with the baselines.

docs/task-definitions.md defines each task. A study runs the same tasks, with a search.
"""

import functools
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from rescore.analysis.task_standings import add_training_errors, judge_tasks
from rescore.reservoirs.base import Reservoir
from rescore.sequences.baselines import BASELINES, fit_undrawn
from rescore.sequences.generators import (
    channel,
    laser,
    lorenz,
    mackey_glass,
    narma2,
    narma5,
    narma10,
    parity,
)
from rescore.sequences.played import horizon_of
from rescore.sequences.recordings import OwnTask, Recording, time_columns
from rescore.sequences.tasks import SIMULATED, best_of, standard_data
from rescore.support.errors import InputError
from rescore.support.settings import whole_number

__all__ = ["channel", "compare", "laser", "lorenz", "mackey_glass"]
__all__ += ["narma2", "narma5", "narma10", "parity"]


def compare(
    task: str,
    reservoirs: Mapping[str, Reservoir | Sequence[Reservoir] | ArrayLike],
    seed: int = 0,
    baseline_features: int = 104,
    *,
    inputs: ArrayLike | None = None,
    horizon: int | Sequence[int] | None = None,
    shift: int | None = None,
) -> pd.DataFrame:
    """Score reservoirs and recorded devices on a task, beside baselines that have no reservoir.

    Parameters
    ----------
    task : str
        A standard task, such as "narma10". With ``inputs``, the target to make from them:
        "narma2", "narma5", "narma10", "parity", "square", "sawtooth" or "forecast".
    reservoirs : dict
        The contenders by name. Each is a reservoir, a list of reservoirs of which only the best on
        the validation steps is tested, or the (time, nodes) states that a device gave.
    seed : int
        The seed of a standard task's data.
    baseline_features : int
        The most features of a baseline. The default is 13 inputs and their 91 products.
    inputs : array of shape (time,), optional
        What was played into the device. The baselines and simulated reservoirs get only this.
    horizon : int or list of int, default 1
        How many steps ahead a forecast of ``inputs`` looks. A list adds a column ``horizon``.
    shift : int, optional
        Row t + ``shift`` of the states is the response to input t. By default it is 0, and states
        that lead or lag a random input are refused.

    Returns
    -------
    DataFrame
        For each ``reservoir`` and ``metric``, the test ``error`` with its 95% interval from ``low``
        to ``high``, ``training_error``, ``nrmse`` and the ``verdict`` against the baselines. Its
        ``attrs`` hold the ``comparisons`` of pairs, and ``notes`` on what was done to the data.

    Examples
    --------
    >>> played = np.random.default_rng(0).uniform(0, 1, 1000)
    >>> chip = np.column_stack([played, played**2])
    >>> table = compare("narma2", {"chip": chip}, inputs=played, baseline_features=20)
    >>> table.reservoir.tolist(), table.verdict.iloc[-1]
    (['linear taps', 'quadratic taps', 'cubic taps', 'chip'], 'worse')
    """
    whole_number().check("baseline_features", baseline_features)
    if isinstance(horizon, Sequence):
        at = functools.partial(compare, task, reservoirs, seed, baseline_features, inputs=inputs)
        parts = [at(horizon=each, shift=shift).assign(horizon=each) for each in horizon]
        return pd.concat(parts, ignore_index=True)
    simulated, recordings = _contenders(reservoirs, shift)
    if inputs is not None:
        played = time_columns(inputs, "inputs", is_input=True)
        own = OwnTask(played, horizon_of(task, horizon), recordings)
        data, notes = own.with_made_target(task), own.notes
    elif recordings or horizon is not None:
        raise InputError("Recorded states and `horizon` need the `inputs` that were played.")
    else:
        data, notes = standard_data(task, seed), []
    winners = fit_undrawn(data, baseline_features)
    for name, candidates in simulated.items():
        winners[name, SIMULATED] = best_of([({}, data, each) for each in candidates])
    rows = [
        {"task": task, "reservoir": name, "role": role, "trial": 0} | row
        for (name, role), winner in winners.items()
        for row in winner.data.test(winner.model)[0]
    ]
    tables = judge_tasks(rows, [{"name": task, "is_generated": False} | data.sizes()], {})
    add_training_errors(tables["standings"], rows)
    shown = ["reservoir", "metric", "error", "low", "high", "training_error", "nrmse", "verdict"]
    table = pd.DataFrame(tables["standings"], columns=shown)
    table.attrs = {"comparisons": tables["comparisons"], "notes": notes}
    return table


def _contenders(
    reservoirs: object, shift: int | None
) -> tuple[dict[str, Sequence[Reservoir]], dict[str, Recording]]:
    if not isinstance(reservoirs, Mapping):
        raise InputError('`reservoirs` must be a dict with a name for each, as in {"mine": esn}.')
    if not isinstance(shift, int | np.integer | None):
        raise InputError(f"`shift` must be a whole number of steps, not {shift!r}.")
    simulated: dict[str, Sequence[Reservoir]] = {}
    recordings = {}
    for name, given in reservoirs.items():
        candidates = given if isinstance(given, list | tuple) else [given]
        if name in BASELINES:
            raise InputError(f"The name {name!r} belongs to a baseline, so take another.")
        if candidates and all(isinstance(each, Reservoir) for each in candidates):
            simulated[name] = candidates
        elif not candidates or isinstance(given, str) or isinstance(candidates[0], Reservoir):
            raise InputError(
                f"`reservoirs[{name!r}]` must be a Reservoir, a list of them, or states."
            )
        else:
            states = time_columns(given, f"reservoirs[{name!r}]")
            names = list(map(str, getattr(given, "columns", range(states.shape[1]))))
            recordings[name] = Recording(states, names, shift)
    return simulated, recordings
