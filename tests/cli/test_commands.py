import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import rescore, succeeding, table, write
from waves import waves

from rescore import ReservoirClassifier
from rescore.cli import main
from rescore.model.settings import Settings
from rescore.reading.layout import Layout

OWN = """
import numpy as np, rescore

class Echo(rescore.Reservoir):
    def __init__(self, nodes, alpha, seed, channels, keep, kind, flip):
        assert (keep, kind, flip) == (0.5, "a=b", True)
        self.nodes, self.keep = nodes, keep
        self.w_in = alpha * np.random.default_rng(seed).normal(size=(channels, nodes))

    def step(self, state, inputs):
        return np.tanh(inputs @ self.w_in + self.keep * np.roll(state, 1, axis=1))
"""


@pytest.mark.parametrize("options", ["", "--readout ridge --nodes 9", "--image-shape 6 6 --seed 3"])
def test_fit_predict_and_score(options):
    fitted = rescore(f"fit train.csv -o model {options}")
    assert fitted.stdout == "" and "36 signals, 1 channel, length 36, 3 classes" in fitted.stderr
    predicted = table(rescore("predict model new.csv"))
    assert list(predicted.label) == list(waves(per_class=2)[1]) and (predicted.margin > 0).all()
    lines = rescore("score model test.csv").stdout.splitlines()
    assert lines[0] == "class Slow: 1.0000 (2 of 2)" and lines[-1] == "accuracy 1.0000"
    assert sum(line.startswith(("class", "accuracy")) for line in lines) == 4


def test_labels_match_across_spellings_and_an_unknown_one_is_an_error():
    signals, _ = waves()
    write("train.csv", signals, np.repeat([1.0, 2.0, 3.0], 12))
    write("test.csv", signals, np.repeat([1, 2, 4], 12))
    rescore("fit train.csv -o model --readout subspace")
    scored = rescore("score model test.csv")
    assert scored.stdout.endswith("accuracy 0.6667\n") and "no class 4" in scored.stderr


def test_a_file_with_both_parts_trains_on_one_and_scores_on_the_other():
    (x, y), (x_test, y_test) = waves(), waves(per_class=2, seed=1)
    np.savez("both.npz", X_train=x, y_train=y, X_test=x_test, y_test=y_test)
    assert "36 signals" in rescore("fit both.npz -o model --readout ridge").stderr
    assert "6 signals" in rescore("score model both.npz").stderr.split(": ")[1][:9]
    assert "(12 of 12)" in rescore("score model both.npz --part train").stdout


@pytest.mark.parametrize(
    "command, message",
    [
        ("fit absent.csv -o other", "does not exist"),
        ("fit train.csv -o train.csv", "would overwrite"),
        ("fit train.csv -o absent/model", "no folder absent"),
        ("fit new.csv -o other --label none", "has no labels"),
        ("fit train.csv -o other --readout ridge --nodes 0", "'nodes'"),
        ("fit train.csv -o other --image-shape 5 5", "36"),
        ("fit train.csv -o other --reservoir ens", "'module:Class'"),
        ("fit train.csv -o other --reservoir absent:Ring", "Cannot load the reservoir"),
        ("fit train.csv -o other --option phase", "write name=value"),
        ("fit train.csv -o other --window 0", "--window: Input should be greater than 0"),
        ("evaluate train.csv --folds 1", "--folds"),
        ("evaluate train.csv --figure train.csv", "must end in one of .png"),
        ("evaluate train.csv --figure absent/a.png", "no folder absent"),
        ("predict model new.csv --reject 5", "--reject"),
        ("predict train.csv test.csv", "train.csv is damaged, or was not written by rescore"),
        ("score model new.csv", "has no labels"),
    ],
)
def test_a_mistake_gets_a_message(command, message):
    rescore("fit train.csv -o model --readout ridge")
    result = rescore(command)
    assert result.exit_code and message in result.stderr and result.stdout == ""


def test_init_overwrites_nothing(tmp_path):
    assert rescore("init study").exit_code == 0
    (tmp_path / "study/config.yaml").write_text("mine")
    assert "already has" in rescore("init study").stderr
    assert (tmp_path / "study/config.yaml").read_text() == "mine"
    assert (tmp_path / "study/workflow/rules/cells.smk").exists()


