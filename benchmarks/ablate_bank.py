"""Take the signal recipe's ingredients away one at a time, on one thread.

The figures come from stratified four-fold cross-validation within each NAME/NAME_TRAIN.* of a
folder. No test file is read. A bank is calibrated on all folds, which takes no labels.
"""

import argparse
import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm
from ucr import ONE_THREAD, find_sets, read_part

from rescore.data.preparation import Preparation
from rescore.readouts.tuned_ridge import TunedRidge
from rescore.recipes.bank import RINGS, STREAMED_RINGS
from rescore.reservoirs.bank import DIFFERENCE, SIGNAL, TAPS, RingBank

FOLDS = 4


@dataclass(frozen=True)
class Variant:
    rings: int = RINGS
    drawn: Callable[[RingBank], RingBank] = lambda bank: bank
    calibrated: Callable[[RingBank], RingBank] = lambda bank: bank
    summaries: Callable[[np.ndarray], np.ndarray] = lambda summaries: summaries


def zeroed(field: str) -> Callable[[RingBank], RingBank]:
    return lambda bank: replace(bank, **{field: 0 * getattr(bank, field)})


def only_view(view: int) -> Variant:
    return Variant(drawn=lambda bank: replace(bank, views=np.full_like(bank.views, view)))


def one_tap(bank: RingBank) -> RingBank:
    is_middle = np.arange(bank.weights.shape[1]) % TAPS == TAPS // 2
    return replace(bank, weights=bank.weights * is_middle[:, None])


def free_weights(bank: RingBank) -> RingBank:
    return replace(bank, weights=np.random.default_rng(0).standard_normal(bank.weights.shape))


VARIANTS = {
    "the recipe": Variant(),
    "no recurrence": Variant(drawn=zeroed("feedback")),
    "one tap": Variant(drawn=one_tap),
    "one tap, no recurrence": Variant(drawn=one_tap, calibrated=zeroed("feedback")),
    "every delay 1": Variant(drawn=lambda bank: replace(bank, delays=np.ones_like(bank.delays))),
    "weights need not sum to zero": Variant(drawn=free_weights),
    "no biases": Variant(calibrated=zeroed("biases")),
    "only the difference": only_view(DIFFERENCE),
    "no difference": only_view(SIGNAL),
    "no share of time active": Variant(summaries=lambda both: np.hsplit(both, 2)[1]),
    "no mean state": Variant(summaries=lambda both: np.hsplit(both, 2)[0]),
    "no square root": Variant(summaries=np.square),
    f"{STREAMED_RINGS} rings": Variant(rings=STREAMED_RINGS),
}


def accuracy(variant: Variant, signals: np.ndarray, classes: np.ndarray, seed: int) -> float:
    """In percent. A seed gives every variant the same folds."""
    rng = np.random.default_rng(seed)
    folds = np.lexsort((rng.random(len(classes)), classes)).argsort() % FOLDS
    bank = variant.drawn(RingBank.random(variant.rings, *signals.shape[1:], rng))
    bank = variant.calibrated(bank.calibrated(signals, rng))
    features, right = variant.summaries(bank.summaries(signals)), 0
    for held in folds == np.arange(FOLDS)[:, None]:
        readout = TunedRidge.fit(features[~held], classes[~held])
        right += np.sum(readout.scores(features[held]).argmax(axis=1) == classes[held])
    return 100 * right / len(classes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seeds", type=int, default=5, help="each draws new banks and folds")
    options = parser.parse_args()
    os.environ.update(ONE_THREAD)
    threadpool_limits(1)
    rows = []
    for folder in tqdm(find_sets(options.folder), disable=None, leave=False):
        train = read_part(folder, "TRAIN")
        signals = Preparation.fit(train.values, "standard").apply(train.values)
        classes = np.unique(train.labels, return_inverse=True)[1]
        for seed in range(options.seeds):
            rows.append({name: accuracy(v, signals, classes, seed) for name, v in VARIANTS.items()})
    runs = pd.DataFrame(rows)
    changes = runs.sub(runs["the recipe"], axis=0)
    table = {"accuracy, %": runs.mean(), "change": changes.mean(), "standard error": changes.sem()}
    print(pd.DataFrame(table).to_markdown(floatfmt=".2f"))


if __name__ == "__main__":
    main()
