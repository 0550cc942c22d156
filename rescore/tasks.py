"""The standard sequence tasks, and a comparison of reservoirs with the baselines on one of them.

docs/task-definitions.md defines each task. A study runs the same tasks, with a search.
"""

from collections.abc import Mapping, Sequence

import pandas as pd

from rescore.reservoirs.base import Reservoir
from rescore.sequences.generators import channel, lorenz, mackey_glass, narma10, parity
from rescore.sequences.laser import laser
from rescore.sequences.regressor import Runnable
from rescore.sequences.taps import BASELINES, USUAL_FEATURES, tap_filters
from rescore.sequences.tasks import standard_data
from rescore.support.errors import InputError
from rescore.support.settings import whole_number

__all__ = ["channel", "compare", "laser", "lorenz", "mackey_glass", "narma10", "parity"]


def compare(
    task: str,
    reservoirs: Mapping[str, Reservoir | Sequence[Reservoir]],
    seed: int = 0,
    baseline_features: int = USUAL_FEATURES,
) -> pd.DataFrame:
    """Score reservoirs on a standard task, beside the baselines "linear taps" and "quadratic taps".

    This is one trial, with the split and the metric that a study uses.

    Parameters
    ----------
    task : str
        "narma10", "mackey_glass", "mackey_glass_84", "lorenz", "laser", "channel" or "parity".
    reservoirs : dict
        The contenders by name. Of a list of reservoirs, only the one with the lowest error on the
        validation steps is tested. The baselines choose their number of taps in the same way.
    seed : int
        The seed of the task's data.
    baseline_features : int
        The most features that a baseline may have.

    Returns
    -------
    DataFrame
        The columns ``reservoir``, ``metric`` and ``error``, measured on the test steps.

    Examples
    --------
    >>> from rescore import EchoStateNetwork
    >>> esn = EchoStateNetwork.random(nodes=50, alpha=0.5, radius=0.9, input_weights="uniform")
    >>> compare("parity", {"esn": esn}, baseline_features=10).reservoir.tolist()
    ['linear taps', 'quadratic taps', 'esn']
    """
    whole_number().check("baseline_features", baseline_features)
    data = standard_data(task, seed)
    tuning = data.for_tuning()
    limits = tuning.channels, tuning.washout, baseline_features
    contenders: dict[str, Sequence[Runnable]] = {
        name: tap_filters(name, *limits, budget=baseline_features) for name in BASELINES
    }
    contenders |= _candidates_by_name(reservoirs)
    rows = [
        (name, metric, blocks.mean())
        for name, candidates in contenders.items()
        for metric, blocks in data.test(tuning.fit_best(candidates)).items()
    ]
    return pd.DataFrame(rows, columns=["reservoir", "metric", "error"])


def _candidates_by_name(reservoirs: object) -> dict[str, Sequence[Reservoir]]:
    if not isinstance(reservoirs, Mapping):
        raise InputError('`reservoirs` must be a dict with a name for each, as in {"mine": esn}.')
    by_name = {}
    for name, given in reservoirs.items():
        candidates = given if isinstance(given, Sequence) else [given]
        if name in BASELINES:
            raise InputError(f"The name {name!r} belongs to a baseline, so take another.")
        if not candidates or not all(isinstance(each, Reservoir) for each in candidates):
            raise InputError(f"`reservoirs[{name!r}]` must be a Reservoir, or a list of them.")
        by_name[name] = candidates
    return by_name
