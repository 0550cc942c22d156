import literal
import numpy as np
import pytest

from rescore import EchoStateNetwork, TimeDelayReservoir
from rescore.paper.bounds import esn_bounds, tdr_bounds
from rescore.paper.verification import counterexample, require_valid, same_class_pairs, verify
from rescore.reservoirs.compiled import LIPSCHITZ


def one_pair(runs):
    runs = list(runs)
    bounds = {name: np.concatenate([b[name].ravel() for _, b in runs]) for name in runs[0][1]}
    return np.concatenate([distances.ravel() for distances, _ in runs]), bounds


def test_esn_bounds_are_theorem_1():
    esn = EchoStateNetwork.random(6, 0.4, 0, activation="logistic")
    a, b = np.random.default_rng(0).random((2, 12, 1))
    distances, bounds = one_pair(esn_bounds(esn, a[None], b[None]))
    expected = np.linalg.norm(literal.esn_states(esn, a) - literal.esn_states(esn, b), axis=1)
    assert distances == pytest.approx(expected)
    for name, gain in [("paper", 0.9999 * 0.6), ("corrected", np.linalg.norm(esn.w_res, 2))]:
        series = (1 - (gain / 4) ** (np.arange(12) + 1)) / (1 - gain / 4)
        assert bounds[name] == pytest.approx(np.abs(a - b).max() * 0.4 * np.sqrt(6) * series / 4)


@pytest.mark.parametrize("nodes, channels", [(1, 1), (2, 1), (5, 1), (4, 2)])
def test_tdr_bounds_are_theorem_2_and_the_recursion_at_every_masked_step(nodes, channels):
    tdr = TimeDelayReservoir.random(nodes, 0.4, 0, channels=channels)
    a, b = np.random.default_rng(0).random((2, 9, channels))
    distances, bounds = one_pair(tdr_bounds(tdr, a[None], b[None]))
    expected = np.linalg.norm(literal.tdr_states(tdr, a) - literal.tdr_states(tdr, b), axis=1)
    assert distances == pytest.approx(expected)

    deltas = np.abs(literal.multiplexed(tdr, a - b))
    series = (1 - tdr.beta ** (np.arange(len(deltas)) // nodes + 1)) / (1 - tdr.beta)
    assert bounds["paper"] == pytest.approx(0.4 * deltas.max() * np.sqrt(nodes) * series)
    per_node = [0.0] * nodes
    for delta, tight in zip(deltas, bounds["tight"], strict=True):
        per_node = [min(2, 0.4 * delta + tdr.beta * per_node[-1]), *per_node[:-1]]
        assert tight == pytest.approx(np.linalg.norm(per_node))


@pytest.mark.parametrize("kind", [EchoStateNetwork, TimeDelayReservoir])
@pytest.mark.parametrize("activation", LIPSCHITZ)
def test_valid_bounds_hold_on_random_reservoirs(kind, activation):
    rng = np.random.default_rng(0)
    for _ in range(12):
        nodes, channels = rng.integers(1, 20), rng.integers(1, 3)
        reservoir = kind.random(
            nodes, rng.uniform(0.01, 1), rng, activation=activation, channels=channels
        )
        pairs = 10.0 ** rng.integers(-3, 2) * rng.normal(size=(2, 20, 60, channels))
        pairs[:, :, 10:50] = 0  # a long agreement, over which a bound decays to rounding
        found = verify(reservoir, *pairs)
        assert found["corrected"].violations == found["tight"].violations == 0
        assert found["corrected"].max_ratio - 1e-9 <= found["tight"].max_ratio <= 1 + 1e-6


def test_theorem_1_as_printed_is_false():
    assert counterexample() == pytest.approx((0.222, 0.141), abs=5e-4)
    esn = EchoStateNetwork([0.1, 0.1], [[0, 1], [0, 0]])
    found = verify(esn, np.ones((3, 5, 1)), np.zeros((3, 5, 1)))
    assert found["paper"].violations == 3
    require_valid(found)


def test_a_broken_valid_bound_is_an_error(monkeypatch):
    monkeypatch.setitem(LIPSCHITZ, "sin", 0.5)
    found = verify(EchoStateNetwork.random(5), np.ones((2, 5, 1)), np.zeros((2, 5, 1)))
    with pytest.raises(AssertionError, match="2 pairs break the corrected bound"):
        require_valid(found)


@pytest.mark.parametrize("gain", [1.0, 1e3])
def test_bounds_are_never_nan(gain):
    first = np.stack([np.ones((400, 1)), np.zeros((400, 1))])
    esn = EchoStateNetwork([1.0], [[gain]])
    for _, bounds in esn_bounds(esn, first, np.zeros_like(first)):
        assert not np.isnan(list(bounds.values())).any()
    assert bounds["paper"].tolist() == [400 if gain == 1 else np.inf, 0]
    assert bounds["tight"].tolist() == [2, 0]


def test_pairs_are_distinct_and_of_one_class():
    classes, rng = np.array([2, 0, 1, 0, 2, 0]), np.random.default_rng(0)
    pairs = same_class_pairs(classes, 200, rng).T.tolist()
    assert sorted(map(sorted, pairs)) == [[0, 4], [1, 3], [1, 5], [3, 5]]
    assert same_class_pairs(classes, 3, rng).shape == (2, 3)
