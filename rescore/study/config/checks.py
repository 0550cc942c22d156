"""Check that a config fits the sizes of its data set."""

import math

from rescore.model.config import bad_key
from rescore.readouts.weighting import is_uneven, largest_rank
from rescore.study.config.survey import Survey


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

    ``key`` is the data set's config key. ``must_fit`` names the rank settings that were written for
    this data set, each with its config section. One of those that is too large is an error, while a
    rank that the data set merely inherits is clipped.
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
