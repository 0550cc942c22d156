"""Score ``ReservoirClassifier()`` on a folder of UCR or UEA sets, on one thread.

Each set is NAME/NAME_TRAIN.* and NAME/NAME_TEST.*. A published.csv beside the sets (a `dataset`
column, then accuracies from 0 to 1) is shown too. The times are those of fit and predict together,
after a first run that compiles and loads the code.

The manual's UCR sets are ACSF1, ArrowHead, Beef, CBF, Car, DistalPhalanxTW, ECGFiveDays, FaceFour,
FacesUCR, Fish, GunPoint, Ham, ItalyPowerDemand, Lightning7, MedicalImages, MoteStrain, OSULeaf,
PowerCons, SonyAIBORobotSurface1, SwedishLeaf, SyntheticControl, ToeSegmentation1, Wine and
WordSynonyms. Its UEA sets are BasicMotions, ERing, Epilepsy, JapaneseVowels, Libras and
RacketSports.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from rescore import ReservoirClassifier
from rescore.data.preparation import Preparation, PreparationSettings
from rescore.data.signals import Signals
from rescore.reading.sources.signals import read

# A contender takes the training and test signals, and returns its accuracy and its seconds.
Contender = Callable[[Signals, Signals], tuple[float, float]]
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("NUMBA", "OMP", "OPENBLAS", "MKL")}
SHORTEST_FOR_MINIROCKET = 9
warnings.filterwarnings("ignore", "The classes are uneven|The training set is too small")


def find_sets(folder: Path) -> list[Path]:
    """Return the folder of each data set within a folder."""
    sets = sorted({path.parent for path in folder.glob("*/*_TRAIN.*")})
    if not sets:
        raise SystemExit(f"{folder} holds no NAME/NAME_TRAIN.* files.")
    return sets


def read_part(folder: Path, part: str) -> Signals:
    """Read a set's "TRAIN" or "TEST" part. Of several formats, .ts is preferred as it says most."""
    paths = sorted(folder.glob(f"{folder.name}_{part}.*"), key=lambda path: path.suffix != ".ts")
    if not paths:
        raise SystemExit(f"{folder} holds no {folder.name}_{part}.* file.")
    return read(paths[0]).signals


def ours(seed: int, readout: str = "auto", reservoir: str = "auto") -> Contender:
    """Return rescore's classifier with these settings as a contender."""

    def run(train: Signals, test: Signals) -> tuple[float, float]:
        start = time.perf_counter()
        model = ReservoirClassifier(reservoir=reservoir, readout=readout, random_state=seed)
        predicted = model.fit(train.values, train.labels).predict(list(test.values))
        return np.mean(predicted == test.labels), time.perf_counter() - start

    return run


@contextmanager
def minirocket(python: Path) -> Iterator[Contender]:
    """Start MiniRocket under another Python, and give it as a contender.

    One process serves all sets, so that it compiles only once. It is idle while rescore runs.
    """
    command = [python, Path(__file__).with_name("minirocket.py")]
    with (
        tempfile.TemporaryDirectory() as scratch,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as peer,
    ):

        def run(train: Signals, test: Signals, **arrays: np.ndarray) -> tuple[float, float]:
            # MiniRocket takes no gaps and no unequal lengths. Mending them is not timed.
            mend = Preparation.fit(train.values, PreparationSettings(scale="none")).apply
            path = Path(scratch, "set.npz")
            for name, part in {"train": train, "test": test}.items():
                values = mend(part.values).transpose(0, 2, 1)
                lacking = max(SHORTEST_FOR_MINIROCKET - values.shape[2], 0)
                arrays[name] = np.pad(values.copy(), ((0, 0), (0, 0), (0, lacking)))
                arrays[f"{name}_labels"] = part.labels
            np.savez(path, **arrays)
            print(path, file=peer.stdin, flush=True)
            if not (answer := peer.stdout.readline()):
                raise SystemExit(f"MiniRocket failed under {python}, which needs aeon.")
            return tuple(json.loads(answer))

        yield run


def measure(sets: list[Path], contenders: dict[str, Contender]) -> tuple[pd.DataFrame, ...]:
    """Return tables of the accuracy in percent and of the seconds, with a row for each set."""
    accuracy, seconds, warm = pd.DataFrame(), pd.DataFrame(), set()
    for folder in tqdm(sets, disable=None, leave=False):
        train, test = read_part(folder, "TRAIN"), read_part(folder, "TEST")
        for name, run in contenders.items():
            # MiniRocket compiles other code for several channels than for one.
            if (kind := (name, train.channels > 1)) not in warm:
                run(train, train)
                warm.add(kind)
            share, seconds.loc[folder.name, name] = run(train, test)
            accuracy.loc[folder.name, name] = 100 * share
    return accuracy, seconds


def report(accuracy: pd.DataFrame, seconds: pd.DataFrame, published: Path) -> None:
    """Print each set's accuracies beside any published ones, then the means and total times."""
    seeds = accuracy.filter(like="seed")
    table = accuracy.drop(columns=seeds.columns[1:])
    if seeds.shape[1] > 1:
        table.insert(1, f"mean of {seeds.shape[1]} seeds", seeds.mean(axis=1))
    if published.exists():
        table = table.join(100 * pd.read_csv(published, index_col=0).add_prefix("published "))
    groups = {"mean": table.index}
    if 0 < len(complete := table.dropna().index) < len(table):
        groups[f"mean of the {len(complete)} published"] = complete
    means = {name: table.loc[sets].mean(skipna=False) for name, sets in groups.items()}
    table = pd.concat([table, pd.DataFrame(means).T]).rename_axis("accuracy, %")
    print(table.replace(np.nan, None).to_markdown(floatfmt=".2f"), end="\n\n")
    if seeds.shape[1] > 1:
        for name, sets in groups.items():
            by_seed = seeds.loc[sets].mean()
            print(f"{name}, by seed: {by_seed.round(2).tolist()}, deviation {by_seed.std():.2f}")
    totals = seconds.sum()
    print(f"rescore: {totals['seed 0']:.2f} s")
    if peer := totals.get("MiniRocket"):
        print(f"MiniRocket: {peer:.2f} s; rescore takes {totals['seed 0'] / peer:.2f} times that")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=1, help="how many to run, from seed 0")
    parser.add_argument("--reservoir", default="auto")
    parser.add_argument("--readout", default="auto")
    parser.add_argument("--peer-python", type=Path, help="a Python that has aeon, for MiniRocket")
    options = parser.parse_args()
    os.environ.update(ONE_THREAD)
    recipe = options.readout, options.reservoir
    contenders = {f"seed {n}": ours(n, *recipe) for n in range(max(options.seeds, 1))}
    with threadpool_limits(1), ExitStack() as stack:
        if options.peer_python:
            contenders["MiniRocket"] = stack.enter_context(minirocket(options.peer_python))
        accuracy, seconds = measure(find_sets(options.folder), contenders)
    report(accuracy, seconds, options.folder / "published.csv")


if __name__ == "__main__":
    main()
