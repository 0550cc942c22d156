import numpy as np
import pytest

from rescore import EchoStateNetwork
from rescore.sequences.ridge import LeastSquares

NODES = 260
INPUTS = np.random.default_rng(0).uniform(-1, 1, 1500)
TARGETS = np.column_stack([np.roll(INPUTS, 2) * INPUTS + 1000, INPUTS, np.ones(1500)])


@pytest.fixture(scope="module")
def states():
    options = {"radius": 0.5, "activation": "tanh", "bias": 0.3, "input_weights": "uniform"}
    return EchoStateNetwork.random(NODES, 0.1, leak=0.1, **options).run(INPUTS)[0] + 5


def pieces_of(states, length, passes=None):
    def pieces():
        if passes is not None:
            passes.append(1)
        for start in range(0, len(states), length):
            piece = states[start : start + length]
            yield piece, TARGETS[start : start + len(piece)]

    return pieces


def literal(states, penalty):
    """Solve the ridge regression as one tall least-squares problem."""
    means, levels = states.mean(axis=0), TARGETS.mean(axis=0)
    rows = np.vstack([states - means, np.sqrt(penalty) * np.eye(NODES)])
    slopes = np.linalg.lstsq(rows, np.vstack([TARGETS - levels, np.zeros((NODES, 3))]))[0]
    return np.vstack([levels - means @ slopes, slopes])


def assert_close(found, expected, tolerance):
    scale = np.maximum(np.abs(expected).max(axis=0), 1)
    np.testing.assert_allclose(found / scale, expected / scale, rtol=0, atol=tolerance)


@pytest.mark.parametrize("length", [20, 1024])
@pytest.mark.parametrize(
    "penalty, is_included, passes", [(1, True, 1), (1e-8, True, 2), (1e-14, False, 2)]
)
def test_any_penalty_gives_precise_weights_and_only_a_small_one_costs_more(
    states, length, penalty, is_included, passes
):
    made = []
    problem = LeastSquares.of(pieces_of(states, length, made), penalty)
    assert (problem.penalty == penalty, len(made)) == (is_included, passes)
    assert_close(
        problem.weights(np.array([penalty]))[0],
        literal(states, penalty),
        1e-6 if is_included else 1e-4,
    )


@pytest.mark.parametrize("announced", [0, 1e-4])
def test_steps_can_be_added_and_the_penalty_raised_later(states, announced):
    problem = LeastSquares.of(pieces_of(states[:1200], 500), announced)
    problem = problem.with_steps(states[1200:1201], TARGETS[1200:1201])
    problem = problem.joined(LeastSquares.empty(NODES, 3).with_steps(states[1201:], TARGETS[1201:]))
    for penalty in (1e-4, 1e-2):
        assert_close(problem.weights(np.array([penalty]))[0], literal(states, penalty), 1e-7)


@pytest.mark.parametrize("steps", [1, 2, 30])
def test_fewer_steps_than_nodes_give_the_ridge_solution(states, steps):
    few, targets = states[:steps], TARGETS[:steps]
    weights = LeastSquares.empty(NODES, 3).with_steps(few, targets).weights(np.array([1e-3]))[0]
    centred = few - few.mean(axis=0)
    duals = np.linalg.solve(centred @ centred.T + 1e-3 * np.eye(steps), targets - targets.mean(0))
    np.testing.assert_allclose(weights[1:], centred.T @ duals, atol=1e-8)
