import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import rescore, succeeding
from literal import multiplexed, tdr_states
from numpy.testing import assert_allclose
from waves import waves

from rescore.data.alignment import MARGIN
from rescore.model.drawing import draw_reservoir
from rescore.model.settings import Settings
from rescore.model.storage.file import load_model
from rescore.reading.layout import Layout
from rescore.reading.sources.signals import read
from rescore.sequences.played import task_input

X, Y = waves(per_class=3, steps=12, channels=2)


def waveforms(name="w.csv"):
    return pd.read_csv(name).filter(regex=r"^t\d+$").to_numpy()


@pytest.fixture(autouse=True)
def two_channels(files):
    np.savez("two.npz", X=X, y=Y)


def test_it_needs_only_a_file_and_says_how_to_fold():
    said = succeeding("drive train.csv -o w.csv").stderr
    assert "--virtual-nodes 99 --samples-per-node 1 --lead-in 0" in said
    signals, labels = waves()
    assert waveforms().shape == (len(signals), 99 * signals.shape[1])
    assert pd.read_csv("w.csv", dtype=str).label.tolist() == list(map(str, labels))


@pytest.mark.parametrize("flags", ["--seed 3 --alpha 0.2", "--mask uniform --trial 1"])
def test_a_simulated_device_gives_back_the_states_of_the_same_reservoir(flags):
    succeeding(f"drive two.npz -o w.csv --nodes 6 {flags}")
    succeeding(f"fit two.npz -o m --reservoir tdr --nodes 6 {flags}")
    encoder = load_model("m").encoder
    tdr, inputs = encoder.reservoir, encoder.preparation.apply(X)
    assert_allclose(waveforms(), [tdr.alpha * multiplexed(tdr, x) for x in inputs], atol=1e-8)

    responses = np.array([tdr_states(tdr, x)[:, 0] for x in inputs])
    traces = np.hstack([np.zeros((len(X), 7)), np.repeat(responses, 16, axis=1)])
    np.savez("traces.npz", X=np.random.default_rng(0).normal(traces + 3, 0.01), y=Y)
    layout = Layout(virtual_nodes=5, samples_per_node=16, lead_in=7)
    states = read(Path("traces.npz"), layout).signals.values
    assert_allclose(states - 3, responses.reshape(len(X), 12, 5), atol=0.0125)
    assert_allclose(states[:, :, 0] - 3, tdr.states(inputs)[:, :, 0], atol=0.0125)


def test_the_printed_options_fold_the_waveform_itself():
    flags = "--virtual-nodes 4 --samples-per-node 3 --lead-in 5"
    assert flags in succeeding(f"drive two.npz -o w.csv {flags} --alpha 2").stderr
    assert "4 channels, length 12" in succeeding(f"fit w.csv -o m {flags}").stderr
    assert "149 samples, but" in rescore(f"fit w.csv -o m {flags} --lead-in 6").stderr


def test_new_signals_are_scaled_as_the_training_signals():
    np.savez("few.npz", X=X[:2])
    np.savez("both.npz", X_train=X, y_train=Y, X_test=X[:2], y_test=Y[:2])
    succeeding("drive two.npz -o all.csv --nodes 4")
    for source in ("few.npz --scale-like two.npz", "both.npz --part test"):
        succeeding(f"drive {source} -o w.csv --nodes 4")
        assert_allclose(waveforms(), waveforms("all.csv")[:2])


@pytest.mark.parametrize(
    "text",
    [
        "channel_1,channel_2\n1,0.5\n-1,0\n0.25,2\n",
        "1,0.5\n-1,0\n0.25,2\n",
        "\ufeffa;b\r\n1;0,5\r\n\r\n-1;0\r\n0,25;2\r\n",
        ",a,b\n0,1,0.5\n1,-1,0\n2,0.25,2\n",
    ],
)
def test_a_mask_is_loaded_from_a_file(text):
    Path("mask.csv").write_bytes(text.encode())
    succeeding("drive two.npz -o w.csv --mask mask.csv --alpha 1 --scale none")
    expected = X @ np.array([[1, 0.5], [-1, 0], [0.25, 2]]).T
    assert_allclose(waveforms(), expected.reshape(len(X), -1), atol=1e-7)


@pytest.mark.parametrize(
    "flags, message",
    [
        ("--mask mask.csv --nodes 3", "--nodes means 3 nodes and mask.csv means 4"),
        ("--mask mask.csv", "the mask has 1 column(s) and the signals have 2"),
        ("--mask binray", "neither a kind of mask nor a file"),
        ("--mask mask.csv -o mask.csv", "would overwrite mask.csv"),
    ],
)
def test_a_mask_that_does_not_fit_is_refused(flags, message):
    Path("mask.csv").write_text("channel_1\n1\n-1\n1\n")
    result = rescore(f"drive two.npz -o w.csv {flags}")
    assert result.exit_code == 1 and message in result.stderr and not Path("w.csv").exists()


