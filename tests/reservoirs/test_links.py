import tracemalloc

import numpy as np
import pytest
from scipy import sparse

from rescore import EchoStateNetwork, InputError, ReservoirClassifier
from rescore.reservoirs import links

SIGNALS = np.random.default_rng(0).normal(size=(5, 70, 2))


def largest_eigenvalue(matrix):
    return np.abs(np.linalg.eigvals(links.as_dense(matrix))).max()


@pytest.mark.parametrize("form", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
@pytest.mark.parametrize("density", [0, 0.03, 0.3, 1])
def test_sparse_weights_give_the_states_of_dense_ones_to_the_last_bit(form, density):
    rng = np.random.default_rng(0)
    w_in, w_res = rng.normal(size=(37, 2)), rng.normal(size=(37, 37)) / 9
    w_res *= rng.random(w_res.shape) < density
    dense, held = (EchoStateNetwork(w_in, w, "tanh", 0.7, 0.1) for w in (w_res, form(w_res)))
    assert isinstance(held.w_res, sparse.csr_array)
    expected = dense.states(SIGNALS)
    assert np.array_equal(held.states(SIGNALS), expected)
    assert np.array_equal(held.run(SIGNALS[0])[0], expected[0])
    np.testing.assert_allclose(held.step(expected[:, 0], SIGNALS[:, 1]), expected[:, 1])


def test_sparse_weights_that_were_changed_in_place_are_used_by_the_next_run():
    esn = EchoStateNetwork(np.eye(2), sparse.eye_array(2, format="csr"))
    for name, value in [("data", 1), ("data", 0.5), ("indices", 1)]:
        getattr(esn.w_res, name)[0] = value
        assert np.array_equal(esn.run(SIGNALS[0])[0], esn.states(SIGNALS)[0])


def test_links_that_are_listed_twice_or_out_of_order_add_up():
    given = sparse.csr_array(([1, 2, 3, 4], [1, 0, 1, 0], [0, 3, 4]), shape=(2, 2))
    states = [EchoStateNetwork(np.eye(2), w).states(SIGNALS) for w in (given, [[2, 4], [4, 0]])]
    assert np.array_equal(*states) and given.indices.tolist() == [1, 0, 1, 0]


@pytest.mark.parametrize("name, value", [("indices", 99), ("indices", -1), ("data", np.nan)])
def test_a_damaged_sparse_matrix_reaches_no_kernel_unnoticed(name, value):
    esn = EchoStateNetwork(np.ones((3, 2)), sparse.eye_array(3))
    getattr(esn.w_res, name)[1] = value
    for call in (esn.states, lambda signals: esn.run(signals[0])):
        with pytest.raises(InputError):
            call(SIGNALS)
    with pytest.raises(InputError, match="w_res"):
        EchoStateNetwork(esn.w_in, esn.w_res)


def test_a_seed_gives_the_weights_that_it_always_gave():
    rng = np.random.default_rng(3)
    drawn = rng.standard_normal((100, 100)) * (rng.random((100, 100)) < 0.2)
    expected = drawn * (0.9 / largest_eigenvalue(drawn))
    assert np.array_equal(EchoStateNetwork.random(100, seed=3, radius=0.9).w_res, expected)


@pytest.mark.parametrize("distribution", ["normal", "uniform"])
@pytest.mark.parametrize("links_per_node", [0.5, 1.2, 2, 10, 60])
def test_a_large_draw_has_its_radius_and_density(links_per_node, distribution, monkeypatch):
    monkeypatch.setattr(links, "_SMALL", 30)
    for seed in range(3):
        options = {"density": links_per_node / 150, "distribution": distribution, "radius": 0.9}
        w_res = EchoStateNetwork.random(150, seed=seed, **options).w_res
        assert sparse.issparse(w_res) == (links_per_node < 15)
        assert largest_eigenvalue(w_res) == pytest.approx(0.9, rel=1e-9)
        assert (w_res != 0).sum() == pytest.approx(150 * links_per_node, rel=0.35)


def test_a_large_ring_is_sparse():
    w_res = EchoStateNetwork.random(600, topology="ring", radius=0.7).w_res
    assert np.array_equal(w_res @ np.arange(600), 0.7 * np.roll(np.arange(600), 1))
    assert w_res.nnz == 600


def test_a_long_cycle_on_which_the_iteration_fails_still_gets_its_radius(monkeypatch):
    monkeypatch.setattr(links, "_SMALL", 30)
    monkeypatch.setattr(links, "_MOST_RESTARTS", 2)
    weights = np.random.default_rng(0).uniform(0.5, 2, 101)
    cycle = sparse.csr_array(np.roll(np.diag(weights), 1, axis=0))
    assert links.spectral_radius(cycle) == pytest.approx(np.exp(np.log(weights).mean()))


class Halved(EchoStateNetwork):
    def step(self, state, inputs):
        return super().step(state, inputs) / 2


@pytest.mark.parametrize("kind", [EchoStateNetwork, Halved])
def test_a_model_file_holds_only_the_links(kind, tmp_path):
    esn, path = kind.random(1000, density=0.003, channels=2), tmp_path / "sparse.model"
    model = ReservoirClassifier(reservoir=esn, readout="subspace", rank=1)
    model.fit(np.vstack([SIGNALS, -SIGNALS / 2])[:, :9], np.arange(10) // 5).save(path)
    scores = ReservoirClassifier.load(path, reservoir=kind).decision_function(SIGNALS[:, :9])
    assert np.array_equal(scores, model.decision_function(SIGNALS[:, :9]))
    assert path.stat().st_size < 300_000  # A dense matrix would take 8,000,000 bytes.


def test_ten_thousand_nodes_take_memory_for_their_links_only():
    EchoStateNetwork.random(501, density=0.01, channels=2).run(SIGNALS[0])  # This imports SciPy.
    EchoStateNetwork.random(5, channels=2).norms(SIGNALS)
    tracemalloc.start()
    esn = EchoStateNetwork.random(10_000, density=3e-4, channels=2)
    norms = np.linalg.norm(esn.run(SIGNALS[0])[0], axis=1)
    np.testing.assert_allclose(esn.norms(SIGNALS)[0], norms)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 30e6  # A dense matrix would take 800e6 bytes.
