import numpy as np
import pytest

from rescore.analysis.separation import norm_separation_ratio, separation_ratio


def equation_6(points, classes):
    centres = [points[classes == k].mean(axis=0) for k in range(3)]
    d = sum(np.linalg.norm(a - b) for a in centres for b in centres) / 3**2
    v = sum(
        np.mean([np.linalg.norm(centres[k] - x) for x in points[classes == k]]) for k in range(3)
    )
    return d / (1 + v / 3)


def test_both_forms_follow_equation_6():
    classes = np.repeat([0, 1, 2], [7, 1, 4])
    states = np.random.default_rng(0).normal(size=(12, 5, 4))
    norms = np.linalg.norm(states, axis=2)
    of_states = separation_ratio([states[classes == k].transpose(1, 2, 0) for k in range(3)])
    assert of_states == pytest.approx([equation_6(states[:, t], classes) for t in range(5)])
    of_norms = norm_separation_ratio(norms, classes)
    assert of_norms == pytest.approx([equation_6(norms[:, t], classes) for t in range(5)])