def test_every_setting_and_layout_option_is_a_flag_and_in_the_manual():
    names = {field.name for field in fields(Settings)} | set(Layout.model_fields)
    for command in ("fit", "evaluate"):
        assert names <= {flag.name for flag in main.commands[command].params}
    manual = (Path(__file__).parents[2] / "docs/command-line.md").read_text()
    flags = [flag for command in main.commands.values() for flag in command.params]
    own = [flag.opts[-1] for flag in flags if flag.name not in names and flag.opts[0][0] == "-"]
    assert [flag for flag in own if flag not in manual] == []


@pytest.mark.parametrize(
    "flags, settings",
    [
        ("--reservoir tdr --mask mls --beta 0.3", {"reservoir": "tdr", "mask": "mls", "beta": 0.3}),
        (
            "--features last --leak 0.5 --bidirectional --class-weight balanced --seed 2",
            {
                "features": "last",
                "leak": 0.5,
                "bidirectional": True,
                "class_weight": "balanced",
                "random_state": 2,
            },
        ),
        (
            "--readout ridge --omega-step 12 --time-weights 1,0,2.5",
            {"readout": "ridge", "omega_step": 12, "time_weights": [1, 0, 2.5]},
        ),
    ],
)
def test_flags_give_the_estimator_s_model(flags, settings):
    assert "Warning" not in succeeding(f"fit train.csv -o model --nodes 7 {flags}").stderr
    expected, new = ReservoirClassifier(nodes=7, **settings).fit(*waves()), waves(2, seed=1)[0]
    predicted = table(succeeding("predict model new.csv"))
    assert list(predicted) == ["signal", "label", "margin", "probability", "typicality"]
    ranked = np.sort(expected.decision_function(new), axis=1)
    assert np.allclose(predicted.margin, ranked[:, -1] - ranked[:, -2], rtol=1e-4)
    assert np.allclose(predicted.probability, expected.predict_proba(new).max(axis=1), rtol=1e-4)
    assert np.allclose(predicted.typicality, expected.score_samples(new), rtol=1e-4)


def test_a_reservoir_of_one_s_own_is_imported_only_when_named(monkeypatch):
    Path("my_echo.py").write_text(OWN)
    own, options = (
        "--reservoir my_echo:Echo",
        "--option keep=.5 --option kind=a=b --option flip=true",
    )
    succeeding(f"fit train.csv -o model --nodes 5 {own} {options}")
    monkeypatch.delitem(sys.modules, "my_echo")
    assert "--reservoir module:Echo" in rescore("predict model new.csv").stderr
    assert "my_echo" not in sys.modules
    assert succeeding(f"score model test.csv {own}").stdout.endswith("accuracy 1.0000\n")


def test_a_model_remembers_how_its_file_was_read():
    for name, (signals, labels) in {"train": waves(), "test": waves(2, seed=1)}.items():
        rows = pd.DataFrame(signals[:, :, 0]).add_prefix("t").assign(gait=labels, weight=70.5)
        rows.iloc[:, :: 1 if name == "train" else -1].to_csv(f"{name}.csv", index=False)
    succeeding("fit train.csv -o model --readout subspace --label gait --ignore-columns weight")
    scored = succeeding("score model test.csv")
    assert scored.stdout.endswith("accuracy 1.0000\n") and "Warning" not in scored.stderr


def test_recorded_states_with_no_axis_of_nodes_get_a_word():
    signals, labels = waves(steps=12, channels=50)
    np.savez("flat.npz", X=signals.reshape(36, -1), y=labels)
    np.savez("states.npz", X=signals, y=labels)
    assert "has two axes" in succeeding("fit flat.npz -o model --reservoir recorded").stderr
    assert "Warning" not in succeeding("fit states.npz -o model --reservoir recorded").stderr


def test_help_and_prediction_import_no_more_than_they_need():
    succeeding("fit train.csv -o model --reservoir none")
    script = """
import sys
from rescore.cli import main
assert not {"numba", "pandas", "scipy"} & set(sys.modules)
main(["predict", "model", "new.csv"], standalone_mode=False)
assert not {"sklearn", "matplotlib"} & set(sys.modules)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
