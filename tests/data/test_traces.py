import numpy as np
import pytest

from rescore.data.traces import Multiplexing
from rescore.support.errors import InputError

TIMING = Multiplexing(virtual_nodes=5, samples_per_node=4, lead_in=7)


def traces(*lengths):
    return [np.zeros((length, 1)) for length in lengths]


@pytest.mark.parametrize("seed", range(5))
def test_a_state_is_the_mean_of_its_slot(seed):
    rng = np.random.default_rng(seed)
    steps, nodes, held, lead_in = rng.integers(1, 6, size=4) - [0, 0, 0, 1]
    trace = rng.normal(size=(lead_in + steps * nodes * held, 1))
    [states] = Multiplexing(nodes, held, lead_in).fold([trace])
    assert states.shape == (steps, nodes)
    for time, node in np.ndindex(steps, nodes):
        start = lead_in + (time * nodes + node) * held
        assert states[time, node] == pytest.approx(trace[start : start + held].mean())


def test_gaps_are_left_out_of_a_slot_and_an_empty_slot_is_a_gap():
    trace = np.array([[1], [np.nan], [np.nan], [np.nan], [2], [4]])
    np.testing.assert_array_equal(Multiplexing(3, 2).fold([trace]), [[[1, np.nan, 3]]])


@pytest.mark.parametrize(
    "lengths, message",
    [
        ((207, 206, 207), "Trace 2 has 206 samples, but 207 are expected for 10 time steps"),
        ((200, 200), "Trace 1 has 200 samples, but 207 are expected for 10 time steps"),
        ((7,), "Trace 1 has 7 samples, but 27 are expected"),
    ],
)
def test_a_wrong_length_is_refused_with_the_expected_and_the_actual_one(lengths, message):
    with pytest.raises(InputError, match=message):
        TIMING.fold(traces(*lengths))


def test_one_trace_of_many_that_lacks_a_whole_time_step_is_refused():
    with pytest.raises(InputError, match="Trace j has 187 samples, but 207 are expected"):
        TIMING.fold(traces(*[207] * 9, 187), list("abcdefghij"))


@pytest.mark.parametrize("length", [57, 58])
def test_a_node_may_take_a_fraction_of_a_sample(length):
    trace = np.floor((np.arange(length) - 1.5) / 3.7)[:, None]
    states = Multiplexing(5, 3.7, lead_in=2).fold([trace])
    np.testing.assert_allclose(states, np.arange(15).reshape(1, 3, 5), atol=1e-6)


@pytest.mark.filterwarnings("error")
def test_signals_of_unequal_lengths_keep_them():
    assert [len(states) for states in TIMING.fold(traces(27, 47, 67))] == [1, 2, 3]


def test_a_second_channel_is_refused():
    with pytest.raises(InputError, match="ignore_columns"):
        TIMING.fold([np.zeros((27, 2))])
