"""Damaged files give data or an InputError. RESCORE_FUZZ_ROUNDS lengthens the run."""

import io
import os
import random
import time
import tracemalloc
import warnings
import zipfile

import numpy as np
import pandas as pd
import pytest
import soundfile
from reading import schema_of
from scipy.io import savemat

from rescore.reading.layout import Layout
from rescore.reading.listing import label_file
from rescore.reading.sources.signals import read
from rescore.support.errors import InputError

ROUNDS = int(os.environ.get("RESCORE_FUZZ_ROUNDS", "150"))
ARRAYS = {"X": np.ones((2, 3, 2)), "y": np.array(["a", "b"]), "X_len": np.array([3, 2])}
PIECES = [bytes([byte]) for byte in b",;:\t \n\"'#@{-.?0\0\1\x0e\xff"]
PIECES += [b"nan", b"1e999", b"9" * 12, b"label", b"\\n", b"\xff\xff\xff\x7f", "²".encode()]
LIKES = [
    None,
    None,
    schema_of(3, 1, "a1", "first"),
    schema_of(None, 2, "a", "label"),
]
OPTIONS = [{}] * 6 + [{"label": label} for label in ("first", "last", "none", "label")]
OPTIONS += [{"window": 2}, {"signal_column": "first"}, {"channels": 2}, {"one_hot": 2}]
OPTIONS += [{"group": "first"}, {"axes": "channels-time"}, {"window": 1, "time_column": "2"}]
OPTIONS += [{"label_table": "y.txt"}, {"missing": "2"}, {"pattern": "{label}1.csv"}]
OPTIONS += [{"header": True}, {"header": False}, {"decimal": "comma"}, {"ignore_columns": "last"}]


def saved(save):
    file = io.BytesIO()
    save(file)
    return file.getvalue()


def mat(arrays, **options):
    undated = b"MATLAB 5.0".ljust(116)
    return undated + saved(lambda file: savemat(file, arrays, **options))[116:]


SEEDS = {
    "a.csv": b'id,t1,t2,t3,label\n1,0.5,1.5,2,a\n2,1.5,,3,"b"\n',
    "b.csv": b"1;0,5;1,5;2\n2;1,5;NaN;3,5\n1;2,5\n2;1,5;2,5;1\n",
    "a.ts": b"@classLabel true a b\n@data\n1,2,?:3,4,5:a\n1:2:b\n",
    "a.arff": b"@relation r\n@attribute t real\n@attribute c {a,b}\n@data\n1,a\n2,'b'\n",
    "b.arff": b"@attribute x relational\n@attribute t real\n@end x\n@attribute c {a}\n"
    b"@data\n'1\\n2',a\n",
    "b.ts": b"@timeStamps true\n@classLabel true a\n@data\n(1,2),(2,3):(1,4):a\n",
    "c.arff": b"@attribute t real\n@attribute c {a,b}\n@data\n{0 1, 1 b},{1} % c\n",
    "a.parquet": saved(pd.DataFrame({"t1": [0.5, 1], "label": ["a", "b"]}).to_parquet),
    "y.txt": b"1\n2\n",
    "a.wav": saved(lambda file: soundfile.write(file, np.zeros(9), 8000, format="WAV")),
    "b.npy": saved(lambda file: np.save(file, np.eye(3))),
    "libsvm": b"1 1:0.5 3:2\n2 2:1 3:4\n",
    "a.npz": saved(lambda file: np.savez_compressed(file, **ARRAYS)),
    "X.npy": saved(lambda file: np.save(file, ARRAYS["X"])),
    "a.mat": mat(ARRAYS),
    "b.mat": mat(ARRAYS, do_compression=True),
    "c.mat": mat(
        {"X": np.array([np.ones(2), np.ones(3)], object), "y": np.array([1, "b"], object)}
    ),
    "folder/r1.csv": b"time,x,y\n0,1.5,2\n1,3,4\n",
    "folder/labels.csv": b"file,label\nr1.csv,a\n",
}


def damaged(data, rng):
    data, keep_length = bytearray(data), rng.random() < 0.5
    for _ in range(rng.randint(1, 4)):
        at, start = rng.randrange(len(data) + 1), rng.randrange(len(data) + 1)
        piece = rng.choice([rng.choice(PIECES), rng.randbytes(1), data[start : start + 12], b""])
        data[at : at + (len(piece) if keep_length else rng.choice([0, 1, 4, 20, 999]))] = piece
    return data


def written(folder, name, data):
    path = folder / name
    if name == "X.npy":  # damaged inside the archive, where no checksum gives it away
        with zipfile.ZipFile(path, "w") as archive:
            archive.writestr(name, bytes(data))
    else:
        path.write_bytes(data)
    return path.parent if "/" in name else path


@pytest.mark.parametrize("name", SEEDS)
@pytest.mark.slow
def test_every_input_gives_data_or_a_clear_error(tmp_path, name):
    warnings.simplefilter("ignore", UserWarning)
    warnings.simplefilter("error", RuntimeWarning)
    (tmp_path / "folder").mkdir()
    paths = {seed: written(tmp_path, seed, data) for seed, data in SEEDS.items()}
    read(paths[name], Layout(label="none"))  # the seed is sound; its imports are not measured
    rng = random.Random(name)
    for _ in range(ROUNDS):
        path = written(tmp_path, name, damaged(SEEDS[name], rng))
        layout = Layout(**rng.choice(OPTIONS))
        start = time.process_time()
        tracemalloc.start()
        try:
            signals = read(path, layout, rng.choice(LIKES)).signals
        except InputError as error:
            table = layout.label_table and str(label_file(path, layout.label_table))
            assert str(path) in str(error) or (table and table in str(error))
        else:
            assert signals.labels is None or len(signals.labels) == len(signals)
            for signal in signals.values:
                assert signal.dtype == np.float64 and signal.shape[1] == signals.channels
                assert np.isfinite(signal).any() and not np.isinf(signal).any()
                # Only a window may end in a gap. A whole signal has its padding cut.
                assert signals.spans is not None or np.isfinite(signal[-1]).any()
        finally:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        assert time.process_time() - start < 2 and peak < 100e6
