"""Build the random reservoir that a model's settings describe, be it built in or a user's own."""

import copy

import numpy as np

from rescore.data.preparation import Prepared
from rescore.model.parts import parts_of
from rescore.model.settings import Settings
from rescore.reservoirs.base import Reservoir
from rescore.reservoirs.interface import BaseReservoir, PoolingReservoir
from rescore.reservoirs.own import OwnSettings, construct_own, own_name
from rescore.support.errors import InputError


def generator(settings: Settings) -> np.random.Generator:
    """Return the random number generator for the reservoir and the rest of a model's fit.

    With a ``trial``, it depends only on the seed, the trial, the kind of reservoir, ``nodes`` and
    ``alpha``, whatever the data set or the task. So reservoirs that differ in another setting, such
    as the leak, share their weights, and a comparison between them shows that setting's effect.
    """
    if settings.trial is None:
        return np.random.default_rng(settings.random_state)
    parts = parts_of(settings)
    name = parts.kind or own_name(settings.reservoir)
    cell = int.from_bytes(f"{name} {parts.value('nodes')} {float(parts.value('alpha'))}".encode())
    return np.random.default_rng([settings.random_state, settings.trial, cell])


def draw_for_signals(
    settings: Settings, signals: Prepared, rng: np.random.Generator
) -> BaseReservoir:
    """Build the random reservoir that the settings select, to suit a classifier's training data."""
    parts = parts_of(settings)
    reservoir_class = parts.reservoir_class
    if issubclass(reservoir_class, PoolingReservoir):
        return reservoir_class.for_signals(parts.reservoir_settings(), signals, rng)
    return draw_reservoir(settings, signals.channels, rng)


def draw_reservoir(
    settings: Settings, channels: int, rng: np.random.Generator | None = None
) -> Reservoir:
    """Build the reservoir that the settings select, for inputs with ``channels`` channels.

    It must give a state at every time step. A kind that gives only one summary of a whole signal
    raises an ``InputError``. Without ``rng``, the settings' seed and trial decide the draw.
    """
    parts, given, rng = parts_of(settings), settings.reservoir, rng or generator(settings)
    reservoir_class = parts.reservoir_class
    if not issubclass(reservoir_class, Reservoir):
        raise InputError(
            f"The reservoir {parts.kind!r} gives one summary of a whole signal, and no state for "
            "each time step. Take another reservoir, such as 'esn'."
        )
    if parts.kind:
        reservoir = reservoir_class.from_settings(parts.reservoir_settings(), channels, rng)
    elif isinstance(given, Reservoir):
        reservoir = copy.deepcopy(given)  # so that later changes to it do not alter the model
    else:
        reservoir = construct_own(given, OwnSettings.picked_from(parts.values), channels, rng)
    if reservoir.channels != channels:
        raise InputError(
            f"{type(reservoir).__name__} has `channels` = {reservoir.channels}, but the prepared "
            f"signals have {channels} channels."
        )
    return reservoir
