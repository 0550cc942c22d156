"""The study that a config asks for, checked against its data."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from rescore.config import Config, Dataset, Subspace, bad_key, validated
from rescore.data.layout import Layout
from rescore.data.preparation import median_length
from rescore.data.splits import split_rows
from rescore.readouts.ranks import largest_rank
from rescore.study.survey import Survey, survey_builtin, survey_files

COMPARISON = "comparison"
_OVERRIDABLE = ("esn", "tdr", "ridge", "subspace")


@dataclass(frozen=True)
class Plan:
    """``config`` has the entry's overrides and the clipped ranks in its top-level sections."""

    config: Config
    entry: Dataset
    survey: Survey
    training_sizes: np.ndarray  # per class
    steps: int
    notices: list[str]

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        config = validated(Config, values)
        if config.dataset not in config.datasets or config.dataset == COMPARISON:
            choices = ", ".join(sorted(config.datasets.keys() - {COMPARISON}))
            raise bad_key("dataset", f"{config.dataset!r} is not one of {choices}")
        entry, within = config.datasets[config.dataset], f"datasets.{config.dataset}."
        for name in _OVERRIDABLE:
            section = getattr(config, name)
            values = section.model_dump() | getattr(entry, name)
            merged = validated(type(section), values, f"{within}{name}.")
            config = config.model_copy(update={name: merged})

        builtin = entry.builtin
        survey = survey_builtin(builtin) if builtin else survey_files(entry, config.data_dir)
        sizes, lengths = _training_sets(config, entry, survey, within)
        times = {len(range(0, steps, config.omega_step)) for steps in lengths}
        if (weights := config.ridge.time_weights) is not None and times != {len(weights)}:
            problem = (
                f"has {len(weights)} weights, but Omega has {max(times - {len(weights)})} times"
            )
            raise bad_key("ridge.time_weights", problem)
        if entry.image_shape and set(survey.lengths) != {np.prod(entry.image_shape)}:
            raise bad_key(f"{within}image_shape", "height x width must be each signal's length")
        subspace, notices = _supplied_ranks(config.subspace, entry, within, sizes.min(), min(times))
        if unseen := survey.classes.max() + 1 - len(sizes):
            notices.append(f"{unseen} of the test classes are not in training and count as errors.")
        config = config.model_copy(update={"subspace": subspace})
        return cls(config, entry, survey, sizes, max(lengths), notices)

    @property
    def cells(self) -> dict[str, dict[str, Any]]:
        """The grid, by the names that its folders go by."""
        if self.entry.recorded_states:
            return {
                "recorded": {"reservoir": "recorded", "nodes": self.survey.channels, "alpha": None}
            }
        return {
            f"{kind}-{nodes}-{alpha}": {"reservoir": kind, "nodes": nodes, "alpha": alpha}
            for kind, grid in (("esn", self.config.esn), ("tdr", self.config.tdr))
            for nodes in grid.nodes
            for alpha in grid.alphas
        }

    def reservoir_options(self, kind: str) -> dict[str, Any]:
        """What shapes a reservoir, besides its cell."""
        if kind == "recorded":
            return {}
        options = getattr(self.config, kind).model_dump(exclude={"nodes", "alphas"})
        return options | {"activation": self.config.activation}

    @property
    def source(self) -> dict[str, Any]:
        """The arguments of ``load_pool``."""
        layout = self.entry.model_dump(include=set(Layout.model_fields), exclude_none=True)
        return {"builtin": self.entry.builtin, "files": self.survey.files, "layout": layout}

    @property
    def split(self) -> dict[str, Any]:
        return _split_options(self.config, self.entry)

    @property
    def scale(self) -> str:
        return "none" if self.entry.recorded_states else self.entry.scale

    @property
    def raw_splits(self) -> int:
        """One for each trial at least, to pair with. A given split has nothing to repeat."""
        is_given = self.survey.given and not self.entry.split
        return max(self.config.trials, 1 if is_given else self.config.raw_baseline.splits)

    @property
    def image_shape(self) -> tuple[int, int] | None:
        return self.entry.image_shape or self.survey.image_shape

    @property
    def picture(self) -> dict[str, Any]:
        """How to show a signal. USPS stores its images column by column."""
        return {"image_shape": self.image_shape, "by_columns": self.is_usps}

    @property
    def has_bounds(self) -> bool:
        """They need a simulated reservoir and a same-class pair."""
        return not self.entry.recorded_states and self.training_sizes.max() > 1

    def describe(self) -> str:
        train, survey = self.training_sizes.sum(), self.survey
        facts = {
            "Training signals": train,
            "test signals": len(survey.classes) - train,
            "classes": len(self.training_sizes),
            "channels": survey.channels,
            "length": self.steps,
            "cells": len(self.cells),
            "trials": self.config.trials,
            "seed": self.config.seed,
        }
        return " ".join([", ".join(f"{k}: {v}" for k, v in facts.items()) + ".", *self.notices])

    @property
    def is_usps(self) -> bool:
        return self.entry.builtin in ("usps", "usps_standard")


def _split_options(config: Config, entry: Dataset) -> dict[str, Any]:
    return {"seed": config.seed} | (entry.split.model_dump() if entry.split else {})


def _training_sets(
    config: Config, entry: Dataset, survey: Survey, within: str
) -> tuple[np.ndarray, set[int]]:
    """The size of each training class, and the median training lengths of the trials."""
    smallest = np.bincount(survey.classes).min()
    if entry.split and (entry.split.train_per_class or 0) >= smallest:
        problem = f"leaves nothing to test in the smallest class, of {smallest} signals"
        raise bad_key(f"{within}split.train_per_class", problem)
    options, lengths = _split_options(config, entry), set()
    for trial in range(config.trials):
        train, test = split_rows(survey.classes, survey.given, trial=trial, **options)
        lengths.add(median_length(survey.lengths[train]))
    sizes = np.bincount(survey.classes[train])
    if len(sizes) < 2 or not len(test):
        raise bad_key(within[:-1], "a study needs two classes, and a signal left over to test")
    return sizes, lengths


def _supplied_ranks(
    subspace: Subspace, entry: Dataset, within: str, smallest_class: int, times: int
) -> tuple[Subspace, list[str]]:
    """Ranks that a user's entry merely inherits are clipped; those meant for the data must fit."""
    limit = int(largest_rank(smallest_class, times))
    reason = f"the smallest training class has {smallest_class} signals and Omega {times} times"
    for name, rank in (("ranks", max(subspace.ranks)), ("headline_rank", subspace.headline_rank)):
        if rank > limit and (entry.builtin or name in entry.subspace):
            key = f"{within * (name in entry.subspace)}subspace.{name}"
            raise bad_key(key, f"{rank} is more than the {limit} that the data allows: {reason}")
    wanted = {*subspace.ranks, subspace.headline_rank}
    ranks = sorted({min(rank, limit) for rank in wanted})
    clipped = {"ranks": ranks, "headline_rank": min(subspace.headline_rank, limit)}
    notices = [f"Ranks are clipped to {limit}: {reason}."] if max(wanted) > limit else []
    return subspace.model_copy(update=clipped), notices
