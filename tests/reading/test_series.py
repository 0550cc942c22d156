"""One long series, read onto its clock."""

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

from rescore.reading.layout import Layout
from rescore.reading.recordings.series import fill_short_gaps, on_clock
from rescore.reading.sources.series import read_mask, read_series
from rescore.support.errors import InputError

V = np.random.default_rng(0).normal(size=200).round(4)
HOURS = pd.date_range("2024-01-13", periods=200, freq="h")


@pytest.fixture
def series(write):
    def write_and_read(table, *columns, **options):
        text = table if isinstance(table, str) else pd.DataFrame(table).to_csv(index=False)
        return read_series(write("s.csv", text), Layout(**options), columns or ["*"])

    return write_and_read


@pytest.mark.parametrize(
    ("freq", "form", "seasons"),
    [
        ("h", "%F %T", (24, 168)),
        ("15min", "%d.%m.%Y %H:%M", (96, 672)),
        ("D", "%m/%d/%Y", (7,)),
        ("D", "%Y%m%d", (7,)),
        ("D", "%B %d, %Y", (7,)),
        ("D", "%d %b %Y", (7,)),
        ("D", "%A, %d %B %Y", (7,)),
        ("B", "%F", (5,)),
        ("bh", "%F %I:%M %p", (8, 40)),
        ("W", "%d/%m/%Y", (52,)),
        ("4W", "%F", ()),
        ("MS", "%Y-%m", (12,)),
        ("MS", "%d/%m/%Y", (12,)),
        ("MS", "%m/%d/%Y", (12,)),
        ("MS", "%B %Y", (12,)),
        ("ME", "%F", (12,)),
        ("BME", "%F", (12,)),
        ("QS", "%F", (4,)),
        ("YS", "%F", ()),
    ],
)
def test_rows_are_sorted_doubles_dropped_and_the_clock_continued(series, freq, form, seasons):
    times = pd.date_range("1990-01-11", periods=203, freq=freq)
    table = pd.DataFrame({"date": times[:200].strftime(form), "v": V, "remark": "checked"})
    read = series(pd.concat([table[100:], table[:110]]).drop([7, 50, 51]))
    np.testing.assert_equal(
        read.values[:, 0], np.where(np.isin(range(200), [7, 50, 51]), np.nan, V)
    )
    assert [*read.clock.times, *read.clock.following(3)] == list(times)
    assert (read.names, read.clock.name, read.clock.seasons) == (["v"], "date", seasons)


@pytest.mark.parametrize("zone", ["Europe/Berlin", "America/Chicago", "Europe/London"])
@pytest.mark.parametrize("freq", ["h", "15min"])
@pytest.mark.parametrize("order", ["as logged", "newest first", "sorted", "with offsets", "ends"])
def test_the_repeated_hour_of_autumn_is_a_step_like_any_other(series, zone, freq, order):
    start = "2024-11-02" if "America" in zone else "2024-10-26"
    times = pd.date_range(start, periods=202, freq=freq, tz=zone)
    stamps = times if order == "with offsets" else times.tz_localize(None)
    stamps = stamps + (times[1] - times[0]) * int(order == "ends")
    table = pd.DataFrame({"time": stamps[:200], "v": V})
    orders = {"newest first": table[::-1], "sorted": table.sort_values("time", kind="stable")}
    read = series(orders.get(order, table))
    np.testing.assert_equal(read.values[:, 0], V)
    assert read.clock.text(read.clock.following(2)) == list(map(str, stamps[200:]))


@pytest.mark.parametrize(
    "index",
    [
        pd.date_range("2024-03-23", periods=205, freq="h", tz="Europe/Berlin"),
        pd.date_range("2024-03-23", periods=205, freq="h", tz="Europe/Berlin").tz_localize(None),
        pd.date_range("2024-04-05", periods=205, freq="D", tz="Europe/Berlin"),
        pd.period_range("1990Q1", periods=205, freq="Q"),
        pd.timedelta_range(0, periods=205, freq="20ms"),
        pd.RangeIndex(1000, 2025, 5),
    ],
)
def test_a_pandas_index_is_continued_in_its_own_type(index):
    values, clock = on_clock(index[:200][::-1], V[::-1, None])
    np.testing.assert_equal(values[:, 0], V)
    assert list(clock.following(5)) == list(index[200:])


