"""Check that a device's recorded states fit the other signals of their data set."""

from dataclasses import fields

import numpy as np

from rescore.data.pool import Pool
from rescore.data.preparation import median_length
from rescore.data.traces import Multiplexing
from rescore.model.config import bad_key
from rescore.study.config.keys import Source
from rescore.support.errors import InputError


def check_has_nodes(states: Pool, source: Source, key: str) -> None:
    """Refuse states of a single node, which were most likely misread, unless the config says so."""
    if states.samples.shape[1] == 1 and not (source.channels or source.virtual_nodes):
        problem = (
            "the recorded states were read as those of a single node. Say how many nodes a signal "
            "holds with `channels`, and their order with `axes`; `channels: 1` confirms one node"
        )
        raise bad_key(key, problem)


def check_same_signals(states: Pool, first: Pool, key: str, first_name: str) -> None:
    """Raise an error unless the states answer, one for one, to the data set's first source."""
    if _labels(states) != _labels(first) or states.given != first.given:
        problem = (
            f"its {len(states.classes)} signals must be the {len(first.classes)} of "
            f"`{first_name}`, with the same labels, in the same order and in the same training and "
            "test parts"
        )
        raise bad_key(key, problem)


def check_folded_lengths(states: Pool, source: Source, inputs: Pool) -> None:
    """Raise an error unless folded traces have one time step for each input sample.

    A wrong ``samples_per_node`` could otherwise cut a trace into twice the time steps. Inputs of
    unequal lengths may have been played as they are, or resampled to their median length.
    """
    if not source.virtual_nodes:
        return
    timing = source.model_dump(include={x.name for x in fields(Multiplexing)}, exclude_none=True)
    multiplexing, steps = Multiplexing(**timing), median_length(inputs.lengths)
    wrong = np.flatnonzero((states.lengths != steps) & (states.lengths != inputs.lengths))
    if len(wrong):
        length = multiplexing.length(int(states.lengths[wrong[0]]))
        raise InputError(multiplexing.wrong_length(str(wrong[0] + 1), length, steps))


def _labels(pool: Pool) -> list[str]:
    return [pool.names[number] for number in pool.classes]