def scope(played="w.csv"):
    """Return the times, the played voltage and a device's response, at 3.7 samples per node."""
    waveform = np.pad(pd.read_csv(played).waveform, 300)
    times = np.arange(17.3, len(waveform), 1 / 3.7)
    response = np.sin(waveform + 0.7 * np.roll(waveform, 1))
    return 1e-6 * (times - 100), waveform[times.astype(int)], response[times.astype(int)]


SAVED = {
    "bare": ("", "{2:.6f}"),
    "timed": ("Time (s);CH2\n", "{0:.6e};{2:.6f}"),
    "preamble": ("Model,X 100\nRecord Length,9\n\nTIME,CH1,CH2\n", "{0:.5e},{1:.4f},{2:.6f}"),
    "namesakes": ("Second,Volt,Volt\n", "{0:.6e},{2:.6f},{1:.4f}"),
    "units": ("x-axis,1,2,3\nsecond,Volt,Volt,Volt\n", "{0:+.6E},{2:+.5E},0,{1:+.4E}"),
}


@pytest.mark.parametrize("header, row", SAVED.values(), ids=SAVED)
def test_a_task_comes_back_from_an_oscilloscope(header, row):
    succeeding("drive --task narma2 --steps 200 --virtual-nodes 5 --mask uniform -o w.csv")
    Path("scope.csv").write_text(header + "\n".join(map(row.format, *scope())))
    said = succeeding("fold scope.csv --played w.csv -o states.csv").stderr
    assert re.search(r"Latency: 104[56]\.\d samples.*\nRate: 3\.(699|700).*\nDrift: ", said)
    table, played = pd.read_csv("states.csv"), pd.read_csv("w.csv").waveform.to_numpy()
    assert table.columns.tolist() == ["input", *(f"node{n}" for n in range(1, 6))]
    assert_allclose(table.input, task_input("narma2", 200))
    expected = np.sin(played + 0.7 * np.roll(played, 1))[MARGIN:-MARGIN].reshape(200, 5)
    assert_allclose(table.filter(like="node"), expected, atol=0.06)


def test_a_task_gets_the_mask_of_a_studys_trial():
    succeeding("drive --task narma10 --steps 100 --nodes 9 --seed 3 --trial 2 -o w.csv")
    tdr = draw_reservoir(Settings(reservoir="tdr", nodes=9, random_state=3, trial=2), 1)
    expected = np.outer(task_input("narma10", 100, 3), tdr.alpha * tdr.mask).ravel()
    assert_allclose(pd.read_csv("w.csv").waveform[MARGIN:-MARGIN], expected, atol=1e-8)


def test_two_responses_are_folded_only_if_they_are_named():
    succeeding("drive --task parity --steps 200 --virtual-nodes 2 --samples-per-node 2 -o w.csv")
    _, played, _ = scope()
    late = played + np.roll(played, 15)
    pd.DataFrame({"a": late, "b": -late}).to_csv("scope.csv", index=False)
    assert "--columns" in rescore("fold scope.csv --played w.csv -o s.csv").stderr
    succeeding("fold scope.csv --played w.csv -o s.csv --columns a,b")
    table = pd.read_csv("s.csv")
    assert table.node2_a.std() > 0.1 and table.node2_a.equals(-table.node2_b + 0.0)


def test_a_recording_without_markers_or_a_lone_waveform_is_refused():
    succeeding("drive --task narma2 --steps 100 --virtual-nodes 2 -o w.csv")
    np.savetxt("scope.csv", scope()[2][:-6000])
    command = "fold scope.csv --played w.csv -o states.csv"
    assert "Cannot find both markers" in rescore(command).stderr
    Path("w.csv.npz").unlink()
    assert "w.csv.npz is missing" in rescore(command).stderr and not Path("states.csv").exists()


def test_windows_that_overlap_share_a_group():
    values = np.random.default_rng(0).normal(size=400)
    table = pd.DataFrame({"x": values, "label": np.repeat(list("abab"), 100)})
    table.to_csv("long.csv", index=False)
    succeeding("drive long.csv --window 20 --step 10 --nodes 3 -o w.csv")
    assert pd.read_csv("w.csv").group.tolist() == np.repeat([1, 2, 3, 4], 9).tolist()
    succeeding("drive long.csv --window 20 --nodes 3 -o w.csv")
    assert "group" not in pd.read_csv("w.csv")


def test_labels_stay_text_in_a_spreadsheet_and_come_back_unchanged():
    labels = np.resize(["+x", "-x", "=1+1", "'@a", "'tis", "-1"], len(X))
    np.savez("signed.npz", X=X, y=labels)
    succeeding("drive signed.npz -o rows.csv --nodes 4")
    succeeding("drive signed.npz -o w.csv --nodes 4 --markers")
    np.savetxt("scope.csv", scope()[1])
    succeeding("fold scope.csv --played w.csv -o traces.csv")
    assert_allclose(waveforms("traces.csv"), waveforms("rows.csv"), atol=0.06)
    for name in ("rows.csv", "traces.csv"):
        assert pd.read_csv(name).label[:4].tolist() == ["'+x", "'-x", "'=1+1", "''@a"]
        assert read(Path(name)).signals.labels.tolist() == labels.tolist()