@pytest.mark.parametrize(
    ("name", "times", "following"),
    [
        ("Year", range(1800, 2000), "2000"),
        ("quarter", pd.period_range("1950Q1", periods=200, freq="Q"), "2000-01-01"),
        ("at", pd.date_range("23:00", periods=200, freq="min").time, "1 days 02:20:00"),
    ],
)
def test_years_quarters_and_times_of_day_are_clocks(series, name, times, following):
    read = series({name: times, "v": V})
    assert (read.names, read.clock.text(read.clock.following(1))) == (["v"], [following])


@pytest.mark.parametrize(
    ("freq", "forms"),
    [
        ("MS", {"Year": "%Y", "Month": "%m"}),
        ("MS", {"month": "%Y%m"}),
        ("MS", {"month": "%b-%y"}),
        ("D", {"day": "%d", "month": "%m", "year": "%Y"}),
        ("h", {"Date": "%F", "Hour": "%H"}),
        ("h", {"time": "%F %T", "checked": "2020-01-01", "note": "1,5"}),
    ],
)
def test_a_clock_may_be_spread_over_columns(series, freq, forms):
    times = pd.date_range("1960-01-01", periods=201, freq=freq)
    table = pd.DataFrame({name: times[:200].strftime(form) for name, form in forms.items()})
    read = series(table.assign(v=V).drop(9), "v")
    assert np.flatnonzero(read.values[:, 0] != V).tolist() == [9]
    assert read.clock.following(1)[0] == times[200]


def test_a_clock_that_jitters_loses_no_step(series):
    times = np.arange(200) + np.random.default_rng(1).uniform(-0.15, 0.15, 200)
    read = series({"Time[s]": 0.2 * times, "v": V})
    np.testing.assert_equal(read.values[:, 0], V)
    assert (read.clock.step, read.clock.unit) == (pytest.approx(0.2, rel=0.01), "s")


@pytest.mark.parametrize("step", [0.37, 1.37])
def test_an_oscilloscopes_rounded_times_are_even(series, step):
    rows = "".join(f"{step * (row - 50):.0f}e-6,{value}\n" for row, value in enumerate(V))
    read = series("Model,DS-1\nRecord Length,200\n\nx-axis,1\nsecond,Volt\n" + rows)
    np.testing.assert_equal(read.values, V[:, None])
    assert read.clock.step == pytest.approx(step * 1e-6, rel=0.02)


def test_settings_beside_the_data_cost_no_row(series):
    settings = ["Record Length,200", "Sample Interval,1e-6", "Source,CH1"] + [","] * 197
    read = series("".join(f"{settings[row]},,{row}e-6,{V[row]},\n" for row in range(200)))
    np.testing.assert_equal(read.values[:, -1], V)


def test_a_transient_at_the_start_is_no_marker(series):
    values = 0.043 + V / 3000 - 0.2 * 0.1 ** np.arange(200)
    np.testing.assert_allclose(series({"v": values}).values[:, 0], values)
    for other in (np.r_[-9999, values], values[::-1], np.insert(values, 9, 50)):
        with pytest.raises(InputError, match="`missing`"):
            series({"v": other})


def test_only_the_columns_that_are_asked_for_can_refuse_a_file(series):
    faulty = np.where(np.arange(200) == 9, "broken", "-9999")
    table = {"id": range(200), "e2": V, "target": 2 * V, "e1": 3 * V, "e3": np.nan, "x": faulty}
    read = series(table, "Target", "e*")
    np.testing.assert_allclose(read.values, np.c_[2 * V, V, 3 * V])
    assert read.names == ["target", "e2", "e1"] and read.find("e1", "*") == [2, 0, 1]
    for column, cause in {"x": "line 11: 'broken'", "e3": "no values", "y": "columns are"}.items():
        with pytest.raises(InputError, match=cause):
            series(table, column)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"v": np.where(V > 1.9, -9999, 12_000 + 3000 * V)}, "holds -9999.*`missing`"),
        ({"time": HOURS.repeat(2)[:200]}, "Several rows have the time 2024-01-13"),
        ({"time": np.cumsum(V**2 + 0.01)}, "not evenly spaced.*`time_column`"),
        ({"time": HOURS.insert(0, pd.Timestamp(0))[:200]}, "steps after 1970"),
        ({"time": [*HOURS[:199], "noon"]}, "line 201: the time"),
        ({"time": (HOURS[0] + (HOURS - HOURS[0]) / 60).strftime("01/02/%Y %T")}, "`date_order`"),
    ],
)
def test_what_cannot_be_put_on_a_clock_is_refused(series, change, cause):
    with pytest.raises(InputError, match=cause):
        series({"time": HOURS, "v": V} | change)


