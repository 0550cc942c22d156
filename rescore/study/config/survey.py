"""The sizes of a data set once it is split, and checks that the config fits those sizes."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rescore.data.builtin import SIZES
from rescore.data.pool import Pool
from rescore.data.splits import split_rows
from rescore.io import archive
from rescore.readouts.ranks import largest_rank
from rescore.readouts.weighting import is_uneven
from rescore.support.errors import InputError

INPUT = "input"  # the name of the source that holds a data set's own signals


@dataclass(frozen=True)
class Survey:
    """The sizes of a data set as one trial splits it: its classes, signals, steps and channels."""

    class_sizes: list[int]  # the number of signals in each class, in the whole data set
    training_sizes: list[int]  # the number of training signals in each class
    tested: int  # the number of test signals
    steps: int  # the number of samples in a prepared signal
    channels: int  # the number of channels in a prepared signal
    length: int | None  # the number of samples in a signal as read, if all have the same
    how: str = ""  # how the data was split, as the rest of a sentence that starts with "Split"
    is_split_fixed: bool = False  # whether every trial keeps the split that came with the data
    units: str = "signals"  # what is independent in the data, such as "groups"

    @classmethod
    def load(cls, split: str) -> Self:
        """Read the data's sizes from the file that holds a trial's training and test split."""
        return cls(**archive.peek(split, "survey"))

    @classmethod
    def of_builtin(cls, name: Any, split: dict[str, Any]) -> Self:
        """Return the sizes of a built-in set of digit images, without reading or downloading it."""
        side, parts = SIZES[name]
        classes = np.concatenate([np.repeat(np.arange(10), sizes) for sizes in parts])
        given = sum(parts[0]) if len(parts) > 1 else None
        train, test = split_rows(classes, given, trial=0, **split)
        class_sizes, training_sizes = np.bincount(classes), np.bincount(classes[train])
        return cls(class_sizes.tolist(), training_sizes.tolist(), len(test), side**2, 1, side**2)

    def times(self, omega_step: int) -> int:
        """Return how often the state is read in a signal, at one in ``omega_step`` samples."""
        return len(range(0, self.steps, omega_step))

    def ranks(self, omega_step: int, ranks: list[int], headline_rank: int) -> tuple[list[int], int]:
        """Return the class-subspace ranks to try and the headline rank, clipped to fit the data.

        The headline rank is the one at which the paper's claims are judged. It is always among
        those that are tried.
        """
        limit = largest_rank(self.training_sizes, self.times(omega_step))
        clipped = sorted({min(rank, limit) for rank in [*ranks, headline_rank]})
        return clipped, min(headline_rank, limit)


def bad_key(key: str, problem: str) -> InputError:
    """Return an error that names a config key and says what is wrong with its value."""
    return InputError(f"Config key `{key}`: {problem}.")


def check_same_signals(pool: Pool, first: Pool, key: str, first_name: str) -> None:
    """Raise an error unless two sets of signals have the same labels, order and given split.

    ``pool`` holds the states recorded at one operating point of a device. They must answer, one for
    one, to the signals in ``first``, which is the data set's first source.
    """
    if _labels(pool) != _labels(first) or pool.given != first.given:
        problem = (
            f"its {len(pool.classes)} signals must be the {len(first.classes)} of `{first_name}`, "
            "with the same labels, in the same order and in the same training and test parts"
        )
        raise bad_key(key, problem)


def single_node_warnings(recorded: Iterable[tuple[str, Pool]]) -> list[str]:
    """Return a warning for each named set of recorded states that has only one node.

    Such states have usually been read with the wrong layout.
    """
    warnings = []
    for name, pool in recorded:
        if pool.samples.shape[1] == 1:
            subject = "the recorded states" if name == INPUT else f"the recorded states of `{name}`"
            warnings.append(
                f"Warning: {subject} have one node. States have the shape (signals, time, nodes), "
                "but a 2-D array or a table is read as (signals, time). If a row holds several "
                "nodes, say so with `channels` and `axes`."
            )
    return warnings


def check_settings(
    survey: Survey,
    key: str,
    ranks: list[int],
    headline_rank: int,
    must_fit: dict[str, str],
    omega_step: int,
    time_weights: list[float] | None,
    image_shape: tuple[int, int] | None,
    train_per_class: int | None,
) -> list[str]:
    """Raise an error if the config asks for more than the data allows, or else return notices.

    ``survey`` holds the data's sizes, and ``key`` is the data set's config key. ``must_fit`` names
    the class-subspace rank settings that were written for this data set, each with its config
    section. One of those that is too large is an error. A rank that the data set merely inherits
    from the top of the config is clipped, with a notice for the user.
    """
    times, smallest = survey.times(omega_step), min(survey.class_sizes)
    if train_per_class and train_per_class >= smallest:
        problem = f"leaves nothing to test in the smallest class, of {smallest} signals"
        raise bad_key(f"{key}.split.train_per_class", problem)
    if time_weights is not None and len(time_weights) != times:
        problem = f"has {len(time_weights)} weights, but Omega has {times} times"
        raise bad_key("ridge.time_weights", problem)
    if image_shape and survey.length != math.prod(image_shape):
        raise bad_key(f"{key}.image_shape", "height x width must be each signal's length")
    asked = {"ranks": max(ranks), "headline_rank": headline_rank}
    return _check_ranks(survey, times, asked, must_fit) + _class_notices(survey)


def _check_ranks(
    survey: Survey, times: int, asked: dict[str, int], must_fit: dict[str, str]
) -> list[str]:
    limit = largest_rank(survey.training_sizes, times)
    smallest_class = largest_rank(survey.training_sizes, 2**31)
    reason = (
        f"a subspace's rank must be less than the number of time steps that are read ({times}), "
        f"and at most the size of the smallest training class ({smallest_class}), rare ones aside"
    )
    for name, section in must_fit.items():
        if asked[name] > limit:
            problem = f"{asked[name]} is more than the {limit} that the data allows: {reason}"
            raise bad_key(f"{section}.{name}", problem)
    return [f"Ranks are clipped to {limit}: {reason}."] if max(asked.values()) > limit else []


def _class_notices(survey: Survey) -> list[str]:
    notices, sizes = [], survey.training_sizes
    if unseen := len(survey.class_sizes) - len(sizes):
        notices.append(f"{unseen} of the test classes are not in training and count as errors.")
    if is_uneven(sizes):
        notices.append(
            f"The classes are uneven, with {min(sizes)} to {max(sizes)} training signals: "
            "read `balanced_accuracy` beside the accuracy."
        )
    return notices


def _labels(pool: Pool) -> list[str]:
    return [pool.names[number] for number in pool.classes]
