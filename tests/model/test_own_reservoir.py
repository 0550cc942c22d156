import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from own import Ring
from sklearn.model_selection import cross_val_score
from waves import waves

from rescore import EchoStateNetwork, InputError, Reservoir, ReservoirClassifier

pytestmark = pytest.mark.filterwarnings("error")
ROOT = Path(__file__).parents[2]


class NumpyEsn(Reservoir):
    def __init__(self, esn):
        self.nodes, self.w_in, self.w_res = esn.nodes, esn.w_in, esn.w_res

    def step(self, state, inputs):
        return np.sin(inputs * self.w_in + state @ self.w_res.T)


def stepping(step):
    return type("Mine", (Reservoir,), {"nodes": 3, "step": lambda _, x, u: step(x, u)})()


@pytest.mark.parametrize("features", ["norms", "states", "pooled", "last"])
@pytest.mark.parametrize("readout", ["ridge", "subspace"])
def test_a_step_in_numpy_scores_as_the_kernel_does(features, readout):
    esn, (signals, labels) = EchoStateNetwork.random(6, 0.5, 1), waves()
    ours, theirs = (
        ReservoirClassifier(reservoir=r, features=features, readout=readout, bidirectional=True)
        .fit(signals, labels)
        .decision_function(signals)
        for r in (NumpyEsn(esn), esn)
    )
    np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("reservoir", [Ring(), Ring, "own:Ring"], ids=["object", "class", "name"])
def test_it_is_cross_validated(reservoir):
    model = ReservoirClassifier(reservoir=reservoir, features="pooled")
    assert cross_val_score(model, *waves(), cv=3).mean() > 0.9


@pytest.mark.parametrize(
    "step, message",
    [
        (lambda x, u: x.T, r"Mine.step returned float64 of shape \(3, 2\) at step 0"),
        (lambda x, u: None, "returned None at step 0"),
        (lambda x, u: x + 1j, "complex128"),
        (lambda x, u: 1e20 * x + u, "diverges at step 3"),
        (lambda x, u: np.sqrt(2 - x - 1.5 * u) + 1, "diverges at step 1: it holds nan"),
    ],
)
def test_a_bad_step_is_named(step, message):
    with pytest.raises(InputError, match=message):
        stepping(step).norms(np.full((2, 9), 1.2))


def test_a_step_may_work_in_place():
    def step(state, inputs):
        state += inputs
        inputs *= 0
        return state

    signals = np.ones((1, 3))
    assert stepping(step).states(signals)[0, :, 0].tolist() == [1, 2, 3] and signals.all()


@pytest.mark.parametrize(
    "settings, message",
    [
        ({"reservoir": Ring(channels=2)}, "`channels` = 2, but the prepared signals have 1"),
        ({"reservoir": Ring, "options": {"gain": 1}}, "Ring cannot be called with .*gain"),
        ({"reservoir": "own:Disc"}, "no class Disc"),
        ({"reservoir": "nowhere:Ring"}, "No module named 'nowhere'"),
        ({"reservoir": Reservoir()}, "nodes"),
        ({"reservoir": lambda **_: 3}, "must subclass"),
    ],
)
def test_mistakes_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        ReservoirClassifier(**settings).fit(*waves())


def test_a_fitted_model_keeps_its_own_copy():
    ring, (signals, labels) = Ring(), waves()
    model = ReservoirClassifier(reservoir=ring).fit(signals, labels)
    before = model.decision_function(signals)
    ring.w_in *= 2
    assert np.array_equal(model.decision_function(signals), before)


@pytest.mark.parametrize(
    "settings", [{"reservoir": Ring(phase=1)}, {"reservoir": "own:Ring", "options": {"phase": 1}}]
)
def test_its_model_loads_only_with_the_class(settings, tmp_path):
    (signals, labels), path = waves(), tmp_path / "model"
    model = ReservoirClassifier(**settings).fit(signals, labels)
    model.save(path)
    assert b"own:" not in path.read_bytes()
    for wrong in (None, NumpyEsn):
        with pytest.raises(InputError, match="class Ring, whose code is not in the file"):
            ReservoirClassifier.load(path, wrong)
    with pytest.raises(InputError, match="other states"):
        ReservoirClassifier.load(path, type("Ring", (Ring,), {"step": lambda _, x, u: x + u}))
    loaded, scores = ReservoirClassifier.load(path, Ring), model.decision_function(signals)
    assert np.array_equal(loaded.decision_function(signals), scores)
    assert np.array_equal(loaded.fit(signals, labels).decision_function(signals), scores)


def test_what_no_file_can_hold_is_refused_on_saving(tmp_path):
    class Custom(Reservoir):
        def __init__(self, function):
            self.nodes, self.function = 1, function

        def step(self, state, inputs):
            return self.function(state + inputs)

    model = ReservoirClassifier(reservoir=Custom(np.tanh)).fit(*waves())
    with pytest.raises(InputError, match="cannot hold function of Custom"):
        model.save(tmp_path / "model")
    assert not list(tmp_path.iterdir())


@pytest.mark.slow
def test_the_manual_goes_from_an_equation_to_a_score(tmp_path):
    page = (ROOT / "docs" / "own-reservoir.md").read_text()
    program = re.findall(r"```python\n(.*?)```", page, re.DOTALL)[0]
    assert len(program.splitlines()) < 25
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    printed = subprocess.check_output(
        [sys.executable, "-c", program], cwd=tmp_path, env=environment
    )
    assert float(printed) > 0.8
