"""Channels and columns are judged by their values, in every layout."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from rescore.support.errors import InputError

NOISE = np.random.default_rng(0).normal(size=(24, 30, 2)).round(3)
LABELS = ["a", "b"] * 12
TICKS = np.arange(24 * 30).reshape(24, 30)
SUSPECTS = {
    "only rises": 1.7e9 + TICKS / 50 + NOISE[..., 0] / 1000,
    "straight line": 1.7e9 + (TICKS + NOISE[..., 0]) / 50,
    "only falls": -TICKS,
    "equal steps": TICKS % 16,
    "constant within a signal": TICKS // 30 % 5,
}


def save(form, values):
    """Write the signals in one layout, and return the path, the options and the third's name."""
    if form == "arrays":
        np.savez("d.npz", X=values, y=LABELS)
        return "d.npz", {}, "channel 3"
    tables = [pd.DataFrame(x, columns=["u", "v", "w"]).assign(time=range(30)) for x in values]
    if form == "folder":
        for number, table in enumerate(tables):
            Path("d", LABELS[number]).mkdir(parents=True, exist_ok=True)
            table.to_csv(f"d/{LABELS[number]}/{number}.csv", index=False)
        return "d", {"time_column": "time"}, "'w'"
    long = pd.concat(tables).assign(label=np.repeat(LABELS, 30), id=TICKS.ravel() // 30)
    if form == "stream":
        long = long.drop(columns=["id", "time"])
    long.to_csv("d.csv", index=False)
    return "d.csv", {"window": 30} if form == "stream" else {"signal_column": "id"}, "'w'"


@pytest.mark.parametrize("reason", SUSPECTS)
@pytest.mark.parametrize("form", ["arrays", "folder", "long", "stream"])
def test_a_channel_that_is_no_measurement_is_named(load, form, reason):
    path, options, name = save(form, np.dstack([NOISE, SUSPECTS[reason]]))
    with pytest.raises(InputError, match=f"{name} .*`measured`"):
        load(path, **options)
    assert load(path, **options, measured=name.strip("'").split()[-1]).signals.channels == 3


def test_a_channel_without_values_is_named(load):
    path, options, name = save("long", np.dstack([NOISE, TICKS * np.nan]))
    with pytest.warns(UserWarning, match=f"{name} has no values"):
        load(path, **options)


def test_a_second_clock_is_left_out(write, load):
    write("d/a/1.csv", [("time", "elapsed", "u"), *np.c_[TICKS[0] + 1e9, TICKS[0], NOISE[0, :, 0]]])
    contents = load("d", time_column="elapsed")
    assert contents.schema.channel_names == ["u"] and "left out the column 'time'" in contents.notes


@pytest.mark.parametrize(
    ("column", "reason"), [(np.arange(24) * 60.5, "runs one way"), (np.arange(24) % 5, "whole")]
)
def test_a_stray_column_among_time_steps_is_named(read_text, column, reason):
    rows = [
        (k, x[0], stray, *x[1:]) for k, stray, x in zip(LABELS, column, NOISE[..., 0], strict=True)
    ]
    with pytest.raises(InputError, match=f"column 3 .*{reason}"):
        read_text(rows)
    assert read_text(rows, measured="3").signals.steps == 31
    assert read_text(rows, ignore_columns="3").signals.steps == 30


def test_signals_that_all_rise_are_no_clocks(load):
    np.savez("d.npz", X=np.abs(NOISE).cumsum(axis=1), y=LABELS)
    assert load("d.npz").signals.channels == 2


def test_several_markers_on_one_side_are_asked_about(load):
    values = 4 + NOISE / 3
    values[:, 3, 0], values[:, 9, 0] = -9999, -8888
    np.savez("d.npz", X=values, y=LABELS)
    with pytest.raises(InputError, match="holds -9999"):
        load("d.npz")
    with pytest.raises(InputError, match="holds -8888"):
        load("d.npz", missing="-9999")
    assert np.isnan(load("d.npz", missing="-9999 -8888").signals.values).sum() == 48
