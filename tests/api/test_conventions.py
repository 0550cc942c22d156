"""scikit-learn's own checks of an estimator, on every preset that can take their data.

The image recipe cannot. It needs signals of exactly height x width samples, while the checks make
up their own data, with anything from 1 to 10 samples in a signal. tests/api/test_classifier.py
covers it with images.
"""

import inspect

import pytest
from sklearn.utils.estimator_checks import parametrize_with_checks

from rescore import ReservoirClassifier, ReservoirTransformer
from rescore.model.parts import parts_of
from rescore.model.presets import IMAGE_RESERVOIR, PRESETS
from rescore.model.settings import Settings

CHECKED = [
    {},
    {"reservoir": "bank", "readout": "subspace"},
    {"readout": "subspace", "nodes": 12},
    {"readout": "ridge", "nodes": 12},
    {"reservoir": "tdr", "nodes": 12, "norm": "squared"},
    {"reservoir": "tdr", "nodes": 12, "readout": "ridge"},
    {"reservoir": "esn", "nodes": 12, "features": "pooled", "topology": "ring", "leak": 0.5},
    {"reservoir": "none"},
    {"reservoir": "recorded"},
]


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore::UserWarning")  # the checks' data is tiny, and has copies
@parametrize_with_checks([ReservoirClassifier(**settings) for settings in CHECKED])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


def test_every_preset_but_the_image_recipe_is_checked():
    kinds = {parts_of(Settings(**settings)).kind for settings in CHECKED}
    assert PRESETS.keys() - kinds == {IMAGE_RESERVOIR}


@pytest.mark.parametrize("estimator", [ReservoirClassifier, ReservoirTransformer])
def test_every_parameter_is_documented(estimator):
    documented = inspect.getdoc(estimator)
    assert [name for name in estimator().get_params() if f"\n{name} : " not in documented] == []
