"""Each container, as a single file and as the recordings of a folder."""

import gzip
import re
import zipfile
from pathlib import Path

import h5py
import numpy as np
import openpyxl
import pandas as pd
import pytest
import soundfile
from scipy.io import savemat

from rescore.reading.parsed import LIMITS
from rescore.reading.sources.series import read_series
from rescore.support.errors import InputError

X = np.random.default_rng(0).normal(size=(4, 10, 2)).round(3)
Y = ["a", "bc", "a", "bc"]


def save_73(path, **arrays):
    """As MATLAB does: axes reversed, text as UTF-16, and cells as references."""

    def store(name, value):
        if isinstance(value, list):
            cells = [[store(f"#refs#/{name}{n}", cell).ref] for n, cell in enumerate(value)]
            kind, value = "cell", np.array(cells, h5py.ref_dtype)
        elif isinstance(value, str):
            kind, value = "char", np.frombuffer(value.encode("utf-16-le"), "<u2")[:, None]
        else:
            kind, value = "double", np.atleast_2d(value).T
        item = file.create_dataset(name, data=value, compression="gzip")
        item.attrs["MATLAB_class"] = np.bytes_(kind)
        return item

    with h5py.File(path, "w", userblock_size=512) as file:
        for name, value in arrays.items():
            store(name, value)
    with Path(path).open("r+b") as file:
        file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\x00\x02IM")


def gzipped(path):
    packed = Path(f"{path}.gz")
    packed.write_bytes(gzip.compress(Path(path).read_bytes()))
    Path(path).unlink()
    return packed


SAVERS = {
    "text.csv": lambda path, x: np.savetxt(path, x),
    "array.npy": np.save,
    "arrays.npz": lambda path, x: np.savez_compressed(path, volts=x, rate=50),
    "five.mat": lambda path, x: savemat(path, {"volts": x, "rate": 50}, do_compression=True),
    "seven.mat": lambda path, x: save_73(path, volts=x, rate=50.0),
    "book.xlsx": lambda path, x: pd.DataFrame(x).to_excel(path, header=False, index=False),
    "sound.wav": lambda path, x: soundfile.write(path, x, 8000, "DOUBLE"),
}


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("pack", [Path, gzipped])
def test_recordings_in_any_container(load, name, pack):
    for number, label in enumerate(Y):
        Path("d", label).mkdir(parents=True, exist_ok=True)
        SAVERS[name](path := f"d/{label}/{number}{name}", X[number])
        last = pack(path)
    trained = load("d")
    np.testing.assert_equal(trained.signals.values, X[[0, 2, 1, 3]])
    assert trained.signals.labels.tolist() == sorted(Y)
    np.testing.assert_equal(load(last, trained).signals.values, X[3:])
    np.testing.assert_equal(load(last, window=5).signals.values, X[3].reshape(2, 5, 2))


@pytest.mark.parametrize("name", SAVERS)
@pytest.mark.parametrize("unit", ["bytes", "values"])
def test_limits_hold_after_decompression(load, monkeypatch, name, unit):
    SAVERS[name](name, np.ones((2000, 2)))
    monkeypatch.setitem(LIMITS, unit, 3000)
    with pytest.raises(InputError, match=f"limit is 3,000 {unit}"):
        load(gzipped(name), window=10)


@pytest.mark.parametrize("name", [name for name in SAVERS if name != "text.csv"])
def test_a_damaged_container_is_named(load, name):
    SAVERS[name](name, X[0])
    Path(name).write_bytes(Path(name).read_bytes()[: 30 if "wav" in name else 150])
    with pytest.raises(InputError, match=f"{name}: not a readable"):
        load(name)


def test_a_gzipped_file_that_ends_early_is_refused(write, load):
    path = gzipped(write("d.csv", X[0]))
    path.write_bytes(path.read_bytes()[:-6])
    with pytest.raises(InputError, match="not a readable gzip"):
        load(path)


def test_matlab_73_with_cells(load):
    save_73("d.mat", X=X, y=Y)
    np.testing.assert_equal(load("d.mat").signals.values, X)
    save_73("d.mat", X=[X[0], X[1, :9]], y=Y[:2])
    signals = load("d.mat").signals
    np.testing.assert_equal(signals.values, [X[0], X[1, :9]])
    assert signals.labels.tolist() == Y[:2]


def test_matlab_73_reads_no_other_file(write, load):
    save_73("d.mat", y=Y)
    with h5py.File("d.mat", "a") as file:
        file.create_dataset("X", (2, 4), "u1", external=[(write("other", "12345678"), 0, 8)])
    with pytest.raises(InputError, match="cannot tell the signals"):
        load("d.mat")


def test_a_pair_of_npy_files(load):
    np.save("X.npy", X)
    np.save("y.npy", Y)
    trained = load("X.npy", label_table="y.npy")
    np.testing.assert_equal(trained.signals.values, X)
    assert (trained.signals.labels.tolist(), trained.schema.rows) == (Y, None)


