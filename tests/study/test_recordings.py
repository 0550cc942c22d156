import numpy as np
import pytest

from rescore import InputError
from rescore.data.pool import Pool
from rescore.data.signals import Signals
from rescore.study.classification.recordings import (
    check_folded_lengths,
    check_has_nodes,
    check_same_signals,
)
from rescore.study.config.keys import Source

TRACES = Source(path="traces.csv", virtual_nodes=5, lead_in=3)


def pool(*lengths):
    return Pool(np.zeros((sum(lengths), 1)), np.array(lengths), np.arange(len(lengths)), [], None)


def test_traces_must_fold_into_as_many_steps_as_were_played():
    inputs = pool(9, 10, 12)
    for played in (inputs, pool(10, 10, 10)):
        check_folded_lengths(played, TRACES, inputs)
    with pytest.raises(InputError, match="Trace 1 has 103 samples, but 53 are expected"):
        check_folded_lengths(pool(20, 20, 20), TRACES, inputs)


def test_recordings_must_be_of_the_same_signals():
    one, other = (Pool.of(Signals(np.zeros((2, 4, 1)), np.array(list(x)))) for x in ("ab", "ba"))
    with pytest.raises(InputError, match=r"`lab.operating_points.high`.*in the same order"):
        check_same_signals(other, one, "lab.operating_points.high", "low")


def test_states_of_one_node_must_be_confirmed():
    check_has_nodes(pool(4, 4), Source(path="states.csv", channels=1), "datasets.lab")
    with pytest.raises(InputError, match=r"`datasets.lab`.*single node.*`channels: 1`"):
        check_has_nodes(pool(4, 4), Source(path="states.csv"), "datasets.lab")
