"""Tune a reservoir or a baseline on one trial of a sequence task, and test the best model once."""

from typing import TypedDict

import numpy as np

from rescore.model.drawing import draw_reservoir
from rescore.model.settings import Settings
from rescore.reservoirs.base import Reservoir
from rescore.study.config.values import Values, with_values
from rescore.study.search.tuning import Tuning

# Added to a trial's seed, so that its data, its weights and its search are independent.
_DATA_STREAM, _WEIGHTS_STREAM, _NOISE_STREAM = 1, 2, 3


class Candidate(TypedDict):
    """One combination of the settings that the config lists for a reservoir, and what to search."""

    kind: str  # a built-in kind of reservoir, or "module:Class"
    values: Values
    tuning: Tuning | None


def draw(kind: str, values: Values, channels: int, seed: int, trial: int) -> Reservoir:
    """Build a reservoir with the settings ``values``, and random weights for one trial.

    The random numbers depend only on ``seed`` and ``trial``, so all the settings that a search
    tries get the same ones.
    """
    rng = np.random.default_rng([seed, trial, _WEIGHTS_STREAM])
    return draw_reservoir(Settings(**with_values({"reservoir": kind}, values)), channels, rng)