@pytest.mark.parametrize("shape", [(10,), (10, 1), (1, 10)])
def test_one_new_recording_as_an_array(load, shape):
    np.savez("train.npz", X=X[..., 0], y=Y, who=[1, 1, 2, 2])
    np.save("new.npy", X[0, :, 0].reshape(shape))
    trained = load("train.npz", group="who")
    assert trained.schema.rows == "signals" and trained.signals.groups.tolist() == list("1122")
    np.testing.assert_equal(load("new.npy", trained).signals.values, X[:1, :, :1])


def test_a_stream_as_arrays(load):
    savemat("d.mat", {"X": X.reshape(-1, 2), "y": np.repeat([1, 2, 1, 2], 10)})
    np.save("d.npy", np.c_[range(40), X.reshape(-1, 2), np.repeat([1, 2, 1, 2], 10)])
    for path, options in (("d.mat", {}), ("d.npy", {"time_column": "first", "label": "last"})):
        signals = load(path, window=10, **options).signals
        assert (signals.values == X).all() and signals.labels.tolist() == list("1212")


def test_vectors_of_one_length_are_named_channels(load):
    Path("d/a").mkdir(parents=True)
    savemat("d/a/1.mat", {"t": np.arange(10), "x": X[0, :, 0], "y": X[0, :, 1]})
    savemat("d/a/2.mat", {"y": X[1, :, 1], "x": X[1, :, 0]})
    np.testing.assert_equal(load("d").signals.values, X[:2])


@pytest.mark.parametrize("others", [{"Fs": 8192}, {"t": np.arange(10) / 4}])
def test_a_recording_may_be_called_y(load, others):
    Path("d/a").mkdir(parents=True)
    savemat("d/a/1.mat", {"y": X[0, :, 0], **others})
    for contents in (load("d"), load("d/a/1.mat", load("d"))):
        np.testing.assert_equal(contents.signals.values, X[:1, :, :1])


def test_channels_first_is_asked_about(load):
    np.savez("d.npz", X=(turned := np.tile(X, (1, 3, 5)).transpose(0, 2, 1)), y=Y)
    with pytest.raises(InputError, match=r"10 time step.* 30 channels.*`axes`"):
        load("d.npz")
    np.testing.assert_equal(load("d.npz", axes="channels-time").signals.values, turned.mT)


def test_a_workbook_with_a_title_totals_and_another_sheet(load):
    book = openpyxl.Workbook()
    rows = [
        [label, *x] for label, x in zip(["007", 1, 1.0, "1.10"], X[..., 0].tolist(), strict=True)
    ]
    for row in [["Trial 3"], [], ["Class", *range(10)], *rows, [], ["Total", "=SUM(B4:B7)"]]:
        book["Sheet"].append(row)
    book.create_sheet("notes", 0).append(["windy"])
    book.save("d.xlsx")
    signals = load("d.xlsx").signals
    np.testing.assert_equal(signals.values, X[..., :1])
    assert signals.labels.tolist() == ["007", "1", "1", "1.10"]
    for row in rows[:2]:
        book["notes"].append(row)
    book.save("d.xlsx")
    with pytest.raises(InputError, match="`sheet` to one of notes, Sheet"):
        load("d.xlsx")
    assert len(load("d.xlsx", sheet="sheet").signals) == 4


def respelt_workbook(rows, changes):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save("plain.xlsx")
    with zipfile.ZipFile("plain.xlsx") as plain, zipfile.ZipFile("d.xlsx", "w") as changed:
        for name in plain.namelist():
            text = f"{name}\0{plain.read(name).decode()}"
            for old, new in changes.items():
                text = re.sub(old, new, text)
            changed.writestr(*text.split("\0"))
    return "d.xlsx"


def test_a_workbook_may_name_its_main_part_otherwise(load):
    path = respelt_workbook([["a", 0.5, 1.5]], {r"workbook\.xml": "workbook2.xml"})
    assert load(path).signals.values.ravel().tolist() == [0.5, 1.5]


def test_formulas_that_a_script_stored_as_zeros_are_refused(load):
    rows, zeros = [["a", 0.5, 1.5, "=B1-B1"]], {"<v ?/>|<v></v>": "<v>0</v>"}
    with pytest.raises(InputError, match="cell D1: the formula has no stored value"):
        load(respelt_workbook(rows, zeros))
    calculated = respelt_workbook(rows, zeros | {'fullCalcOnLoad="1"': ""})
    assert load(calculated).signals.values.ravel().tolist() == [0.5, 1.5, 0]


def test_text_that_starts_like_parquet_is_text(read_text):
    assert read_text("PAR1,PAR2,label\n0.5,1.5,a\n").schema.column_names == ["PAR1", "PAR2"]


