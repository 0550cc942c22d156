"""Tables with a sample in each row: long tables, streams and instruments' exports."""

import numpy as np
import pandas as pd
import pytest

from rescore.reading.parsed import LIMITS
from rescore.support.errors import InputError

RNG = np.random.default_rng(0)
X = RNG.normal(size=(4, 12, 2)).round(3)
LONG = pd.DataFrame(X.reshape(-1, 2), columns=["u", "v"]).assign(
    trial=np.repeat(["p", "q", "r", "s"], 12),
    tick=np.tile(range(12), 4),
    who=np.repeat(["ann", "bo"], 24),
    label=np.repeat(["a", "b", "a", "b"], 12),
)
STREAM = LONG[["u", "v", "label"]]
CLOCKS = {
    "numbers": LONG.tick / 4,
    "dates": pd.Timestamp("2024-01-31 23:59:55") + pd.to_timedelta(LONG.tick, "s"),
    "times of day": [f"9:59:{48 + tick}" for tick in LONG.tick],
    "nanoseconds": 1_700_000_000_000_000_000 + 1000 * LONG.tick,
}


def csv(frame, **options):
    return frame.to_csv(index=False, **options)


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("dialect", [{}, {"sep": ";", "decimal": ","}])
def test_a_long_table_in_any_order(read_text, clock, dialect):
    text = csv(LONG.assign(tick=CLOCKS[clock]).sample(frac=1, random_state=0), **dialect)
    signals = read_text(text, signal_column="trial", time_column="tick", group="who").signals
    order = np.argsort(signals.names)
    np.testing.assert_equal(signals.values[order], X)
    assert signals.labels[order].tolist() == ["a", "b", "a", "b"]
    assert signals.groups[order].tolist() == ["ann", "ann", "bo", "bo"]


def test_columns_without_names_go_by_number(read_text):
    options = {"signal_column": 3, "time_column": 4, "ignore_columns": [5], "label": "last"}
    np.testing.assert_equal(read_text(csv(LONG, header=False), **options).signals.values, X)


def test_ids_may_start_anew_for_each_person(read_text):
    text = csv(LONG.assign(trial=np.repeat([1, 2, 1, 2], 12)).rename(columns={"tick": "t"}))
    np.testing.assert_equal(read_text(text, signal_column="trial", group="who").signals.values, X)
    with pytest.raises(InputError, match=r"times repeat.* `group`"):
        read_text(text, signal_column="trial", ignore_columns="who")


def test_shuffled_rows_without_a_clock_are_asked_about(read_text):
    with pytest.raises(InputError, match="`time_column`"):
        text = csv(LONG.drop(columns=["tick", "who"]).sample(frac=1, random_state=0))
        read_text(text, signal_column="trial")


def test_a_signal_has_one_label(read_text):
    with pytest.raises(InputError, match=r"signal ann: has both the labels 'a' and 'b'.*`window`"):
        read_text(csv(LONG), signal_column="who", ignore_columns="trial,tick")


def test_windows_that_span_two_labels_are_left_out_but_predicted(read_text):
    trained = read_text(csv(STREAM), window=8, step=4)
    assert trained.signals.spans[:, 1].tolist() == [0, 4, 12, 16, 24, 28, 36, 40]
    assert trained.signals.labels.tolist() == list("aabbaabb")
    np.testing.assert_equal(trained.signals.values[3], X[1, 4:])
    assert "left out 3 window(s) that span two labels" in trained.notes
    later = read_text(csv(STREAM), "new.csv", like=trained, labelled=False)
    assert (later.signals.spans[:, 1].tolist(), set(later.signals.names)) == (
        list(range(0, 41, 4)),
        {"new.csv"},
    )


@pytest.mark.parametrize("seed", range(20))
def test_windows_are_those_of_a_plain_loop(read_text, seed):
    rng = np.random.default_rng(seed)
    size, step = rng.integers(1, 9, 2).tolist()
    labels = np.repeat(["a", *rng.choice(["a", "b", ""], 7)], [9, *rng.integers(1, 12, 7)])
    values = rng.normal(size=(len(labels), 2))
    rows = [("u", "v", "label"), *((*x, k) for x, k in zip(values, labels, strict=True))]
    signals = read_text(rows, window=size, step=step).signals
    starts = range(0, len(labels) - size + 1, step)
    starts = [at for at in starts if set(labels[at : at + size]) in ({"a"}, {"b"})]
    np.testing.assert_equal(signals.values, [values[at : at + size] for at in starts])
    assert signals.labels.tolist() == labels[starts].tolist()


def test_no_window_joins_two_people(read_text):
    text = csv(LONG[["who", "u", "v"]].assign(label="a"))
    signals = read_text(text, window=10, group="who").signals
    assert signals.groups.tolist() == ["ann", "ann", "bo", "bo"]
    np.testing.assert_equal(signals.values[2], X[2, :10])


def test_windows_are_grouped_by_recording_unless_each_class_has_only_one(write, load):
    for name in ("a/1.csv", "b/1.csv"):
        write(f"d/{name}", X[0])
    assert load("d", window=6).signals.groups is None
    write("d/b/2.csv", X[1])
    assert load("d", window=12).signals.groups.tolist() == ["a/1.csv", "b/1.csv", "b/2.csv"]
    assert load("d", window=12, group="none").signals.groups is None


def test_a_recording_shorter_than_the_window_is_named(write, load):
    write("d/a/long.csv", X[0])
    write("d/a/short.csv", X[0, :3])
    with pytest.warns(UserWarning, match="such as a/short.csv"):
        assert len(load("d", window=6).signals) == 2
    with pytest.raises(InputError, match="has 12 samples, fewer than the `window` of 13"):
        load("d", window=13)


