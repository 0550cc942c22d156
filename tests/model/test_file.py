import io
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from waves import waves

from rescore import InputError, ReservoirClassifier
from rescore.io import archive
from rescore.model.storage.envelope import load_tree, save_tree

STORED = Path(__file__).parents[1].joinpath("models")
RECIPES = {
    "signal": {},
    "image": {"image_shape": (6, 6)},
    "esn_ridge": {"readout": "ridge", "nodes": 4},
    "tdr_subspace": {"reservoir": "tdr", "nodes": 4, "rank": 2},
    "recorded": {"reservoir": "recorded", "rank": 2},
    "signal_subspace": {"reservoir": "bank", "readout": "subspace", "class_weight": "balanced"},
    "pooled": {"reservoir": "esn", "nodes": 4, "leak": 0.5, "features": "pooled", "omega_step": 2},
    "last": {"reservoir": "tdr", "mask": "mls", "features": "last", "bidirectional": True},
    "weighted": {"readout": "ridge", "time_weights": [1, 0.5] * 18, "class_weight": {"fast": 2}},
}


@pytest.fixture
def saved(tmp_path):
    ReservoirClassifier(**RECIPES["esn_ridge"]).fit(*waves()).save(tmp_path / "model")
    return tmp_path / "model"


@pytest.mark.slow
def test_every_recipe_predicts_identically_in_a_new_process(tmp_path):
    signals, labels = waves()
    np.save(tmp_path / "signals.npy", signals)
    models = {name: ReservoirClassifier(**r).fit(signals, labels) for name, r in RECIPES.items()}
    for name, model in models.items():
        model.save(tmp_path / name)
    program = """
import sys, numpy as np, rescore
for name in sys.argv[1:]:
    np.save(name, rescore.ReservoirClassifier.load(name).decision_function(np.load("signals.npy")))
"""
    subprocess.run([sys.executable, "-c", program, *RECIPES], cwd=tmp_path, check=True)
    for name, model in models.items():
        assert np.array_equal(np.load(tmp_path / f"{name}.npy"), model.decision_function(signals))
        assert ReservoirClassifier.load(tmp_path / name).get_params() == model.get_params()


@pytest.mark.parametrize("name", [path.stem for path in sorted(STORED.glob("*.model"))])
def test_a_file_of_a_released_format_scores_as_it_did(name):
    """Never write these files again: users hold their like. A new format adds files."""
    signals = np.sin(np.arange(1, 4)[:, None, None] * np.arange(72).reshape(36, 2) / 9)
    model = ReservoirClassifier.load(STORED / f"{name}.model")
    expected = json.loads((STORED / "scores.json").read_text())[name]
    np.testing.assert_allclose(
        model.decision_function(signals), expected, atol=1e-6 if "-1" in name else 1e-4
    )
    assert model.classes_.tolist() == ["Slow", "fast", "slow"]


@pytest.mark.parametrize("path", sorted(STORED.glob("*-1.model")), ids=lambda path: path.stem)
def test_a_migrated_model_is_saved_whole(path, saved):
    old, signals = ReservoirClassifier.load(path), waves(channels=2)[0]
    old.save(saved)
    new = ReservoirClassifier.load(saved)
    assert np.array_equal(new.decision_function(signals), old.decision_function(signals))
    assert new.get_params() == old.get_params() and archive.peek(saved, "format") == 4


def test_delays_that_would_take_a_kernel_out_of_its_arrays_are_refused(saved):
    stored = archive.load(STORED / "signal-1.model", None)
    stored["model"]["recipe"]["bank"]["delays"][:] = 0
    archive.save(saved, **stored)
    with pytest.raises(InputError, match="model is damaged"):
        ReservoirClassifier.load(saved)


def test_a_data_frame_keeps_its_columns_and_labels(tmp_path):
    signals, labels = waves()
    frame = pd.DataFrame(signals[:, :, 0]).add_prefix("t")
    ReservoirClassifier(readout="ridge").fit(frame, pd.Series(labels)).save(tmp_path / "model")
    model = ReservoirClassifier.load(tmp_path / "model")
    assert list(model.feature_names_in_) == list(frame) and model.score(frame, labels) == 1


def test_damage_anywhere_is_refused_or_harmless(saved):
    whole, signals = saved.read_bytes(), waves()[0]
    expected = ReservoirClassifier.load(saved).decision_function(signals)
    for place in np.random.default_rng(0).integers(len(whole), size=200):
        saved.write_bytes(whole[:place])
        with pytest.raises(InputError, match="model is damaged"):
            ReservoirClassifier.load(saved)
        saved.write_bytes(whole[:place] + bytes([whole[place] ^ 4]) + whole[place + 1 :])
        try:
            assert np.array_equal(
                ReservoirClassifier.load(saved).decision_function(signals), expected
            )
        except InputError as error:
            assert "model is damaged" in str(error)


def test_a_newer_format_is_refused(saved):
    archive.save(saved, format=5, model={"$type": "NotYetInvented"})
    with pytest.raises(InputError, match=r"newer release.*format 5"):
        ReservoirClassifier.load(saved)


def test_a_pickle_is_never_loaded(saved):
    np.save(pickled := io.BytesIO(), np.array([{}]), allow_pickle=True)
    with zipfile.ZipFile(saved, "w") as bundle:
        bundle.writestr("index.json", '{"format": 1, "model": {"$array": "0.npy"}}')
        bundle.writestr("0.npy", pickled.getvalue())
    with pytest.raises(InputError, match="allow_pickle"):
        ReservoirClassifier.load(saved)


def test_a_failed_write_keeps_the_old_file(saved, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    before = saved.read_bytes()
    monkeypatch.setattr("os.fsync", disk_full)
    with pytest.raises(OSError, match=f"No space left on device: '{saved}'"):
        ReservoirClassifier(readout="subspace").fit(*waves()).save(saved)
    assert saved.read_bytes() == before and list(saved.parent.iterdir()) == [saved]


def test_a_setting_from_a_later_release_asks_for_an_upgrade(saved):
    tree, _ = load_tree(saved)
    tree["settings"]["not_yet_invented"] = 1
    save_tree(saved, tree)
    with pytest.raises(InputError, match=r"`not_yet_invented`.*Upgrade rescore"):
        ReservoirClassifier.load(saved)
