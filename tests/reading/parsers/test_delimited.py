import re

import numpy as np
import pandas as pd
import pytest
from reading import schema_of

from rescore.reading.layout import Layout
from rescore.reading.parsed import LIMITS
from rescore.reading.sources.signals import read
from rescore.support.errors import InputError

ROWS = "0.5,1.25,-2.5,a\n1.5,0.25,3.5,A\n2.5,0.75,0.5,NA\n0.5,4.5,1.5,a\n"
VALUES = [[0.5, 1.25, -2.5], [1.5, 0.25, 3.5], [2.5, 0.75, 0.5], [0.5, 4.5, 1.5]]
HEADED = "t1,t2,t3,Class\n" + ROWS
FRAME = pd.DataFrame(VALUES).assign(label=["a", "A", "NA", "a"])
SAME = {
    "plain": ROWS,
    "header": HEADED,
    "semicolons": HEADED.replace(",", ";").replace(".", ","),
    "tabs and decimal commas": ROWS.replace(",", "\t").replace(".", ","),
    "spaces": "  " + ROWS.replace(",", "   "),
    "windows": "\ufeff" + HEADED.replace("\n", "\r\n"),
    "blank rows": "\n" + HEADED.replace("\n", "\n,,,\n\n"),
    "title": "Run 7, March\n" + ROWS,
    "title and header": "Run 7,,,\n" + HEADED,
    "quoted": re.sub(r"[^,\n]+", lambda cell: f'"{cell[0].replace(".", ",")}"', HEADED),
    "trailing separators": HEADED.replace("\n", ",\n"),
    "pandas": FRAME.to_csv(),
    "pandas without index": FRAME.to_csv(index=False),
    "pandas without header": FRAME.to_csv(header=False),
    "label in the middle": FRAME[[0, "label", 1, 2]].to_csv(),
    "columns out of order": FRAME[[1, 0, 2, "label"]].to_csv(),
    "units": HEADED.replace("Class\n", "Class\nV,V,V,\n"),
    "text ids": FRAME.set_axis(list("pqrs")).to_csv(header=False),
}


@pytest.mark.parametrize("form", SAME)
def test_untidy_files_read_like_clean_ones(read_text, form):
    signals = read_text(SAME[form]).signals
    assert signals.values[..., 0].tolist() == VALUES
    assert signals.labels.tolist() == ["a", "A", "NA", "a"]


def test_excel_unicode_text(read_text):
    signals = read_text(HEADED.replace(",", "\t"), "DATA.TXT", encoding="utf-16").signals
    assert signals.values[..., 0].tolist() == VALUES


def test_gaps_stay_and_padding_goes(read_text):
    contents = read_text("1.0\t0.5\tNaN\t2.5\n2.0\t0.5\tNaN\tNaN\n1.0\t\t1.5\n")
    np.testing.assert_equal(
        [signal[:, 0] for signal in contents.signals.values],
        [[0.5, np.nan, 2.5], [0.5], [np.nan, 1.5]],
    )
    assert (contents.layout.label, contents.signals.labels.tolist()) == ("first", ["1", "2", "1"])


def test_classes_stand_out_among_whole_numbers(read_text):
    table = np.c_[np.random.default_rng(0).integers(100, size=(30, 5)), np.arange(30) % 3]
    assert read_text(pd.DataFrame(table).to_csv(index=False, header=False)).layout.label == "last"


@pytest.mark.parametrize("word", ["other", "Total"])
def test_a_word_among_numbered_classes_is_pointed_out(read_text, word):
    assert repr(word) in " ".join(read_text(f"1,0.5,1.5\n2,1.5,2.5\n{word},2.5,4.5\n").notes)


def test_options_settle_ambiguity(read_text):
    signals = read_text("7,1,0.5,1\n8,2,1.5,2\n", label="first", ignore_columns="first").signals
    assert signals.labels.tolist() == ["1", "2"]
    assert signals.values[..., 0].tolist() == [[0.5, 1], [1.5, 2]]


@pytest.mark.parametrize(
    ("row", "label", "values"),
    [("1,5,2", "none", [1, 5, 2]), ("1,5,7,2", "last", [1, 5, 7]), ("1,5,7,9", "first", [5, 7, 9])],
)
def test_training_data_settles_a_single_row(read_text, row, label, values):
    contents = read_text(row, like=schema_of(3, 1, "12", "last"))
    assert (contents.layout.label, contents.signals.values.ravel().tolist()) == (label, values)


def test_a_model_with_channels_reads_one_recording(read_text):
    contents = read_text("time,x,y\n0,1,2\n1,3,4\n", like=schema_of(None, 2, "a", "label"))
    assert contents.signals.values.tolist() == [[[1, 2], [3, 4]]]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\n\n" + ROWS.replace("0.25", "0.2x"), "data.csv, line 4: '0.2x' is not a number"),
        (ROWS.replace("0.25", "1_0"), "line 2: '1_0' is not a number"),
        (ROWS.replace("0.25", "inf"), "line 2: a value is infinite"),
        (ROWS.replace(",A", ","), "line 2: the label is missing"),
        (ROWS + "NaN,,,a", "line 5: the signal has no values"),
        (HEADED + "1,2,3,4,a", "line 6: more cells than the 4 names"),
        (ROWS + "\0", "line 5: not UTF-8"),
        ("1,0.5,0.5,2\n2,0.5,1.5,1\n", "option `label`"),
        ("a\t1,234\t12\nb\t7\t2,500\n", "line 1: '1,234' .* option `decimal`"),
        ("0,1,2,3\n5.5,3.5,1.5,1\n", "line 1: .* option `header`"),
        ("age,t1,t2,label\n30,0.5,1.5,a\n", "'age' .* `ignore_columns`"),
        ("time,x,y,label\n0,0.5,1.5,a\n", "a row for each time step"),
        ("", "no rows of numbers"),
    ],
)
def test_errors_name_the_place_and_cause(read_text, text, message):
    with pytest.raises(InputError, match=message):
        read_text(text)


@pytest.mark.parametrize("unit", ["bytes", "values", "signals", "lines", "characters in a line"])
def test_limits(read_text, monkeypatch, unit):
    monkeypatch.setitem(LIMITS, unit, 3)
    with pytest.raises(InputError, match=f"limit is 3 {unit}"):
        read_text(ROWS)


def test_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: No such file"):
        read(tmp_path / "absent.csv", Layout())


@pytest.mark.parametrize("seed", range(30))
def test_pandas_reads_a_long_table_as_the_csv_module_does(write, load, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    rows = [[t, *rng.normal(size=2), "007" if t < 20 else '"a\nb"'] for t in range(40)]
    faults = ["", "NaN", "n/A", "?", "inf", "1_0", "oops", "1,2", "\n,,,\n", "\n", " 2 "]
    rows[rng.integers(10, 40)][rng.integers(1, 3)] = faults[seed % len(faults)]
    rows.insert(rng.integers(10, 40), [[], ["", "", "", ""], ["  "]][seed % 3])
    path = write("d.csv", [["t", "u", "v", "label"], *rows] if seed % 2 else rows)

    def outcome():
        try:
            signals = load(path, window=5, time_column="first", label="last").signals
        except (InputError, UserWarning) as error:
            return str(error)
        return signals.values, signals.labels

    cell_by_cell = outcome()  # A file of one batch is never given to pandas.
    monkeypatch.setattr("rescore.reading.parsers.text.BATCH_CHARACTERS", 300)
    np.testing.assert_equal(outcome(), cell_by_cell)
