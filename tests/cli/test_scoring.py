import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import rescore, succeeding, write
from waves import waves

from rescore.analysis.measures import Measures
from rescore.cli.report import report_lines


def accuracy(result):
    return float(re.fullmatch(r"accuracy (\d\.\d{4})", result.stdout.splitlines()[-1])[1])


def test_the_report_keeps_its_first_and_last_lines_whatever_the_labels_say():
    labels = np.array(["accuracy 1", "accuracy 1", "b\nc", "b\nc"])
    predicted = np.array(["accuracy 1", "z", "accuracy 1", "accuracy 1"])
    assert list(report_lines(Measures.of(labels, predicted))) == [
        "class accuracy 1: 0.5000 (1 of 2)",
        r"class b\nc: 0.0000 (0 of 2)",
        "by class:",
        "              precision  recall      F1",
        "  accuracy 1     0.3333  0.5000  0.4000",
        r"  b\nc                -  0.0000  0.0000",
        "  z              0.0000       -  0.0000",
        "confusion matrix, with a row for each true class and a column for each prediction:",
        r"              accuracy 1  b\nc  z",
        "  accuracy 1           1     0  1",
        r"  b\nc                 2     0  0",
        "  z                    0     0  0",
        "balanced accuracy 0.2500",
        "95% interval of the accuracy 0.0456 to 0.6994, over 4 signals",
        "accuracy 0.2500",
    ]


def test_of_many_classes_only_the_largest_errors_are_listed():
    labels = np.repeat(np.arange(40), 3).astype(str)
    predicted = np.array(["7", "0", "0", "9", "9", *labels[5:]])
    lines = list(report_lines(Measures.of(labels, predicted)))
    assert lines[-5:-3] == ["  1 taken for 9: 2", "  0 taken for 7: 1"]


def test_evaluate_tests_each_signal_once_and_says_how_it_split():
    result = succeeding("evaluate train.csv --folds 3 --nodes 9 --readout ridge --rank 2")
    assert result.stdout.startswith("Split into 3 folds at random")
    assert result.stdout.count("(12 of 12)") == 3 and accuracy(result) == 1
    assert result.stderr.count("rank has no effect") == 1


def test_labels_that_mean_nothing_score_as_chance():
    rng = np.random.default_rng(0)
    write("noise.csv", rng.normal(size=(60, 36, 1)), np.resize(["a", "b"], 60))
    assert accuracy(succeeding("evaluate noise.csv --reservoir none")) < 0.7


def test_a_person_is_never_on_both_sides():
    """Each person has a shape and a class of their own, which tell nothing of the next."""
    rng = np.random.default_rng(0)
    signals = np.repeat(rng.normal(size=(80, 60)), 5, axis=0) + rng.normal(0, 0.01, (400, 60))
    rows = pd.DataFrame(signals).add_prefix("t").assign(who=np.repeat(range(80), 5))
    rows.assign(label=np.repeat(["a", "b"], 200)).to_csv("people.csv", index=False)
    command = "evaluate people.csv --reservoir none --rank 40 --channels 1"
    leaking, whole = (succeeding(f"{command} {x} who") for x in ("--ignore-columns", "--group"))
    assert accuracy(leaking) > 0.95 and accuracy(whole) < 0.75
    assert "each of the 80 groups whole" in whole.stdout and "over 80 groups" in whole.stdout


def test_one_recording_is_split_into_blocks_of_time():
    signals, labels = waves()
    stream = pd.DataFrame({"x": signals.ravel(), "label": np.repeat(labels, 36)})
    stream.to_csv("stream.csv", index=False)
    result = succeeding("evaluate stream.csv --window 36 --step 18 --reservoir none")
    assert "blocks of time that share no sample" in result.stdout
    assert "over 20 blocks of time" in result.stdout and result.stdout.count("of 23)") == 3


