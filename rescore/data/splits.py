"""Which signals train and which test."""

import numpy as np

DEFAULT_TRAIN_FRACTION = 0.7


def split_rows(
    classes: np.ndarray,
    given: int | None,
    seed: int,
    trial: int,
    train_per_class: int | None = None,
    train_fraction: float | None = None,
) -> tuple[np.ndarray, np.ndarray]:
    """The training rows and the test rows.

    With no size asked for, a data set that came split trains on its first ``given`` rows.
    A drawn split is stratified. It puts every class on both sides, or a lone signal in training.
    """
    rows = np.arange(len(classes))
    if given and not (train_per_class or train_fraction):
        return rows[:given], rows[given:]
    rng = np.random.default_rng([seed, trial])
    is_train = np.zeros(len(classes), dtype=bool)
    for index in np.unique(classes):
        members = rows[classes == index]
        count = train_per_class or round((train_fraction or DEFAULT_TRAIN_FRACTION) * len(members))
        is_train[rng.permutation(members)[: max(1, min(count, len(members) - 1))]] = True
    return rows[is_train], rows[~is_train]
