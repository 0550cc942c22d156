import tracemalloc

import numpy as np
import pandas as pd
import pytest
from commands import succeeding
from numpy.testing import assert_allclose
from waves import waves

from rescore import InputError, ReservoirClassifier

X, Y = waves(per_class=10, steps=30, channels=2)
SIGNAL = np.concatenate(waves(per_class=2, steps=30, channels=2, seed=1)[0])


@pytest.fixture(scope="module")
def classifier():
    return ReservoirClassifier().fit([pd.DataFrame(x, columns=["a", "b"]) for x in X], Y)


@pytest.mark.parametrize("step", [1, 7, 30, 41])
def test_labels_equal_those_of_a_batch_however_the_samples_are_cut(classifier, step):
    rng = np.random.default_rng(step)
    signal = np.where(rng.random((len(SIGNAL), 1)) < 0.05, np.nan, SIGNAL)
    starts = np.arange(0, len(signal) - 29, step)
    windows = np.stack([signal[start : start + 30] for start in starts])
    for cuts in ([], np.sort(rng.integers(len(signal), size=12))):
        live = classifier.stream(step=step)
        rows = pd.concat([live.push(piece) for piece in np.split(signal, cuts)])
        assert rows.start.tolist() == starts.tolist() == (rows.end - 30).tolist()
        assert rows.label.tolist() == classifier.predict(windows).tolist()
        assert_allclose(rows.probability, classifier.predict_proba(windows).max(axis=1), rtol=1e-4)
        assert rows.unfamiliar.tolist() == (classifier.score_samples(windows) < 0.05).tolist()


def test_a_row_comes_with_the_last_sample_of_its_window(classifier):
    live, buffer = classifier.stream(step=10), np.empty(2)
    for count, sample in enumerate(SIGNAL[:50], 1):
        buffer[:] = sample  # A driver may reuse its buffer.
        rows = live.push(buffer)
        assert rows.end.tolist() == ([count] if count in (30, 40, 50) else [])
    assert_allclose(rows.probability, classifier.predict_proba([SIGNAL[20:50]]).max(), rtol=1e-4)


def test_columns_are_picked_by_name(classifier):
    table = pd.DataFrame({"time": "noon", "b": SIGNAL[:, 1], "a": SIGNAL[:, 0]})
    expected = classifier.stream().push(SIGNAL)
    pd.testing.assert_frame_equal(classifier.stream().push(table), expected)
    live = classifier.stream()
    rows = [live.push(row) for _, row in table[:30].iterrows()]
    assert_allclose(rows[-1].probability, expected.probability[0], rtol=1e-4)


@pytest.mark.parametrize("value", [np.nan, 1e200])
def test_a_window_that_cannot_be_classified_does_not_end_the_stream(classifier, value):
    signal = np.concatenate([X[0], np.full((30, 2), value), X[-1]])
    with pytest.warns(UserWarning, match="A window gets no label"):
        rows = classifier.stream().push(signal)
    assert rows.label.isna().tolist() == rows.unfamiliar.tolist() == [False, True, False]
    assert rows.label[[0, 2]].tolist() == [Y[0], Y[-1]]


@pytest.mark.parametrize(
    "samples, message",
    [
        (np.zeros((40, 3)), r"shape \(time, 2\)"),
        (np.zeros(40), r"shape \(time, 2\)"),
        (np.full((40, 2), np.inf), "infinite"),
        (np.zeros((40, 2), complex), "complex"),
        (pd.DataFrame({"a": [1.0], "c": [1.0]}), "lacks the channel"),
    ],
)
def test_a_refused_push_loses_nothing(classifier, samples, message):
    live = classifier.stream()
    live.push(X[0, :20])
    with pytest.raises(InputError, match=message):
        live.push(samples)
    assert live.push(X[0, 20:])[["start", "label"]].values.tolist() == [[0, Y[0]]]


@pytest.mark.parametrize("name, value", [("step", 0), ("step", 2.5), ("threshold", 5)])
def test_a_bad_argument_is_named(classifier, name, value):
    with pytest.raises(InputError, match=f"`{name}` must be"):
        classifier.stream(**{name: value})


def test_a_stream_does_not_keep_old_samples(classifier):
    live = classifier.stream(step=20_000)
    tracemalloc.start()
    for _ in range(10):
        live.push(np.ones((100_010, 2)))
    kept, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept < 200_000  # One push alone takes 1.6 MB.


def test_unequal_training_lengths_give_windows_of_the_median_length():
    signals = [x[: 24 + 2 * (row % 3)] for row, x in enumerate(X[::3])]
    model = ReservoirClassifier(reservoir="esn", nodes=8).fit(signals, Y[::3])
    with pytest.warns(UserWarning, match="too small"):
        assert model.stream().window == 26


def test_samples_at_another_rate_are_resampled(tmp_path):
    time = np.arange(4000) / 50
    pace = np.where(time % 20 < 10, 2, 4)
    table = {"time (s)": time, "v": np.sin(2 * np.pi * pace * time), "label": pace}
    pd.DataFrame(table).to_csv(tmp_path / "d.csv", index=False)
    succeeding(f"fit {tmp_path}/d.csv --window 50 -o {tmp_path}/m")
    live = ReservoirClassifier.load(tmp_path / "m").stream(rate=100)
    rows = live.push(np.sin(2 * np.pi * 4 * np.arange(320) / 100))
    assert rows.end.tolist() == [100, 200, 300] and set(map(str, rows.label)) == {"4"}


def test_a_rate_needs_a_model_that_knows_its_own(classifier):
    with pytest.raises(InputError, match="knows its own rate"):
        classifier.stream(rate=100)
