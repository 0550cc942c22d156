"""Order, sampling rate, pauses and repeated stamps, for every kind of clock and layout."""

import numpy as np
import pandas as pd
import pytest

from rescore.reading.recordings.pace import PauseFinder, Resampler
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
    signals = read_text(csv(table), window=10, group=next(iter(columns), None)).signals
    assert signals.spans[:, 1].tolist() == [0, 10, 25, 35, 45]
    np.testing.assert_equal(signals.values[2, :, 0], VALUES[25:35])


@each_clock
@pytest.mark.parametrize("options", [{"window": 10}, {"signal_column": "id"}])
def test_another_rate_is_resampled(read_text, clock, options):
    def at(step):
        times = np.arange(0, 300, step)
        return csv(pd.DataFrame({"time": clock(times), "v": np.sin(times / 9), "id": 1}))

    trained = read_text(at(5), **options)
    for step in (2, 10):
        values = read_text(at(step), like=trained).signals.values
        np.testing.assert_allclose(
            values.ravel()[4:-6], trained.signals.values.ravel()[4:-6], atol=0.04
        )


def test_resampled_windows_keep_their_labels_and_rows_and_lose_what_is_too_fast(read_text):
    trained = read_text(csv(stream(np.arange(60))), window=10)
    rows = np.arange(240)
    table = {"time": rows / 4, "v": 1 + np.cos(np.pi * rows / 2), "label": np.repeat([*"ab"], 120)}
    signals = read_text(csv(pd.DataFrame(table)), like=trained).signals
    assert signals.spans[:, 1:].tolist() == [[start, start + 40] for start in range(0, 240, 40)]
    assert signals.labels.tolist() == list("aaabbb")
    longer = read_text(csv(pd.DataFrame(table)), like=trained, window=40).signals
    assert (longer.spans == signals.spans).all()
    np.testing.assert_allclose(signals.values[1:-1], 1, atol=0.01)


def test_a_steady_clock_that_is_a_little_fast_is_resampled(read_text):
    trained = read_text(csv(stream(np.arange(60))), window=10)
    assert read_text(csv(stream(np.arange(60) / 1.1)), like=trained).signals.spans[0, 2] == 11


def test_a_clock_that_may_have_another_unit_is_asked_about(read_text):
    trained, later = (
        read_text(csv(stream(np.arange(60))), window=10),
        csv(stream(np.r_[:60] * 1000)),
    )
    with pytest.raises(InputError, match=r"differ in their unit.*`ignore_columns`"):
        read_text(later, like=trained)
    values = read_text(later, like=trained, ignore_columns="time").signals.values
    np.testing.assert_equal(values.ravel(), VALUES)


@pytest.mark.parametrize("options", [{"window": 60}, {"signal_column": "id"}])
@pytest.mark.parametrize(
    ("start", "zone"), [("2024-10-27", "Europe/Berlin"), ("2023-04-01 21:00", "America/Santiago")]
)
def test_local_times_keep_their_order_across_the_autumn_change(read_text, options, start, zone):
    times = pd.date_range(start, periods=60, freq="7min", tz=zone)
    contents = read_text(csv(stream(times.tz_localize(None), id=1)), **options)
    np.testing.assert_equal(contents.signals.values.ravel(), VALUES)


def test_a_time_that_cannot_be_read_is_refused(read_text):
    with pytest.raises(InputError, match="line 61: the time is missing"):
        read_text(csv(stream([*range(59), ""])), window=10)


@pytest.mark.parametrize("ratio", [0.3, 0.5, 1.2, 2, 7.7])
def test_resampling_and_pauses_do_not_depend_on_the_pieces(ratio):
    rng = np.random.default_rng(0)
    values, cuts = rng.normal(size=(900, 2)), np.sort(rng.integers(40, 900, 60))
    values[rng.random(values.shape) < 0.02] = np.nan
    live = Resampler(ratio, 2)
    pieces = [*map(live.push, np.split(values, cuts)), live.push(values[:0], is_last=True)]
    np.testing.assert_allclose(np.concatenate(pieces), Resampler(ratio, 2).push(values, True))
    steps = rng.choice([0, ratio, 1, 40, -90], 900, p=[0.3, 0.3, 0.36, 0.02, 0.02])
    pauses = np.concatenate(list(map(PauseFinder(20).find, np.split(steps, cuts))))
    assert pauses.any() and (pauses == PauseFinder(20).find(steps)).all()


@each_clock
def test_a_stream_with_the_newest_row_first_is_turned(read_text, clock):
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
    signals = read_text(csv(stream(np.r_[:25, :35])), window=20).signals
    np.testing.assert_equal(signals.values[..., 0], [VALUES[:20], VALUES[25:45]])


def test_whole_signals_are_brought_to_one_even_rate(write, load):
    def save(name, times):
        write(f"d/a/{name}.csv", [("time", "v"), *np.c_[times, np.sin(times / 20)]])

    for name, times in enumerate([np.r_[:100], np.r_[:30, 37:100], np.r_[:100:0.5], np.r_[:100]]):
        save(name, times)
    values = load("d").signals.values[..., 0]
    np.testing.assert_allclose(values, np.tile(values[0], (4, 1)), atol=0.025)
    save("takes", np.r_[:30, 999:1029])
    with pytest.raises(InputError, match=r"takes.csv: .* after sample 30"):
        load("d")


@pytest.mark.parametrize("options", [{"window": 10}, {"signal_column": "id"}])
def test_a_row_for_each_sensor_is_not_interleaved_silently(read_text, options):
    text = csv(stream(np.arange(60) // 2, sensor=["flow", "heat"] * 30, id=1))
    with pytest.raises(InputError, match=r"'sensor' holds text.* pivot"):
        read_text(text, **options)
    with pytest.raises(InputError, match=r"times repeat.* pivot"):
        read_text(
            text, ignore_columns="sensor" if "signal_column" in options else "sensor,id", **options
        )


@pytest.mark.parametrize("header", [True, False])
def test_dates_are_a_clock_whatever_their_column_is_called(read_text, header):
    table = stream(spelt("%F %T")(np.arange(60))).rename(columns={"time": "recorded"})
    contents = read_text(table.to_csv(index=False, header=header), window=60)
    assert contents.signals.channels == 1 and "sampled at 1 Hz" in contents.notes


def test_a_rate_that_changes_within_a_recording_is_evened_out(read_text):
    times = np.r_[:150, 150:451:2]
    signals = read_text([("time", "v"), *np.c_[times, np.sin(times / 9)]], window=10).signals
    np.testing.assert_allclose(signals.values.ravel(), np.sin(np.arange(450) / 9), atol=0.01)


def test_a_cooling_curve_and_labels_that_are_dates_are_no_clocks(write, load):
    write("d/1.csv", [("T", "v", "label"), *((9 - t, VALUES[t], "2024-01-31") for t in range(9))])
    contents = load("d")
    assert contents.schema.channel_names == ["T", "v"]
    assert contents.signals.labels.tolist() == ["2024-01-31"]
