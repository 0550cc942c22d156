"""Random signals, written in every layout and format, are read back or the cause is named."""

import gzip
import os
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import soundfile
from scipy.io import savemat

ROUNDS = int(os.environ.get("RESCORE_ROUND_TRIPS", "6"))
START = pd.Timestamp("2024-03-31 23:59:50")
STAMPS = ["%Y-%m-%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S.%fZ", "%H:%M:%S", "%d/%m/%Y %H:%M:%S"]
DIALECTS = [{}, {"sep": "\t"}, {"sep": ";", "decimal": ","}, {"sep": "|", "encoding": "utf-16"}]


class Writer:
    """Draws signals, and the format, the clock and the order of rows and columns to save them."""

    def __init__(self, seed):
        self.rng = rng = np.random.default_rng(seed)
        shape = rng.integers(4, 7), rng.integers(16, 24), rng.integers(1, 4)
        self.values = rng.normal(size=shape).round(5)
        self.labels = np.resize(rng.permutation(["walk", "sit", "run"])[:2], shape[0]).tolist()
        self.clock, self.is_backwards = rng.integers(len(STAMPS) + 2), rng.random() < 0.5
        self.suffix = rng.choice([".csv", ".csv", ".txt.gz", ".xlsx"])
        self.dialect = DIALECTS[rng.integers(len(DIALECTS))]

    def samples(self, values):
        seconds = np.arange(len(values))
        stamps = START + pd.to_timedelta(seconds, "s")
        clocks = [*map(stamps.strftime, STAMPS), seconds / 4, START.value + 10**6 * seconds]
        table = pd.DataFrame(values, columns=list("uvw")[: values.shape[1]])
        return table.assign(time=clocks[self.clock])

    def save(self, stem, table):
        """Save a table with its columns shuffled."""
        path = Path(f"{stem}{self.suffix}")
        path.parent.mkdir(parents=True, exist_ok=True)
        table = table.sample(frac=1, axis=1, random_state=self.rng)
        if self.suffix == ".xlsx":
            table.to_excel(path, index=False)
        else:
            table.to_csv(path, index=False, **self.dialect)
        return path

    def in_time(self, table):
        return table[::-1] if self.is_backwards else table

    def rows(self):
        count, steps, channels = self.values.shape
        names = [f"{channel}{step}" for step in range(steps) for channel in "uvw"[:channels]]
        table = pd.DataFrame(self.values.reshape(count, -1), columns=names)
        return self.save("d", table.assign(label=self.labels)), {"channels": channels}

    def long(self):
        pairs = enumerate(zip(self.values, self.labels, strict=True))
        table = pd.concat(self.samples(x).assign(take=n, label=k) for n, (x, k) in pairs)
        shuffled = table.sample(frac=1, random_state=self.rng)
        return self.save("d", shuffled), {"signal_column": "take"}

    def stream(self):
        steps = self.values.shape[1]
        table = self.samples(np.concatenate(self.values)).assign(
            label=np.repeat(self.labels, steps)
        )
        return self.save("d", self.in_time(table)), {"window": steps}

    def folder(self):
        for number, (values, label) in enumerate(zip(self.values, self.labels, strict=True)):
            self.save(f"d/{number}_{label}", self.in_time(self.samples(values)))
        return "d", {"pattern": "{take}_{label}" + self.suffix}

    def sounds(self):
        Path("d").mkdir(exist_ok=True)
        for number, (values, label) in enumerate(zip(self.values, self.labels, strict=True)):
            soundfile.write(f"d/{number}_{label}.wav", values, 8000, "DOUBLE")
        return "d", {"pattern": "{take}_{label}.wav"}

    def arrays(self):
        axes = "channels-time" if self.is_backwards else "time-channels"
        arrays = {"X": self.values.mT if self.is_backwards else self.values, "y": self.labels}
        if self.suffix == ".csv":
            savemat("d.mat", arrays)
            return "d.mat", {"axes": axes}
        np.savez("d.npz", **arrays)
        return "d.npz", {"axes": axes}

    def text(self, head, line):
        lines = [line(x.T.tolist(), k) for x, k in zip(self.values, self.labels, strict=True)]
        Path("d.gz").write_bytes(gzip.compress("\n".join([*head, *lines]).encode()))
        return "d.gz", {}

    def ts(self):
        def line(channels, label):
            pairs = (self.in_time([f"({t},{x})" for t, x in enumerate(xs)]) for xs in channels)
            return ":".join([*map(",".join, pairs), label])

        return self.text(["@timeStamps true", "@classLabel true walk sit run", "@data"], line)

    def arff(self):
        def line(channels, label):
            return repr("\n".join(",".join(map(str, xs)) for xs in channels)) + f",{label}"

        inner = [f"@attribute t{step} real" for step in range(self.values.shape[1])]
        head = ["@relation r", "@attribute x relational", *inner, "@end x"]
        return self.text([*head, "@attribute gait {walk,sit,run}", "@data"], line)

    def libsvm(self):
        def line(channels, label):
            return " ".join([label, *(f"{i}:{x}" for i, x in enumerate(np.ravel(channels), 1))])

        return self.text([], line)[0], {"channels": self.values.shape[2], "axes": "channels-time"}


LAYOUTS = ["rows", "long", "stream", "folder", "sounds", "arrays", "ts", "arff", "libsvm"]


@pytest.mark.parametrize("seed", range(ROUNDS))
@pytest.mark.parametrize("layout", LAYOUTS)
def test_what_was_written_is_read_back(load, layout, seed):
    writer = Writer([seed, LAYOUTS.index(layout)])
    warnings.filterwarnings("ignore", ".*the time runs back")  # The rows are then put in order.
    write = vars(Writer)[layout]
    path, options = write(writer)
    trained = load(path, **options)
    # The second file has its columns in another order, and needs no options.
    for contents in (trained, load(write(writer)[0], trained)):
        names, signals = contents.schema.channel_names, contents.signals
        values = signals.values[..., np.argsort(names)] if names else signals.values
        order = np.argsort(signals.names) if layout == "long" else slice(None)
        np.testing.assert_equal(values[order], writer.values)
        assert signals.labels[order].tolist() == writer.labels
        assert names == trained.schema.channel_names
