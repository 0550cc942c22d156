"""Measure probabilities, typicality, added classes and rare classes on a folder of UCR or UEA sets.

Each figure is a mean over the sets that allow it, with the standard error across them.
"""

import argparse
import os
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import roc_auc_score
from threadpoolctl import threadpool_limits
from tqdm import tqdm
from ucr import ONE_THREAD, find_sets, minirocket, read_part

from rescore import ReservoirClassifier
from rescore.data.signals import Signals
from rescore.model.calibration import fit_temperature, probabilities

THRESHOLD = 0.05  # a signal whose typicality is below this is flagged
FAKES = 50  # signals of white noise, and as many flat ones
RARE, COMMON = 8, 100  # training signals of a rare class, and the fewest of the other classes


def fitted(recipe: dict[str, str], signals: Signals, rows=None, labels=None, **settings):
    """Fit the signal recipe on some rows of the signals, with their own labels or those given."""
    labels = signals.labels if labels is None else labels
    rows = np.arange(len(signals)) if rows is None else rows
    model = ReservoirClassifier(**recipe, **settings)
    return model.fit([signals.values[row] for row in rows], labels[rows])


def confidence(shares: np.ndarray, train: Signals, test: Signals) -> dict[str, float]:
    """Measure how well the test signals' class probabilities match how often they are right."""
    truth = np.searchsorted(np.unique(train.labels), test.labels)
    accuracy, sure = np.mean(shares.argmax(axis=1) == truth), shares.max(axis=1).mean()
    return {
        "accuracy": accuracy,
        "mean confidence": sure,
        "gap between the two": abs(sure - accuracy),
        "log loss": -np.log(shares[np.arange(len(truth)), truth].clip(1e-15)).mean(),
    }


def flagged(model, train: Signals, test: Signals) -> dict[str, float]:
    """Return the shares of test signals, white noise and flat signals flagged as unfamiliar.

    The noise and the flat signals have the mean and standard deviation of the training signals.
    """
    samples, steps = np.vstack(list(train.values)), len(train.values[0])
    noise = np.random.default_rng(0).normal(size=(FAKES, steps, train.channels))
    noise = np.nanmean(samples, axis=0) + np.nanstd(samples, axis=0) * noise
    kinds = {"familiar": test.values, "white noise": noise, "flat": noise[:, [0] * steps]}
    return {
        f"flagged: {name}": np.mean(model.score_samples(list(signals)) < THRESHOLD)
        for name, signals in kinds.items()
    }


def left_out(recipe: dict[str, str], accuracy: float, train: Signals, test: Signals) -> pd.Series:
    """Measure how well a class that training lacked is noticed, and what adding it later costs.

    The figures are means over the first, the middle and the last class, each left out in turn.
    """
    names, rows, signals = np.unique(train.labels), [], list(test.values)
    for name in names[[0, len(names) // 2, -1]] if len(names) > 2 else []:
        model, is_new = (
            fitted(recipe, train, np.flatnonzero(train.labels != name)),
            test.labels == name,
        )
        typicality = model.score_samples(signals)
        rows.append({"unseen class: AUC": roc_auc_score(is_new, -typicality)})
        if np.sum(train.labels != name) >= 1 / THRESHOLD:
            rows[-1]["unseen class: flagged"] = np.mean(typicality[is_new] < THRESHOLD)
        if recipe["readout"] == "subspace":
            model.add_class([train.values[i] for i in np.flatnonzero(train.labels == name)], name)
            rows[-1]["add_class: accuracy lost"] = accuracy - model.score(signals, test.labels)
    return pd.DataFrame(rows).mean()


def rare_class(recipe: dict[str, str], train: Signals, test: Signals) -> dict[str, float]:
    """Measure how well the first class is told from all others if it has only a few signals."""
    is_rare, truth = (part.labels == np.unique(train.labels)[0] for part in (train, test))
    rows, found = np.r_[np.flatnonzero(is_rare)[:RARE], np.flatnonzero(~is_rare)], {}
    for weight in (None, "balanced") if np.sum(~is_rare) >= COMMON else ():
        predicted = fitted(recipe, train, rows, is_rare, class_weight=weight).predict(
            list(test.values)
        )
        found[f"rare class found, {weight or 'default'}"] = np.mean(predicted[truth])
        found[f"the others kept, {weight or 'default'}"] = np.mean(~predicted[~truth])
    return found


def peer_confidence(peer, train: Signals, test: Signals) -> dict[str, float]:
    """Measure MiniRocket's probabilities, calibrated as rescore's are on five held-out folds."""
    classes = np.unique(train.labels, return_inverse=True)[1]
    order = np.lexsort((np.random.default_rng(0).random(len(classes)), classes))
    held, scores = map(np.array, peer(train, test, folds=order.argsort() % 5))
    temperature = fit_temperature(held, classes, np.ones(len(classes)))
    return confidence(probabilities(scores, temperature), train, test)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--peer-python", type=Path, help="a Python that has aeon, for MiniRocket")
    parser.add_argument("--reservoir", choices=["legendre", "bank"], default="legendre")
    options = parser.parse_args()
    os.environ.update(ONE_THREAD)
    results = {}
    with threadpool_limits(1), ExitStack() as stack:
        peer = options.peer_python and stack.enter_context(minirocket(options.peer_python))
        for folder in tqdm(find_sets(options.folder), disable=None, leave=False):
            parts = train, test = read_part(folder, "TRAIN"), read_part(folder, "TEST")
            for readout in ("ridge", "subspace"):
                recipe = {"reservoir": options.reservoir, "readout": readout}
                model = fitted(recipe, train)
                found = confidence(model.predict_proba(list(test.values)), *parts)
                found |= flagged(model, *parts) | dict(left_out(recipe, found["accuracy"], *parts))
                results[readout, folder.name] = found | rare_class(recipe, *parts)
            if peer:
                results["MiniRocket", folder.name] = peer_confidence(peer, *parts)
    by_set = pd.DataFrame.from_dict(results, orient="index")
    groups = by_set.groupby(level=0, sort=False)
    table = groups.mean().map("{:.3f}".format) + groups.sem().map(" ± {:.3f}".format)
    table = table.where(groups.count() > 0, "").T.assign(sets=groups.count().max())
    print(table.to_markdown(), end="\n\n")
    extremes = {"flagged: familiar": "idxmax", "flagged: white noise": "idxmin"}
    extremes |= {"gap between the two": "idxmax", "add_class: accuracy lost": "idxmax"}
    for name, pick in extremes.items():
        worst = by_set[name].loc[["ridge", "subspace"]].agg(pick)
        print(f"Worst {name}: {by_set[name][worst]:.3f} ({', '.join(worst)})")


if __name__ == "__main__":
    main()
