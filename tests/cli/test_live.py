import functools
import io
import signal
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from commands import succeeding, table
from numpy.testing import assert_allclose

from rescore.cli import main

SECONDS = np.arange(600) / 50
PHASE = np.cumsum(np.repeat([0.3, 1.1], 300))[:, None] + [0, 1]
VALUES = np.random.default_rng(0).normal(np.sin(PHASE) * [1, 5], 0.1)
RECORDING = pd.DataFrame({"time": SECONDS, "x": VALUES[:, 0], "y": VALUES[:, 1]})
NEW = RECORDING[250:350]
CELL_FAULTS = [b"5.1,oops,1", b"5,inf,1", b"5.1,-9999,1"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("live")
    labelled = RECORDING.assign(label=np.repeat(["slow", "=fast"], 300))
    labelled.to_csv(folder / "train.csv", index=False)
    succeeding(f"fit {folder}/train.csv -o {folder}/m --window 20 --step 10")
    return folder / "m"


class Trickle(io.BytesIO):
    """Delivers a few bytes at a time, as a serial port does."""

    def read1(self, _=-1):
        return self.read(37)


def live(model, text, *flags):
    data = text.encode() if isinstance(text, str) else text
    command = ["predict", str(model), "-", *flags]
    return CliRunner().invoke(main, command, Trickle(data), catch_exceptions=False)


def batch(model, frame):
    frame.to_csv("new.csv", index=False)
    return table(succeeding(f"predict {model} new.csv"))


def assert_same(rows, expected):
    assert rows.start.tolist() == expected.first_sample.tolist()
    assert rows.label.tolist() == expected.label.tolist()
    assert_allclose(rows.probability, expected.probability, rtol=1e-3)
    assert_allclose(rows.typicality, expected.typicality, atol=0.02)


@pytest.mark.parametrize(
    "text",
    [
        NEW.to_csv(index=False),
        NEW.to_csv(index=False, header=False),
        NEW[["x", "y"]].to_csv(index=False, header=False, sep=" ").strip(),
        NEW.assign(label="slow")[["y", "label", "x"]].to_csv(index=False),
        "\ufeffLogger 2\r\n\r\n"
        + NEW.to_csv(index=False, sep=";", decimal=",", lineterminator="\r\n"),
    ],
    ids=["header", "no header", "bare", "other order", "spreadsheet"],
)
def test_the_rows_equal_those_of_a_file(model, text):
    result = live(model, text)
    assert_same(table(result), batch(model, NEW))
    assert "Warning" not in result.stderr and "'=fast" in result.stdout


@pytest.mark.parametrize("row", [1, 3, 39, 60])
def test_a_malformed_line_is_reported_and_is_a_gap(model, row):
    with_gap = NEW.copy()
    with_gap.iloc[row, 1:] = np.nan
    expected = batch(model, with_gap)
    for fault in (b"5.1,0.3", b"5,1,2,3,4", b'"5.1,1', b"\xff\x00\x1b", *CELL_FAULTS):
        lines = NEW.to_csv(index=False).encode().splitlines()
        lines[row + 1] = fault
        result = live(model, b"\n".join(lines))
        assert result.stderr.count("Warning") == 1 and f"line {row + 2}:" in result.stderr, fault
        assert_same(table(result), expected)


@pytest.mark.parametrize("as_dates", [False, True])
def test_no_window_spans_a_pause(model, as_dates):
    seconds = NEW.time + np.where(np.arange(100) < 55, 0, 60)
    clock = pd.Timestamp("2024-01-01") + pd.to_timedelta(seconds, "s") if as_dates else seconds
    result = live(model, NEW.assign(time=clock).to_csv(index=False))
    assert table(result).start.tolist() == [0, 10, 20, 30, 55, 65, 75]
    assert "line 57: the clock pauses" in result.stderr


@pytest.mark.parametrize(
    "clock",
    [
        np.where(np.arange(100) < 60, np.arange(100), np.arange(100) // 10 * 10) / 50,
        pd.date_range("2024-01-01 23:59:59", periods=100, freq="20ms").strftime("%H:%M:%S.%f"),
    ],
    ids=["grows coarse", "passes midnight"],
)
def test_an_odd_clock_is_no_pause(model, clock):
    result = live(model, NEW.assign(time=clock).to_csv(index=False))
    assert len(table(result)) == 9 and "Warning" not in result.stderr


@pytest.mark.parametrize("pace", [0.5, 2])
def test_another_sampling_rate_is_resampled_as_in_a_file(model, pace):
    later = NEW.assign(time=NEW.time * pace)
    result = live(model, later.to_csv(index=False))
    assert_same(table(result), batch(model, later))
    assert table(result).start[1] == 10 / pace and "times the training rate" in result.stderr


@pytest.mark.parametrize("packet", [4, 9, 10, 19])
def test_a_stream_has_the_pauses_of_a_file(model, packet):
    rows = np.arange(300)
    later = RECORDING[:300].assign(time=rows // packet * packet / 50 + rows % packet / 1e3)
    later.loc[170:, "time"] += 9
    rows = table(live(model, later.to_csv(index=False)))
    assert rows.start.tolist() == [*range(0, 160, 10), *range(170, 290, 10)]
    assert_same(rows, batch(model, later))


@pytest.mark.parametrize("separator", [",", " "])
def test_start_up_text_is_skipped_however_long(model, separator):
    text = "".join(f"boot step {k} of 300\nGain {k}\nCAL,{k},3\nWait, please\n" for k in range(300))
    header, body = NEW[["y", "x"]].to_csv(index=False, sep=separator).split("\n", 1)
    for lines in (f"{text}{header}\n{body}", f"{header}\n{text}\n{body}"):
        assert_same(table(live(model, lines)), batch(model, NEW))


def test_an_empty_line_ends_a_take_where_there_is_no_clock(model):
    takes = [part.to_csv(index=False, header=False) for part in (NEW[:25], NEW[25:50])]
    text = "\n".join(takes).replace("\r", "")
    bare = "\n".join(line.partition(",")[2] for line in text.split("\n"))
    assert table(live(model, bare)).start.tolist() == [0, 25]


def test_a_window_of_nothing_but_gaps_gets_an_empty_label(model):
    result = live(model, "x,y\n" + "0.5,1\n" * 20 + "nan,nan\n" * 20)
    assert result.stdout.splitlines()[-1] == "20,40,,,,True" and "but gaps" in result.stderr


def test_step_and_reject_apply(model):
    rows = table(live(model, "x,y\n" + "0,0\n" * 30, "--step", "5", "--reject", "0.2"))
    assert rows.end.tolist() == [20, 25, 30] and rows.unfamiliar.all() and rows.label.isna().all()


@pytest.mark.parametrize(
    "text, status, message",
    [
        ("", 1, "no rows of numbers"),
        ("time,x,y\n" + "0.1,2.5C,7\n" * 200, 1, "'2.5C' is not a number"),
        ("x,y\n0.5,1.5\n", 0, "ended before a window of 20"),
        ("x,y\n" + "50,300\n" * 30, 1, "far outside the training range"),
        ("x,y\n" + "0.5,1\n" * 30 + "oops\n" * 99, 1, "its last 99 lines cannot be read"),
        ("x,z\n0.5,1.5\n", 1, "lacks the channel 'y'"),
        ("0.5\n1.5\n", 1, "the model has 2 channel(s)"),
        ("hello\nthere\n", 1, "no rows of numbers"),
    ],
)
def test_input_that_gives_no_window_is_explained(model, text, status, message):
    result = live(model, text)
    assert result.exit_code == status and message in result.stderr


@pytest.mark.parametrize("ending", ["Ctrl-C", "closed pipe"])
def test_a_row_is_flushed_at_once_and_the_command_ends_quietly(model, ending):
    command = [sys.executable, "-c", "from rescore.cli import main; main()", "predict", model, "-"]
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    window = NEW[["x", "y"]][:20].to_csv(index=False, header=False)
    # Tests that were started in the background would pass on that SIGINT is ignored.
    heed_ctrl_c = functools.partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    with subprocess.Popen(command, text=True, preexec_fn=heed_ctrl_c, **pipes) as process:
        print(window, end="", file=process.stdin, flush=True)
        assert process.stdout.readline().startswith("start,end,label")
        assert process.stdout.readline().startswith("0,20,slow")
        if ending == "Ctrl-C":
            process.send_signal(signal.SIGINT)
        else:
            process.stdout.close()
            print(window, end="", file=process.stdin, flush=True)
        process.wait(60)
        assert process.stderr.read().splitlines()[1:] == []