def tone(rate):
    return 0.5 * np.sin(2 * np.pi * 440 * np.arange(rate // 10) / rate)


@pytest.mark.parametrize(
    ("rate", "kind", "channels"),
    [(8000, "PCM_U8", 1), (44100, "PCM_24", 1), (16000, "FLOAT", 2), (4000, "PCM_32", 1)],
)
def test_sound_is_brought_to_the_models_rate_type_and_channels(load, rate, kind, channels):
    Path("d/a").mkdir(parents=True)
    soundfile.write("d/a/1.wav", tone(8000), 8000, "PCM_16")
    soundfile.write("d/a/2.WAV", np.tile(tone(rate)[:, None], channels), rate, kind)
    trained = load("d")
    assert (trained.description["sample_rate"], trained.description["is_sound"]) == (8000, True)
    for values in (trained.signals.values[1], load("d/a/2.WAV", trained).signals.values[0]):
        np.testing.assert_allclose(values[30:-30, 0], tone(8000)[30:-30], atol=0.01)


@pytest.mark.parametrize(
    ("name", "start", "kind"),
    [
        ("d.csv", b"\xd0\xcf\x11\xe0\0", r"Excel 97 \(.xls\)"),
        ("d.mp3", b"\xff\xfb\x90\0", "MP3"),
        ("d.pkl", b"\x80\x04\x95", "pickle"),
        ("d.json", b'[{"x": 1, "y": 2}]', "JSON"),
        ("d.edf", b"0       patient".ljust(600), "EDF"),
    ],
)
def test_a_format_that_is_not_read_is_named(load, name, start, kind):
    Path(name).write_bytes(start)
    with pytest.raises(InputError, match=f"{kind} files are not read"):
        load(name)


def test_a_zip_archive_and_a_folder_of_mp3_are_named(write, load):
    with zipfile.ZipFile("d.zip", "w") as archive:
        archive.writestr("a.csv", "1,2")
    with pytest.raises(InputError, match="zip archives are not read"):
        load("d.zip")
    write("d/a/1.mp3", "")
    with pytest.raises(InputError, match="MP3 files are not read"):
        load("d")


@pytest.mark.parametrize("cells", [["C2"], ["C2", "C3"], ["A3"]])
def test_a_formula_that_was_never_calculated_is_refused(load, cells):
    book = openpyxl.Workbook()
    for row in [["label", "t1", "t2"], ["a", 0.5, 1.5], ["b", 2.5, 3.5]]:
        book.active.append(row)
    for cell in cells:
        book.active[cell] = "=B2"
    book.save("d.xlsx")
    with pytest.raises(InputError, match=f"cell {cells[0]}: .* recalculate it, and save"):
        load("d.xlsx")


@pytest.mark.parametrize(("order", "mark"), [("<", b"\0\1IM"), (">", b"\1\0MI")])
def test_matlab_in_either_byte_order_with_a_cell_of_no_bytes(load, order, mark):
    def element(kind, data):
        return np.array([kind, len(data)], f"{order}u4").tobytes() + data + bytes(-len(data) % 8)

    def variable(name, array_class, shape, contents):
        flags, sizes = (np.array(x, f"{order}u4").tobytes() for x in ([array_class, 0], shape))
        return element(14, element(6, flags) + element(5, sizes) + element(1, name) + contents)

    signals = variable(b"X", 6, X.shape, element(9, X.astype(f"{order}f8").tobytes("F")))
    notes = variable(b"notes", 1, (1, 1), element(14, b""))
    Path("d.mat").write_bytes(b"MATLAB 5.0".ljust(124) + mark + signals + notes)
    np.testing.assert_equal(load("d.mat").signals.values, X)


def test_parquet_is_read_as_the_same_table_in_text(load):
    times = pd.date_range("2024-01-01", periods=40, freq="s", tz="UTC")
    long = pd.DataFrame(np.concatenate(X), times, ["u", "v"]).astype({"v": "Float64"})
    long.iloc[3, 1] = None
    long = long.assign(label=pd.Categorical(np.repeat(Y, 10)), id=np.repeat(range(4), 10))
    wide = pd.DataFrame(X[..., 0]).add_prefix("t").assign(label=Y)
    for table, options in [(wide, {}), (long, {"signal_column": "id"})]:
        table.to_parquet("d.parquet")
        table.to_csv("d.csv")
        own, text = (load(name, **options).signals for name in ("d.parquet", "d.csv"))
        np.testing.assert_equal([own.values, own.labels], [text.values, text.labels])
    series = read_series(Path("d.parquet"))
    np.testing.assert_equal(series.values, np.concatenate(text.values))
    assert list(series.clock.times) == list(times)


def test_hdf5_holds_signals_or_a_series(load):
    with h5py.File("d.h5", "w") as file:
        for part in ("train", "test"):
            file[f"{part}/X"], file[f"{part}/y"] = X, list(map(str, Y))
        file["elsewhere"] = h5py.ExternalLink("other.h5", "/")
    contents = load("d.h5")
    np.testing.assert_equal(contents.test.values, X)
    assert contents.test.labels.tolist() == list(map(str, Y))
    with h5py.File("d.h5", "w") as file:
        file["run/states"], file["rate"] = X[0], 50
        file["run/log"] = np.rec.fromarrays([np.arange(10), X[1, :, 0]], names="time,drive")
    series = read_series(Path("d.h5"), columns=["drive", "states"])
    np.testing.assert_equal(series.values, np.c_[X[1, :, 0], X[0]])
    assert series.clock.name == "time"
