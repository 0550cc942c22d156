from pathlib import Path

import pytest
from commands import rescore, succeeding, write
from waves import waves


@pytest.fixture(autouse=True)
def two_classes(files):
    signals, labels = waves()
    write("two.csv", signals[:24], labels[:24])
    write("third.csv", signals[24:], labels[24:])
    write("bare.csv", signals[24:])
    succeeding("fit two.csv -o model --readout subspace --nodes 9")


@pytest.mark.parametrize(
    "source", ["third.csv", "bare.csv --class fast", "train.csv", "train.csv --class fast"]
)
def test_a_class_is_added_from_its_signals_alone(source):
    assert succeeding("score model test.csv").stdout.endswith("accuracy 0.6667\n")
    added = succeeding(f"add-class model {source}").stderr
    assert "Added fast" in added and ("Left out the 24" in added) == ("train" in source)
    assert succeeding("score model test.csv").stdout.endswith("accuracy 1.0000\n")


def test_another_output_leaves_the_model_as_it_was():
    before = Path("model").read_bytes()
    succeeding("add-class model third.csv --class quick -o larger")
    assert Path("model").read_bytes() == before
    assert "6,quick," in succeeding("predict larger new.csv").stdout


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("bare.csv", "--class"),
        ("bare.csv --class ' '", "needs a name"),
        ("two.csv", "already has the class Slow, slow"),
        ("bare.csv --class slow", "already has the class slow"),
        ("train.csv --class other", "several classes"),
        ("third.csv -o third.csv", "would overwrite"),
    ],
)
def test_a_refusal_loses_nothing(arguments, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = rescore(f"add-class model {arguments}")
    assert result.exit_code == 1 and message in result.stderr
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_ridge_readout_cannot_add_one():
    succeeding("fit two.csv -o model --readout ridge --nodes 9")
    before = Path("model").read_bytes()
    assert "'subspace'" in rescore("add-class model third.csv").stderr
    assert Path("model").read_bytes() == before
