import numpy as np
import pytest

from rescore import EchoStateNetwork
from rescore.paper import separation


def equation_6(points, classes):
    centres = [points[classes == k].mean(axis=0) for k in range(3)]
    d = sum(np.linalg.norm(a - b) for a in centres for b in centres) / 3**2
    v = sum(
        np.mean([np.linalg.norm(centres[k] - x) for x in points[classes == k]]) for k in range(3)
    )
    return d / (1 + v / 3)


@pytest.mark.parametrize("cached", [1, 60, 1000])
def test_both_forms_follow_equation_6(cached, monkeypatch):
    monkeypatch.setattr(separation, "_CACHED_VALUES", cached)
    rng, esn = np.random.default_rng(0), EchoStateNetwork.random(4, density=1)
    classes, signals = rng.permutation(np.repeat([0, 1, 2], [7, 1, 4])), rng.normal(size=(12, 5, 1))
    states, norms = esn.states(signals), esn.norms(signals)
    of_states = separation.state_separation_ratio(esn, signals, np.arange(5), classes)
    assert of_states == pytest.approx([equation_6(states[:, t], classes) for t in range(5)])
    assert separation.separation_ratio(states, classes) == pytest.approx(of_states)
    of_norms = separation.separation_ratio(norms[:, :, None], classes)
    assert of_norms == pytest.approx([equation_6(norms[:, t], classes) for t in range(5)])
