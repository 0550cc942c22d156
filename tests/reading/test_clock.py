"""Order, sampling rate, pauses and repeated stamps, for every kind of clock and layout."""

import numpy as np
import pandas as pd
import pytest

from rescore.support.errors import InputError

VALUES = np.random.default_rng(0).normal(size=60).round(3)
START = pd.Timestamp("2024-01-31 23:59:31")  # The recordings pass midnight, and a month's end.


def spelt(form):
    return lambda seconds: (START + pd.to_timedelta(seconds, "s")).strftime(form)


CLOCKS = {
    "seconds": lambda seconds: seconds,
    "epoch in ns": lambda seconds: START.value + (1e9 * seconds).astype(int),
    "ISO": spelt("%Y-%m-%dT%H:%M:%S.%f+01:00"),
    "time of day": spelt("%H:%M:%S"),
    "twelve hours": spelt("%I:%M:%S %p"),
    "day first": spelt("%d.%m.%Y %H:%M:%S"),
    "month first": spelt("%m/%d/%Y %H:%M:%S"),
}
each_clock = pytest.mark.parametrize("clock", CLOCKS.values(), ids=CLOCKS)


def stream(times, **columns):
    return pd.DataFrame({"time": times, "v": VALUES, "label": "a", **columns})


def csv(table):
    return table.to_csv(index=False)


@each_clock
@pytest.mark.parametrize("columns", [{}, {"who": "ann"}])
def test_windows_start_anew_after_a_pause(read_text, clock, columns):
    table = stream(clock(np.r_[:25, 200:235]), **columns)
    with pytest.warns(UserWarning, match="1 pause.* after sample 25"):
        signals = read_text(csv(table), window=10, group=next(iter(columns), None)).signals
    assert signals.spans[:, 1].tolist() == [0, 10, 25, 35, 45]
    np.testing.assert_equal(signals.values[2, :, 0], VALUES[25:35])


@each_clock
@pytest.mark.parametrize("options", [{"window": 10}, {"signal_column": "id"}])
def test_another_rate_is_pointed_out(read_text, clock, options):
    def at(step):
        return csv(stream(clock(step * np.arange(60)), id=1))

    trained = read_text(at(5), **options)
    assert len(read_text(at(5), like=trained).signals) == len(trained.signals)
    with pytest.warns(UserWarning, match="sample rate differs"):
        read_text(at(6), like=trained)


@each_clock
def test_a_stream_with_the_newest_row_first_is_turned(read_text, clock):
    with pytest.warns(UserWarning, match="the time runs back"):
        signals = read_text(csv(stream(clock(np.arange(60)))[::-1]), window=60).signals
    np.testing.assert_equal(signals.values.ravel(), VALUES)


def test_a_date_and_a_time_in_two_columns_are_one_clock(read_text):
    table = stream(spelt("%H:%M:%S")(np.arange(60)), date=spelt("%Y-%m-%d")(np.arange(60)), id=1)
    contents = read_text(csv(table.sample(frac=1, random_state=0)), signal_column="id")
    np.testing.assert_equal(contents.signals.values.ravel(), VALUES)
    assert "sampled at 1 Hz" in contents.notes


def test_the_unit_in_a_clocks_name_is_no_change_of_rate(read_text):
    trained = read_text(csv(stream(spelt("%F %T")(np.arange(60)))), window=10)
    later = stream(1000 * np.arange(60)).rename(columns={"time": "time (ms)"})
    assert "sampled at 1 Hz" in read_text(csv(later), like=trained).notes


def test_days_that_could_be_months_are_asked_about(read_text):
    text = "id,date,v\n1,01/02/2024,0.5\n1,02/01/2024,1.5\n"
    with pytest.raises(InputError, match="days cannot be told from months"):
        read_text(text, signal_column="id")
    signals = read_text(text, signal_column="id", date_order="day-first").signals
    assert signals.values.ravel().tolist() == [1.5, 0.5]


@pytest.mark.parametrize(
    "times",
    [
        np.cumsum(np.random.default_rng(0).uniform(0.5, 1.5, 60)),
        np.delete(np.arange(63), [7, 8, 30]),
        np.arange(60) // 4 * 100 + np.arange(60) % 4,
        np.r_[:40, np.repeat([40, 50], 10)],
    ],
    ids=["jitter", "lost samples", "packets", "rounded"],
)
def test_an_uneven_clock_has_no_pauses(read_text, times):
    np.testing.assert_equal(read_text(csv(stream(times)), window=12).signals.values.ravel(), VALUES)


def test_a_clock_that_starts_again_parts_the_windows_and_moves_no_row(read_text):
    with pytest.warns(UserWarning, match="starts again"):
        signals = read_text(csv(stream(np.r_[:25, :35])), window=20).signals
    np.testing.assert_equal(signals.values[..., 0], [VALUES[:20], VALUES[25:45]])


def test_a_pause_in_a_whole_signal_and_a_file_at_another_rate_are_named(write, load):
    for name, times in {"1": np.r_[:60], "2": np.r_[:30, 99:129], "3": np.r_[:120:2]}.items():
        write(f"d/a/{name}.csv", csv(stream(times).drop(columns="label")))
    with pytest.warns(UserWarning) as caught:
        assert len(load("d").signals) == 3
    rate, pause = (str(warning.message) for warning in caught)
    assert "3.csv" in rate and "sample 30 of the recording 'a/2.csv'" in pause


@pytest.mark.parametrize("options", [{"window": 10}, {"signal_column": "id"}])
def test_a_row_for_each_sensor_is_not_interleaved_silently(read_text, options):
    text = csv(stream(np.arange(60) // 2, sensor=["flow", "heat"] * 30, id=1))
    with pytest.raises(InputError, match=r"'sensor' holds text.* pivot"):
        read_text(text, **options)
    with pytest.warns(UserWarning, match=r"times repeat.* pivot"):
        read_text(
            text, ignore_columns="sensor" if "signal_column" in options else "sensor,id", **options
        )


@pytest.mark.parametrize("header", [True, False])
def test_dates_are_a_clock_whatever_their_column_is_called(read_text, header):
    table = stream(spelt("%F %T")(np.arange(60))).rename(columns={"time": "recorded"})
    contents = read_text(table.to_csv(index=False, header=header), window=60)
    assert contents.signals.channels == 1 and "sampled at 1 Hz" in contents.notes


def test_a_rate_that_changes_within_a_recording_is_pointed_out(read_text):
    rows = zip(np.r_[:150, 150:450:2], np.tile(VALUES, 5), strict=True)
    with pytest.warns(UserWarning, match="sample rate changes"):
        read_text([("time", "v"), *rows], window=10)


def test_a_cooling_curve_and_labels_that_are_dates_are_no_clocks(write, load):
    write("d/1.csv", [("T", "v", "label"), *((9 - t, VALUES[t], "2024-01-31") for t in range(9))])
    contents = load("d")
    assert contents.schema.channel_names == ["T", "v"]
    assert contents.signals.labels.tolist() == ["2024-01-31"]
