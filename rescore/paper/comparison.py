"""Build the tables that compare reservoirs with radial basis function (RBF) digit classifiers.

The tables give the published figures beside ours. "The excerpt" is the text that describes those
classifiers; docs/rbf-systems.md says where it is from.
"""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Any, get_args

import numpy as np

from rescore.data.pool import Split
from rescore.features.base import Norm
from rescore.io.tables import Row
from rescore.model.selection import ReadoutSearch
from rescore.model.settings import Settings
from rescore.readouts.base import accuracy, decide
from rescore.statistics.experiment import Experiment

SYSTEM_NAMES = {
    "classical_rbf": "Classical RBF",
    "support_vector_rbf": "Support-vector RBF",
    "original": '"Original" (our reconstruction)',
    "esn_ridge": "ESN, Algorithm 1",
    "esn_subspace": "ESN, Algorithm 2",
    "tdr_ridge": "TDR, Algorithm 1",
    "tdr_subspace": "TDR, Algorithm 2",
    "raw_subspace": "Raw pixels, Algorithm 2",
    "image_recipe": "Image recipe",
}
# The excerpt's Table 3.5: the training error and the test error, in percent.
PUBLISHED_ERRORS = {
    "classical_rbf": (1.73, 6.73),
    "support_vector_rbf": (0.01, 4.88),
    "original": (0.33, 5.33),
}
# The excerpt's Tables 3.4 and 3.3, for the digits 0 to 9.
PUBLISHED_COUNTS = {
    "support_vectors": (274, 104, 377, 361, 334, 388, 236, 235, 342, 263),
    "distinct_support_vectors": (172, 77, 217, 179, 211, 231, 147, 133, 194, 166),
}


def in_excerpt_scale(split: Split) -> Split:
    """Return training and test images flat, with pixels in [-1, 1] as the RBF systems expect."""
    return replace(split, train=2 * split.train[:, :, 0] - 1, test=2 * split.test[:, :, 0] - 1)


def paper_candidates(kind: str, settings: dict[str, Any]) -> dict[str, list[ReadoutSearch]]:
    """Return, for each of the paper's readouts, the models among which validation chooses.

    ``kind`` is "esn", "tdr" or "raw", and ``settings`` is the config's section `comparison` with
    the seed. The raw pixels get the subspace readout only.
    """
    base = Settings(reservoir="none", scale="none", random_state=settings["seed"], trial=0)
    sweeps: dict[str, dict[str, Any]] = {
        "subspace": {"ranks": settings["ranks"], "norms": get_args(Norm)}
    }
    cells = [base]
    if grid := settings.get(kind):
        sizes = itertools.product(grid["nodes"], grid["alphas"])
        cells = [replace(base, reservoir=kind, nodes=nodes, alpha=alpha) for nodes, alpha in sizes]
        sweeps = {"ridge": {"lambdas": settings["lambdas"]}} | sweeps
    return {
        readout: [ReadoutSearch(replace(cell, readout=readout), **swept) for cell in cells]
        for readout, swept in sweeps.items()
    }


def error_row(
    system: str, scores: Callable[[np.ndarray], np.ndarray], split: Split, settings: dict[str, Any]
) -> Row:
    """Return a classifier's training and test error in percent, as its row of errors.csv.

    ``system`` is the classifier's name, and ``scores`` maps signals to a score for each class.
    """
    train_error = 1 - accuracy(scores(split.train), split.train_classes)
    is_wrong = decide(scores(split.test)) != split.test_classes
    # For one given model on independent signals, this is Wilson's interval.
    test_error, low, high = Experiment([np.arange(len(is_wrong))]).accuracy(is_wrong)
    percents = {
        "train_error": 100 * train_error,
        "test_error": test_error,
        "test_low": low,
        "test_high": high,
    }
    published = PUBLISHED_ERRORS.get(system, (None, None))
    return {
        "system": system,
        **{name: round(percent, 4) for name, percent in percents.items()},
        "published_train_error": published[0],
        "published_test_error": published[1],
        "settings": ", ".join(f"{name} {value}" for name, value in settings.items()),
    }


def count_rows(table: str, counts: np.ndarray) -> list[Row]:
    """Return our count of support vectors for each digit, beside the published count."""
    pairs = enumerate(zip(counts, PUBLISHED_COUNTS[table], strict=True))
    return [{"digit": k, "ours": ours, "published": published} for k, (ours, published) in pairs]