def test_a_stream_longer_than_one_block_names_the_line_of_a_fault(read_text, monkeypatch):
    monkeypatch.setattr("rescore.reading.parsers.text.BATCH_CHARACTERS", 5000)
    rows = [(t, t * t % 7, t * t % 11, 1 + t // 6000) for t in range(12000)]
    options = {"window": 100, "time_column": "first", "label": "last"}
    values = read_text(rows, **options).signals.values
    np.testing.assert_equal(values.reshape(-1, 2), np.array(rows)[:, 1:3])
    with pytest.raises(InputError, match="line 11001: 'oops' is not a number"):
        read_text([*rows[:11000], (0, "oops", 1, 2), *rows[11000:]], **options)


def test_overlapping_windows_count_towards_the_limit(read_text, monkeypatch):
    monkeypatch.setitem(LIMITS, "values", 300)
    with pytest.raises(InputError, match="limit is 300 values"):
        read_text(csv(STREAM), window=10, step=1)


@pytest.mark.parametrize("header", [True, False])
def test_a_stream_does_not_pass_for_short_signals(read_text, header):
    with pytest.raises(InputError, match="`window` or `signal_column`"):
        read_text(csv(pd.concat([STREAM] * 3), header=header))


@pytest.mark.parametrize(
    "top",
    [
        "Model,DS-1\nInterval,0.001\nLength,12\n\nTIME,u,v\n",
        "Range,-5,5\nGain,2,2\nTime (s),u,v\n,V,V\n",
        "[Setup]\nRate: 100 Hz\n2024-01-31 12:00\n100\n[Data]\nt,u,v\n",
        "# logger 7, firmware 2\n# time,u,v\n",
        "".join(f"Setting {n},{n}\n" for n in range(150)) + "time,u,v\n",
    ],
    ids=lambda top: top[:8],
)
def test_lines_of_settings_are_skipped(write, load, top):
    write("d/a/1.csv", top + "".join(f"{t},{u},{v}\n" for t, (u, v) in enumerate(X[0])))
    contents = load("d")
    np.testing.assert_equal(contents.signals.values, X[:1])
    assert contents.description["channel_names"] == ["u", "v"]


def test_settings_need_no_header_below_them(write, load):
    write("d/a/1.csv", [("Rate", 100), ("Gain", 2), *X[0]])
    np.testing.assert_equal(load("d").signals.values, X[:1])


@pytest.mark.parametrize(
    ("names", "kept"),
    [("time,T", ["T"]), ("t,T (°C)", ["T (°C)"]), ("T,v", ["v"]), ("time,sample", ["sample"])],
)
def test_a_name_like_a_time_is_a_clock_only_if_it_runs(write, load, names, kept):
    write("d/a/1.csv", [names.split(","), *enumerate(X[0, :, 0])])
    assert load("d").description["channel_names"] == kept


def test_a_clock_of_another_name_is_asked_about(write, load):
    write("d/a/1.csv", [("uptime", "u"), *enumerate(X[..., 0].ravel())])
    with pytest.raises(InputError, match=r"'uptime' .*`time_column`"):
        load("d")
    assert load("d", measured="uptime").signals.channels == 2
    assert load("d", time_column="uptime").signals.channels == 1
    assert load("d", time_column="none").signals.channels == 2


@pytest.mark.parametrize("blank", ["\n", ",\n", "u,v\n"])
@pytest.mark.parametrize("batch", [2**20, 64])
def test_no_window_spans_two_takes(read_text, monkeypatch, blank, batch):
    monkeypatch.setattr("rescore.reading.parsers.text.BATCH_CHARACTERS", batch)
    takes = [csv(pd.DataFrame(x), header=False) for x in X]
    signals = read_text("u,v\n" + blank.join(takes), window=8).signals
    np.testing.assert_equal(signals.values, X[:, :8])
    spaced = read_text("u,v\n" + "".join(takes).replace("\n", "\n\n"), window=12).signals
    np.testing.assert_equal(spaced.values, X)


@pytest.mark.parametrize("start", [1, 400])
def test_a_point_beside_whole_numbers_may_mark_thousands(read_text, start):
    rows = [f"{987 + k % 9};{k % 7}" for k in range(start)] + ["1.001;3", "2.500;1"]
    text = "\n".join(["load;gear", *rows])
    with pytest.raises(InputError, match=r"'1.001' may have .* thousands.*`decimal`"):
        read_text(text, window=1)
    for decimal, last in {"comma": 2500, "point": 2.5}.items():
        values = read_text(
            text, window=1, decimal=decimal, missing="none", measured="*"
        ).signals.values
        assert values[-1, 0, 0] == last
    settled = read_text(text + "\n1.002,5;1", window=1, missing="none", measured="*").signals
    assert settled.values[-3:, 0, 0].tolist() == [1001, 2500, 1002.5]


def test_a_row_of_totals_is_no_sample(read_text):
    contents = read_text(csv(STREAM) + "Total,3.5,\n", window=12)
    np.testing.assert_equal(contents.signals.values, X)
    assert "left out the row 'Total' in line 50" in contents.notes


@pytest.mark.parametrize("columns", [2, 3])
def test_a_faulty_first_row_does_not_pass_for_a_setting(read_text, columns):
    text = "\n".join(["x,y,z"[: 2 * columns - 1], "FAULT" + ",1" * (columns - 1), ""])
    text += csv(pd.DataFrame(np.c_[X[0], X[1]][:, :columns])).partition("\n")[2]
    contents = read_text(text.replace("FAULT", "#DIV/0!"), window=13)
    assert contents.schema.channel_names[0] == "x" and np.isnan(contents.signals.values[0, 0, 0])
    with pytest.raises(InputError, match="line 2: 'FAULT' is not a number"):
        read_text(text, window=6)
