"""Follow docs/contributing.md in a copy of the package, and use what it adds."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from checkout import NEW_READOUT, NEW_RESERVOIR, NEW_SETTING

pytestmark = pytest.mark.slow
ROOT = Path(__file__).parents[1]
# A setting that is also a stored field, and so is missing twice from an older file.
STORED_SETTING = 'stride: int = setting(1, whole_number(), "A setting for this test.")\n'

PROGRAM = """
import json, sys
from pathlib import Path

import numpy as np
import yaml
from waves import waves

import rescore
from rescore import ReservoirClassifier
from rescore.cli import main
from rescore.model.config import validated
from rescore.study.config.keys import Config
from rescore.study.plan.datasets import plans_of

root = Path(sys.argv[1])
assert Path(rescore.__file__).parents[1] == Path.cwd()

probe = np.sin(np.arange(1, 4)[:, None, None] * np.arange(72).reshape(36, 2) / 9)
for name, expected in json.loads((root / "tests/models/scores.json").read_text()).items():
    old = ReservoirClassifier.load(root / f"tests/models/{name}.model")
    np.testing.assert_allclose(old.decision_function(probe), expected, atol=1e-4)
    print("loaded", name, old.fewest_signals, old.stride)

signals, labels = waves()
np.savez("waves.npz", X=signals, y=labels)
new_parts = "--reservoir leaky --leak 3 --readout centroid"
for flags in (new_parts, "--readout subspace --fewest-signals 3"):
    main(f"fit waves.npz -o new.model {flags}".split(), standalone_mode=False)
    new = ReservoirClassifier.load("new.model")
    has_learnt = new.score(signals, labels) > 0.6
    print("fitted", new.reservoir, new.readout, new.fewest_signals, has_learnt)

config = yaml.safe_load((root / "config.yaml").read_text()) | {"esn": None, "tdr": None}
config["reservoirs"] = {
    "new": {"kind": "leaky", "nodes": [5, 9], "readout": "centroid"},
    "old": {"kind": "esn", "readout": "subspace", "fewest_signals": [2, 3]},
}
cells = plans_of(validated(Config, config))["usps"].cells.values()
print("planned", *(cell.columns["reservoir"] for cell in cells))
"""


def add_field(path, before, field):
    text = path.read_text("utf-8")
    assert text.count(before) == 1
    path.write_text(text.replace(before, f"    {field}{before}"), "utf-8")


@pytest.fixture(scope="module")
def printed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("contributor")
    package = shutil.copytree(ROOT / "rescore", folder / "rescore")
    add_field(package / "readouts/subspace.py", "    rank: int = setting(", NEW_SETTING)
    add_field(package / "features/base.py", "    omega_step: int = setting(", STORED_SETTING)
    (package / "readouts/centroid.py").write_text(NEW_READOUT, "utf-8")
    (package / "reservoirs/leaky.py").write_text(NEW_RESERVOIR, "utf-8")
    path = os.pathsep.join([str(folder), str(ROOT / "tests/helpers")])
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, ROOT],
        cwd=folder,
        env=os.environ | {"PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_released_models_get_the_defaults_of_new_settings(printed):
    assert "loaded tdr_subspace-1 1 1\n" in printed
    assert "loaded signal_subspace-2 1 1\n" in printed


def test_new_parts_and_settings_reach_the_command_line_and_the_model_file(printed):
    assert "fitted leaky centroid 1 True\n" in printed
    assert "fitted auto subspace 3 True\n" in printed


def test_new_parts_and_settings_reach_a_study(printed):
    assert "planned new new old old" in printed
