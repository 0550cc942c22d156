import io
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from waves import waves

from rescore.cli import main


def rescore(command):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


def write(name, signals, labels=None):
    table = pd.DataFrame(signals[:, :, 0], index=labels)
    table.to_csv(name, header=False, index=labels is not None)


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("train.csv", *waves())
    write("test.csv", *waves(per_class=2, seed=1))
    write("new.csv", waves(per_class=2, seed=1)[0])


@pytest.mark.parametrize("options", ["", "--readout ridge --nodes 9", "--image-shape 6 6 --seed 3"])
def test_fit_predict_and_score(options):
    fitted = rescore(f"fit train.csv -o model {options}")
    assert fitted.stdout == "" and "36 signals, 1 channel, length 36, 3 classes" in fitted.stderr
    predicted = pd.read_csv(io.StringIO(rescore("predict model new.csv").stdout))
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
    assert (tmp_path / "study/workflow/rules/grid.smk").exists()
