"""Average each reservoir's information processing capacity over the trials of a study.

A capacity says how well a linear readout of the states can rebuild a polynomial of past input. The
*degree* is that of the polynomial, and the *delay* says how far back the input lies.
"""

from collections.abc import Sequence
from itertools import zip_longest

import numpy as np

from rescore.io.tables import Row
from rescore.statistics.intervals import UNKNOWN, Estimate, scatter


def capacity_tables(rows: Sequence[Row]) -> dict[str, list[Row]]:
    """Return each reservoir's information processing capacity, averaged over trials, as tables.

    ``capacity`` splits it by polynomial degree, ``memory`` splits its linear part by delay, and
    ``capacity_totals`` has the sum with its interval. Each of ``rows`` is one trial of a
    ``reservoir``, with its number of ``nodes`` and its ``capacities`` as nested lists by degree and
    delay.
    """
    tables: dict[str, list[Row]] = {"capacity": [], "memory": [], "capacity_totals": []}
    for name in dict.fromkeys(row["reservoir"] for row in rows):
        own = [row for row in rows if row["reservoir"] == name]
        for table, new_rows in _averages(own).items():
            tables[table] += [{"reservoir": name} | row for row in new_rows]
    return tables


def _averages(trials: Sequence[Row]) -> dict[str, list[Row]]:
    by_degree = np.array([np.sum(trial["capacities"], axis=1) for trial in trials])
    # Experiment that chose different sizes measured different numbers of delays.
    by_delay = zip_longest(*(trial["capacities"][0] for trial in trials), fillvalue=0.0)
    totals = by_degree.sum(axis=1)
    total, low, high = Estimate(totals.mean(), scatter(totals) or (UNKNOWN,)).interval()
    nodes = max(trial["nodes"] for trial in trials)
    if np.isfinite(high):
        low, high = max(low, 0), min(high, nodes)
    return {
        "capacity": [
            {"degree": degree, "capacity": value}
            for degree, value in enumerate(by_degree.mean(axis=0).tolist(), start=1)
        ],
        "memory": [
            {"delay": delay, "capacity": float(np.mean(values))}
            for delay, values in enumerate(by_delay)
        ],
        "capacity_totals": [{"nodes": nodes, "total": total, "low": low, "high": high}],
    }
