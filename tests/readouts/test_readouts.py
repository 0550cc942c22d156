import numpy as np
import pytest

from rescore.readouts.base import decide
from rescore.readouts.ridge import output_weights
from rescore.readouts.subspace import SubspaceReadout, SubspaceSettings, principal_components
from rescore.readouts.weighting import largest_rank
from rescore.readouts.whitened_subspace import WhitenedSubspaceReadout, WhitenedSubspaceSettings
from rescore.reservoirs.identity import Identity


def equation_3(state, classes, ridge_lambda):
    """The minimiser, as a least-squares problem with the penalty as extra rows."""
    design = np.vstack([state.T, np.sqrt(ridge_lambda) * np.eye(len(state))])
    targets = np.vstack([np.eye(3)[classes], np.zeros((len(state), 3))])
    return np.linalg.lstsq(design, targets)[0].T


@pytest.mark.parametrize("nodes", [5, 40], ids=["more signals", "more nodes"])
def test_ridge_follows_equations_3_and_4(nodes):
    rng = np.random.default_rng(0)
    train, test = rng.normal(size=(2, 4, nodes, 21))
    classes, lambdas, omegas = np.arange(21) % 3, [0, 1e-10, 1e-4, 2], [1, 0, 0.5, 2]
    each = output_weights(train, classes, lambdas, omegas)
    for ridge_lambda, weights in zip(lambdas, each, strict=True):
        terms = [
            omegas[t] * equation_3(train[t], classes, ridge_lambda) @ test[t] for t in range(4)
        ]
        scores = Identity(nodes).weighted_sum(weights, test.transpose(2, 0, 1))
        np.testing.assert_allclose(scores, sum(terms).T, atol=1e-9)


@pytest.mark.parametrize("size", [0, 1, 1e4])
def test_ridge_copes_with_a_singular_gram_matrix(size):
    state, classes = size * np.tile(np.linspace(1, 2, 600), (30, 1)), np.arange(600) % 3
    [[weights]] = output_weights([state], classes, [1e-10])
    expected = equation_3(state[:1], classes, 1e-10 / 30) @ state[:1]
    np.testing.assert_allclose(weights @ state, expected, atol=1e-8)


@pytest.mark.parametrize("features", [8, 50], ids=["more signals", "more times"])
def test_subspace_follows_algorithm_2(features):
    rng = np.random.default_rng(0)
    train, test, classes = rng.random((60, features)), rng.random((9, features)), np.arange(60) % 3
    readout = SubspaceReadout.fit(train, classes, SubspaceSettings(rank=6), None)
    for rank, scores in zip([1, 4, 6], readout.scores_by_rank(test, [1, 4, 6]), strict=True):
        for k in range(3):
            u = np.linalg.svd(train[classes == k].T)[0][:, :rank]
            d = [np.sum(((np.eye(features) - u @ u.T) @ b) ** 2) for b in test]
            np.testing.assert_allclose((1 - scores[:, k]) * np.sum(test**2, axis=1), d, atol=1e-10)
        np.testing.assert_allclose(SubspaceReadout(readout.bases[:, :rank]).scores(test), scores)


@pytest.mark.parametrize("width", [8, 50], ids=["more signals", "more features"])
def test_the_whitened_subspace_follows_its_equation(width):
    rng, classes = np.random.default_rng(0), np.arange(30) % 4 % 3
    train, test = rng.random((30, width)), rng.random((5, width))
    x, new = ((v - train.mean(axis=0)) / (train.std(axis=0) + 0.01) for v in (train, test))
    x, new = (v / np.sqrt(np.square(x).sum(axis=1).mean()) for v in (x, new))
    _, values, axes = np.linalg.svd(x, full_matrices=False)
    whitening = (axes.T / np.sqrt(values**2 + 0.1))[:, values > 1e-9]
    z, new = (v @ whitening / np.linalg.norm(v @ whitening, axis=1)[:, None] for v in (x, new))
    scores = WhitenedSubspaceReadout.fit(
        train, classes, WhitenedSubspaceSettings(spread_floor=0.01), rng
    ).scores(test)
    for k in range(3):
        members, offsets = (v - z[classes == k].mean(axis=0) for v in (z[classes == k], new))
        w = np.linalg.solve(members @ members.T + 10 * np.eye(len(members)), members @ offsets.T).T
        d = np.square(offsets - w @ members).sum(axis=1) + 10 * np.square(w).sum(axis=1)
        np.testing.assert_allclose(scores[:, k], -d, atol=1e-9)


@pytest.mark.parametrize(
    "sizes, rank", [([9, 12], 9), ([1, 30, 40], 30), ([2, 30, 40], 30), ([1, 1], 1), ([99, 99], 49)]
)
def test_only_a_class_that_is_not_rare_limits_the_rank(sizes, rank):
    assert largest_rank(sizes, 50) == rank


def test_a_class_gets_no_component_that_it_does_not_span():
    assert len(principal_components(np.outer([1.0, 2, 3, 4], [1, 2, 3]), 3)) == 1
    assert len(principal_components(np.zeros((4, 3)), 2)) == 0


def test_long_signals_need_no_square_matrix():
    vectors = np.random.default_rng(0).random((6, 400_000))  # its square would take 1.3 TB
    classes = np.arange(6) % 2
    assert (
        decide(
            SubspaceReadout.fit(vectors, classes, SubspaceSettings(rank=3), None).scores(vectors)
        ).tolist()
        == [0, 1] * 3
    )


def test_rounding_does_not_break_a_tie():
    assert decide(np.array([[0.3, 0.1 + 0.2], [0.3, 0.3 + 1e-9]])).tolist() == [0, 1]


@pytest.mark.parametrize("nodes, signals", [(1, 3), (33, 257), (150, 600)])
def test_ridge_follows_equation_3_at_any_size(nodes, signals):
    state, classes = np.random.default_rng(0).normal(size=(nodes, signals)), np.arange(signals) % 3
    [[weights]] = output_weights([state], classes, [0.1])
    np.testing.assert_allclose(weights, equation_3(state, classes, 0.1), atol=1e-12)


@pytest.mark.parametrize("size", [1e-100, 1, 1e100])
def test_a_few_components_of_many_are_those_of_the_svd(size):
    vectors = size * np.random.default_rng(0).random((90, 70)) * (np.arange(70) % 9 > 0)
    overlaps = principal_components(vectors, 8) @ np.linalg.svd(vectors)[2][:8].T
    np.testing.assert_allclose(np.abs(overlaps), np.eye(8), atol=1e-9)
