"""The public function ``rescore.capacity``, which measures information processing capacity."""

import pandas as pd
from numpy.typing import ArrayLike

from rescore.analysis.task_capacities import with_interval
from rescore.reservoirs.base import Reservoir
from rescore.sequences.capacity import STEPS_PER_NODE, USUAL_STEPS, Response, driven_with_noise
from rescore.sequences.recordings import time_columns
from rescore.support.errors import InputError
from rescore.support.settings import whole_number


def capacity(
    reservoir: Reservoir | None = None,
    degree: int = 3,
    *,
    inputs: ArrayLike | None = None,
    states: ArrayLike | None = None,
    length: int = USUAL_STEPS,
    washout: int = 200,
    seed: int = 0,
    by_delay: bool = False,
) -> pd.DataFrame:
    """Measure how much of its input's past a reservoir holds, and in what non-linear form.

    This is the information processing capacity, which docs/capacities.md defines. Give either a
    ``reservoir`` to simulate, or the ``inputs`` and ``states`` of a recording.

    Parameters
    ----------
    reservoir : Reservoir, optional
        Its first channel is driven with noise that is uniform in [-1, 1].
    degree : int
        The highest degree to measure, at most 9.
    inputs, states : arrays of shape (time,) and (time, nodes), optional
        An independent random value at each step, from any distribution, and a device's response.
    length, seed : int
        Those of the simulated input. A longer run can tell smaller capacities from chance.
    washout : int
        The number of steps at the start to leave out.
    by_delay : bool
        Whether to split each degree by its oldest input's delay. Degree 1 is then the memory curve.

    Returns
    -------
    DataFrame
        The columns ``degree`` and ``capacity``, with ``delay`` between them if ``by_delay``,
        and the 95% interval from ``low`` to ``high``. ``attrs`` holds the ``effective_rank``.

    Examples
    --------
    A device whose two nodes hold the previous input and the square of the present one:

    >>> import numpy as np
    >>> u = np.random.default_rng(0).uniform(0, 1, 2000)
    >>> recorded = np.column_stack([np.roll(u, 1), (u - 0.5) ** 2])
    >>> capacity(inputs=u, states=recorded, degree=2).capacity.round(1).tolist()
    [1.0, 1.0]
    """
    whole_number().check("degree", degree)
    whole_number(at_least=0).check("washout", washout)
    if degree > 9:
        raise InputError(f"`degree` can be at most 9, not {degree}.")
    if isinstance(reservoir, Reservoir) and inputs is None and states is None:
        whole_number().check("length", length)
        whole_number(at_least=0).check("seed", seed)
        inputs, states = driven_with_noise(reservoir, None, seed, length)
    elif reservoir is None and inputs is not None and states is not None:
        inputs = time_columns(inputs, "inputs", is_input=True).squeeze()
        states = time_columns(states, "states")
        if inputs.shape != (len(states),):
            raise InputError(
                f"`inputs` must hold one value per time step, and `states` one row for each, but "
                f"their shapes are {inputs.shape} and {states.shape}."
            )
    else:
        raise InputError("Give either a Reservoir, or both `inputs=` and `states=` of a recording.")

    response, nodes = Response.of(inputs, states, washout), states.shape[1]
    if response.rank < len(response.singular_values):
        raise InputError(
            f"The capacity of {nodes} nodes needs at least {washout + STEPS_PER_NODE * nodes:,} "
            "steps, without gaps and before the input repeats."
        )
    rows = []
    for own_degree, blocks in enumerate(response.capacities(degree).transpose(1, 2, 0), start=1):
        parts = enumerate(blocks) if by_delay else [(None, blocks.sum(axis=0))]
        rows += [{"degree": own_degree, "delay": at} | with_interval(own) for at, own in parts]
    table = pd.DataFrame(rows).dropna(axis="columns")
    table.attrs["effective_rank"] = response.effective_rank
    return table
