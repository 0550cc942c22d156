"""The capacities of a study's reservoirs and recordings, with their intervals."""

from collections.abc import Sequence

import numpy as np

from rescore.io.tables import Row
from rescore.sequences.capacity import STEPS_PER_NODE, Response
from rescore.statistics.intervals import Estimate, scatter
from rescore.support.errors import InputError


def measured_row(inputs: np.ndarray, states: np.ndarray, washout: int) -> Row:
    """Measure what a (time,) input and its states allow, and note what they do not."""
    response = Response.of(inputs, states, washout)
    row = {"nodes": states.shape[1], "effective_rank": response.effective_rank, "note": ""}
    try:
        row["capacities"] = response.capacities(degree=3).tolist()
    except InputError as error:
        return row | {"capacities": None, "note": f"No capacity can be measured. {error}"}
    if response.rank < (directions := len(response.singular_values)):
        row["note"] = (
            f"The capacities are lower bounds: {response.is_used.sum():,} steps can measure only "
            f"the {response.rank} strongest of the {directions} directions of the states. All of "
            f"them would need {STEPS_PER_NODE * states.shape[1]:,} steps."
        )
    return row


def with_interval(samples: np.ndarray, most: float = np.inf) -> Row:
    """Return the mean of independent samples of a capacity, and its 95% interval."""
    capacity, low, high = np.clip(Estimate(samples.mean(), scatter(samples)).interval(), 0, most)
    return {"capacity": float(capacity), "low": float(low), "high": float(high)}


def capacity_tables(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Return the tables ``capacity`` (by degree), ``memory`` (by delay) and ``capacity_totals``.

    Each of ``rows`` is one trial of a reservoir, with its ``capacities`` as nested lists by block,
    degree and delay. They are None if they could not be measured, and its ``note`` then says why.
    """
    by_reservoir: dict[tuple[str, ...], list[Row]] = {}
    for row in rows:
        by_reservoir.setdefault((row["task"], row["reservoir"], row["role"]), []).append(row)
    tables: dict[str, list[Row]] = {"capacity": [], "memory": [], "capacity_totals": []}
    for names, trials in by_reservoir.items():
        opening = dict(zip(("task", "reservoir", "role"), names, strict=True))
        for table, new_rows in _averages(trials).items():
            tables[table] += [opening | row for row in new_rows]
    return tables


def _averages(trials: Sequence[Row]) -> dict[str, list[Row]]:
    nodes = max(trial["nodes"] for trial in trials)
    totals = {"nodes": nodes, "total": None, "low": None, "high": None}
    totals["effective_rank"] = float(np.mean([trial["effective_rank"] for trial in trials]))
    totals["note"] = " ".join(dict.fromkeys(trial["note"] for trial in trials if trial["note"]))
    if any(trial["capacities"] is None for trial in trials):
        return {"capacity_totals": [totals]}
    each = [np.array(trial["capacities"]) for trial in trials]
    delays = max(blocks.shape[2] for blocks in each)
    each = [np.pad(blocks, [(0, 0), (0, 0), (0, delays - blocks.shape[2])]) for blocks in each]
    # Several trials show the chance of the draw as well as that of the input.
    samples = each[0] if len(each) == 1 else np.mean(each, axis=1)
    total = with_interval(samples.sum(axis=(1, 2)), most=nodes)
    by_degree, by_delay = enumerate(samples.sum(axis=2).T, start=1), enumerate(samples[:, 0].T)
    return {
        "capacity": [{"degree": degree} | with_interval(own) for degree, own in by_degree],
        "memory": [{"delay": delay} | with_interval(own, most=1) for delay, own in by_delay],
        "capacity_totals": [totals | {"total": total.pop("capacity")} | total],
    }