def test_the_options_settle_what_was_refused(series):
    table = {"time": ["01/02/2024", "02/01/2024", "03/01/2024"], "v": [1, -9999, 3]}
    read = series(table, date_order="month-first", missing="-9999", time_column="none")
    np.testing.assert_equal(read.values, np.c_[[1, np.nan, 3]])
    table["time"] = ["01/02/2024", "02/02/2024", "03/02/2024"]
    assert series(table, date_order="day-first").clock.following(1)[0] == pd.Timestamp("2024-02-04")


def test_without_a_clock_no_row_is_lost_or_gained(series):
    np.testing.assert_equal(series({"v": [1, np.nan, 3]}).values[:, 0], [1, np.nan, 3])
    with pytest.raises(InputError, match="line 5: follows an empty row"):
        series("v\n1\n2\n\n3\n4\n")
    with pytest.raises(InputError, match=r"line 2: 'about 0\.5' is not a number"):
        series("v\nabout 0.5\n1\n2\n3\n4\n")
    with pytest.raises(InputError, match="pandas"):
        series(pd.DataFrame(V))


@pytest.mark.parametrize("cells", [('"1,037.5"', '"2,000"'), ("1 037.5", "2\xa0000")])
def test_thousands_marks_and_an_empty_first_value_lose_nothing(series, cells):
    read = series(
        "date,v\n2024-01-13,\n2024-01-14,{}\n2024-01-15,{}\n".format(*cells), separator=","
    )
    np.testing.assert_equal(read.values[:, 0], [np.nan, 1037.5, 2000])


def test_arrays_of_one_length_are_columns(tmp_path):
    savemat(tmp_path / "d.mat", {"u": V, "states": np.array([V, 2 * V]), "fs": 50})
    read = read_series(tmp_path / "d.mat", columns=["states", "u"])
    assert read.names == ["states[1]", "states[2]", "u"]
    np.testing.assert_equal(read.values, np.c_[V, 2 * V, V])


def test_only_short_gaps_between_values_are_filled():
    gap = np.nan
    values = np.c_[[gap, 0, gap, gap, 3, gap, gap, gap, 7, gap]]
    filled, was_filled = fill_short_gaps(values, longest=2)
    np.testing.assert_equal(filled[:, 0], [gap, 0, 1, 2, 3, gap, gap, gap, 7, gap])
    assert np.flatnonzero(was_filled).tolist() == [2, 3]
    assert fill_short_gaps(values, 2, hold=True)[0][1:5, 0].tolist() == [0, 0, 0, 3]


@pytest.mark.parametrize("mask", [np.sign(V[:8]).astype(int), V[:8], V[:8].reshape(4, 2)])
@pytest.mark.parametrize("options", [{}, {"index": False}, {"index": False, "header": False}])
def test_a_mask_that_pandas_saved_gains_no_entry(write, mask, options):
    path = write("mask.csv", pd.DataFrame(mask).to_csv(**options))
    np.testing.assert_equal(read_mask(path), mask.reshape(len(mask), -1))


def test_a_mask_of_bits_that_starts_with_zero_is_asked_about(write):
    with pytest.raises(InputError, match="Put a name"):
        read_mask(write("mask.csv", "0\n1\n0\n1\n"))


def test_days_without_their_year_are_not_taken_for_months(series):
    days = pd.date_range("2023-01-01", periods=200).strftime("%b-%d")
    with pytest.raises(InputError, match="unclear"):
        series({"date": days, "v": V})
