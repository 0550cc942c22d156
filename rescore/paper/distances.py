"""Measure distances between a reservoir's states, for separation.csv and bounds.csv."""

import numpy as np

from rescore.io.tables import Row
from rescore.paper.separation import separation_ratio, separation_replicates, state_separation_ratio
from rescore.paper.verification import require_valid, same_class_pairs, verify
from rescore.reservoirs.base import Reservoir


def separation_tables(
    columns: Row,
    reservoir: Reservoir,
    signals: np.ndarray,
    omega: np.ndarray,
    norms: np.ndarray,
    classes: np.ndarray,
    units: np.ndarray,
) -> dict[str, list[Row]]:
    """Return table rows with a reservoir's largest separation ratio over time.

    Its jackknife replicates go in a second table. The row for "ridge" is about the states, and the
    row for "subspace" about their ``norms``, because those are what the two readouts see.
    """
    of_states = state_separation_ratio(reservoir, signals, omega, classes)
    of_norms = separation_ratio(norms[:, :, None], classes)
    peaks = {
        "ridge": (of_states.max(), reservoir.states(signals, omega[[of_states.argmax()]])[:, 0]),
        "subspace": (of_norms.max(), norms[:, [of_norms.argmax()]]),
    }
    tables: dict[str, list[Row]] = {"separation": [], "separation_replicates": []}
    for classifier, (ratio, points) in peaks.items():
        row = columns | {"classifier": classifier}
        replicates = separation_replicates(points, classes, units)
        tables["separation"].append(row | {"separation": ratio})
        tables["separation_replicates"].append(row | {"replicates": replicates})
    return tables


def bound_tables(
    columns: Row,
    reservoir: Reservoir,
    signals: np.ndarray,
    classes: np.ndarray,
    names: list[str],
    pairs: int,
    rng: np.random.Generator,
) -> dict[str, list[Row]]:
    """Check the upper bounds on how far apart a reservoir's states for two signals can lie.

    The pairs are drawn within classes. ``bounds`` has each bound's totals, and ``curves`` the ratio
    of distance to bound over time.
    """
    tables: dict[str, list[Row]] = {"bounds": [], "curves": []}
    if np.bincount(classes).max() < 2:
        return tables
    first, second = same_class_pairs(classes, pairs, rng)
    verifications = verify(reservoir, signals[first], signals[second])
    require_valid(verifications)
    # The paper's Figure 5 follows a pair of 3s. Data without that class shows its first pair.
    labels = np.array(names)[classes[first]]
    shown = int(np.argmax(labels == "3"))
    for bound, verification in verifications.items():
        row = columns | {"bound": bound}
        tables["bounds"].append(row | verification.summary())
        tables["curves"].append(row | {"label": labels[shown]} | verification.curves(shown))
    return tables
