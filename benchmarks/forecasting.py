"""Score the default forecaster on public benchmarks, with all candidates and with linear ones only.

    pip download --no-deps dysts==0.1 -d DATA
    python benchmarks/forecasting.py DATA

Somewhere under DATA must also lie m4-hourly-train.csv, m4-hourly-test.csv, silverbox.csv,
cascaded_tanks.csv and wiener_hammerstein.mat. docs/forecasting.md gives their sources and the
protocols. Each series' score is stored as it comes, so a stopped run goes on where it was.
"""

import argparse
import functools
import json
import time
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.io import loadmat

import rescore

GIVEN_OUTPUTS = 50  # of a plant's test record, which set its state and are not scored


def find(name):
    for folder in arguments.data:
        for path in folder.rglob(name):
            return path
    raise SystemExit(f"There is no file {name} under {', '.join(map(str, arguments.data))}.")


def smape(truth, forecast):
    return 200 * np.mean(np.abs(truth - forecast) / (np.abs(truth) + np.abs(forecast)))


def chaotic(variables, points):
    part = "train" if arguments.develop else "test"
    name = f"dysts/data/{part}_{variables}variate__pts_per_period_{points}__periods_12.json"
    for system, entry in json.loads(zipfile.ZipFile(find("dysts-0.1-*.whl")).read(name)).items():
        values = np.array(entry["values"])
        yield system, functools.partial(score_chaotic, *np.split(values, [len(values) * 5 // 6]))


def score_chaotic(past, future, **settings):
    if np.isnan(future).any():  # A trajectory whose integration failed counts as the worst.
        return {"error": 200}, None
    result = rescore.forecast(past, len(future), **settings)
    return {"error": smape(future, result.point)}, result.model


def m4():
    train, test = (pd.read_csv(find(f"m4-hourly-{x}.csv"), index_col=0) for x in ("train", "test"))
    for name, row in train.iterrows():
        past, future = row.dropna().to_numpy(), test.loc[name].to_numpy()
        parts = (past[:-48], past[-48:]) if arguments.develop else (past, future)
        yield name, functools.partial(score_m4, *parts)


def score_m4(past, future, **settings):
    result = rescore.forecast(past, 48, **settings)
    return {
        "error": np.abs(result.point - future).mean() / np.abs(past[24:] - past[:-24]).mean(),
        "smape": smape(future, result.point),
        "inside": np.mean((result.low <= future) & (future <= result.high)),
    }, result.model


def plant(name):
    """Yield the one case of a plant, whose records are (time, [input, output])."""
    if name == "cascaded_tanks":
        table = pd.read_csv(find("cascaded_tanks.csv"))
        train, test = table[["uEst", "yEst"]].to_numpy(), table[["uVal", "yVal"]].to_numpy()
    elif name == "silverbox":
        record = 1000 * pd.read_csv(find("silverbox.csv"))[["V1", "V2"]].to_numpy()
        train, test = record[40650:105712], record[105712:127400]
    else:
        arrays = loadmat(find("wiener_hammerstein.mat"))
        record = 1000 * np.hstack([arrays["uBenchMark"], arrays["yBenchMark"]])
        train, test = record[5200:105200], record[105200:184000]
    if arguments.develop:
        train, test = np.split(train, [len(train) - min(len(train) // 4, 5000)])
    yield name, functools.partial(score_plant, train, test)


def score_plant(train, test, **settings):
    def rows(record):  # Each holds an output and the input of the next step.
        return np.c_[record[:-1, 1], record[1:, 0]]

    model = rescore.SequenceRegressor(**settings).fit(rows(train), train[1:, 1])
    history, later = np.split(rows(test), [GIVEN_OUTPUTS])
    future = test[GIVEN_OUTPUTS:, 1]
    forecast = model.forecast(history, len(future), inputs=later[:, 1])
    return {"error": np.sqrt(np.mean((forecast - future) ** 2))}, model


BENCHMARKS = {
    "chaotic_all_100": lambda: chaotic("multi", 100),
    "chaotic_one_100": lambda: chaotic("uni", 100),
    "chaotic_one_15": lambda: chaotic("uni", 15),
    "m4_hourly": m4,
    "silverbox": lambda: plant("silverbox"),
    "cascaded_tanks": lambda: plant("cascaded_tanks"),
    "wiener_hammerstein": lambda: plant("wiener_hammerstein"),
}


def scores(benchmark, candidates):
    part = "develop" if arguments.develop else "test"
    path = arguments.output / f"{benchmark}-{candidates}-{part}.json"
    done = json.loads(path.read_text()) if path.exists() else {}
    for name, score in list(BENCHMARKS[benchmark]())[:: arguments.every]:
        if name not in done:
            start = time.process_time()
            figures, model = score(candidates=candidates)
            figures["seconds"] = time.process_time() - start
            done[name] = figures | {"best": model and model.chosen_[0]}
            path.write_text(json.dumps(done))
    return pd.DataFrame(done.values())


parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
parser.add_argument("data", nargs="+", type=Path, help="the folders that hold the data")
parser.add_argument("--only", nargs="+", choices=BENCHMARKS, default=BENCHMARKS)
parser.add_argument("--candidates", nargs="+", choices=["all", "linear"], default=["all", "linear"])
parser.add_argument("--develop", action="store_true", help="use only the training parts")
parser.add_argument("--every", type=int, default=1, help="take only every so many series")
parser.add_argument("--output", type=Path, default=Path("results/benchmarks/forecasting"))
arguments = parser.parse_args()
arguments.output.mkdir(parents=True, exist_ok=True)
for candidates in arguments.candidates:
    for benchmark in arguments.only:
        table = scores(benchmark, candidates)
        figures = table.mean(numeric_only=True)
        if benchmark.startswith("chaotic"):
            figures["error"] = table.error.median()
        kinds = table.best.str.extract("(walk|linear|polynomial|sines|echo|tanh)")[0].value_counts()
        shown = ", ".join(f"{name} {figure:.3g}" for name, figure in figures.items())
        print(f"{benchmark}, {candidates}: {shown}; best model {kinds.to_dict()}", flush=True)
