"""Check that a config fits the sizes of its data set."""

import math

from rescore.data.builtin import SIZES
from rescore.model.config import bad_key
from rescore.readouts.weighting import is_uneven, largest_rank
from rescore.study.config.keys import Config
from rescore.study.config.survey import Survey


def check_settings(survey: Survey, config: Config) -> list[str]:
    """Raise an error if a data set's config asks for more than the data allows; return notices."""
    entry, key = config.entry, f"datasets.{config.dataset}"
    times, smallest = survey.times(config.omega_step), min(survey.class_sizes)
    if entry.split and (entry.split.train_per_class or 0) >= smallest:
        problem = f"leaves nothing to test in the smallest class, of {smallest} signals"
        raise bad_key(f"{key}.split.train_per_class", problem)
    if (weights := config.ridge.time_weights) is not None and len(weights) != times:
        problem = f"has {len(weights)} weights, but Omega has {times} times"
        raise bad_key("ridge.time_weights", problem)
    if entry.image_shape and survey.length != math.prod(entry.image_shape):
        raise bad_key(f"{key}.image_shape", "height x width must be each signal's length")
    return _check_ranks(survey, times, config, key) + _class_notices(survey)


def _check_ranks(survey: Survey, times: int, config: Config, key: str) -> list[str]:
    """Ranks that were written for this data set must fit, and inherited ones are clipped."""
    limit = largest_rank(survey.training_sizes, times)
    smallest_class = largest_rank(survey.training_sizes, 2**31)
    reason = (
        f"a subspace's rank must be less than the number of time steps that are read ({times}), "
        f"and at most the size of the smallest training class ({smallest_class}), rare ones aside"
    )
    asked = {"ranks": max(config.subspace.ranks), "headline_rank": config.subspace.headline_rank}
    for name, rank in asked.items():
        is_own = name in config.entry.subspace
        if rank > limit and (is_own or config.entry.builtin in SIZES):
            problem = f"{rank} is more than the {limit} that the data allows: {reason}"
            raise bad_key(f"{key}.subspace.{name}" if is_own else f"subspace.{name}", problem)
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