def test_a_class_that_a_fold_cannot_learn_is_named():
    signals, labels = waves()
    write("rare.csv", signals[:25], labels[:25])
    result = succeeding("evaluate rare.csv --reservoir none")
    assert "the class fast has none" in result.stderr and "fast: 0.0000 (0 of 1)" in result.stdout
    assert result.stderr.count("Warning") == 2 and "uneven: class fast has 1" in result.stderr
    write("rare.csv", signals[:13], labels[:13])
    assert "on the class slow alone" in rescore("evaluate rare.csv").stderr


@pytest.mark.parametrize("command", ["evaluate", "score model"])
def test_the_figure_shows_labels_as_text(command):
    write("train.csv", waves()[0], np.repeat([r"$\frac$", "<b>", "_c"], 12))
    succeeding("fit train.csv -o model --reservoir none")
    options = "--reservoir none" * (command == "evaluate")
    assert accuracy(succeeding(f"{command} train.csv --figure a.svg {options}")) == 1
    drawn = Path("a.svg").read_text()
    assert r"$\frac$" in drawn and "<b>" not in drawn and "Accuracy 100.0%" in drawn


@pytest.mark.parametrize("command", ["evaluate", "fit -o uneven.model"])
def test_uneven_classes_are_named_once_with_their_whole_sizes(command):
    signals = np.random.default_rng(0).normal(size=(34, 12))
    np.savez("uneven.npz", X=signals, y=["rare"] * 3 + ["usual"] * 31)
    said = re.findall("uneven: .*", succeeding(f"{command} uneven.npz").stderr)
    assert len(said) == 1 and "rare has 3 of the signals and class usual has 31" in said[0]


def test_copies_of_a_signal_stay_in_one_fold_and_count_once():
    noise = np.random.default_rng(0).normal(size=(40, 40, 1))
    write("copies.csv", np.tile(noise, (3, 1, 1)), np.resize(["a", "b"], 120))
    result = succeeding("evaluate copies.csv --reservoir none")
    assert accuracy(result) < 0.75 and "over 40 distinct signals" in result.stdout
    assert result.stderr.count("copies") > 0


@pytest.mark.parametrize(
    "command", ["evaluate people.csv --reservoir none", "score model people.csv"]
)
def test_five_people_who_are_all_right_do_not_promise_nine_in_ten(command):
    signals, labels = waves()
    rows = pd.DataFrame(signals[:, :, 0]).add_prefix("t").assign(label=labels)
    rows.assign(who=np.resize(list("vwxyz"), len(rows))).to_csv("people.csv", index=False)
    rows.iloc[:, :-1] = waves(seed=1)[0][:, :, 0]
    rows.to_csv("others.csv", index=False)
    succeeding("fit others.csv -o model --reservoir none")
    result = succeeding(f"{command} --group who")
    low = float(re.search(r"accuracy (\S+) to 1.0000, over 5 groups", result.stdout)[1])
    assert accuracy(result) == 1 and 0.35 < low < 0.6


def test_training_signals_get_no_interval_and_are_left_out_from_among_new_ones():
    X, labels = np.random.default_rng(0).normal(size=(120, 40, 1)), np.resize(["a", "b"], 120)
    np.savez("old.npz", X=X[:60], y=labels[:60])
    np.savez("both.npz", X=X.round(3), y=labels)
    succeeding("fit old.npz -o model --reservoir none --readout ordinary_ridge")
    old, both = succeeding("score model old.npz"), succeeding("score model both.npz")
    assert accuracy(old) > 0.6 and "95%" not in old.stdout and "trained on these" in old.stderr
    assert "Left out 60 signals" in both.stderr and "over 60 signals" in both.stdout


def test_rows_that_were_cut_with_overlap_score_at_chance():
    noise = np.random.default_rng(0).normal(size=(40, 110))
    X = np.lib.stride_tricks.sliding_window_view(noise, 60, axis=1)[:, ::10].reshape(-1, 60, 1)
    np.savez("cut.npz", X=X, y=np.arange(240) // 6 % 2)
    result = succeeding("evaluate cut.npz")
    assert accuracy(result) < 0.72 and "each of the 40 recordings whole" in result.stdout
