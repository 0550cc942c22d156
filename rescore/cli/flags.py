"""A flag for each setting of the model and each option of the layout, derived from those two."""

import ast
import functools
from collections.abc import Callable
from dataclasses import fields
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic import ValidationError

from rescore.data.layout import Layout
from rescore.model.checks import CHOICES, check
from rescore.model.settings import Settings
from rescore.reservoirs.kinds import KINDS

Command = Callable[..., None]

EXISTING = click.Path(exists=True, path_type=Path)
NEW = click.Path(dir_okay=False, path_type=Path)
own_class = click.option(
    "--reservoir", metavar="MODULE:CLASS", help="Your own class, if the model holds one."
)

_HELP = {
    "reservoir": f"{', '.join(KINDS)}, or your own module:Class.",
    "features": "What is kept of the states.",
    "readout": "Subspace trains no output weights.",
    "image_shape": "For images.",
    "front_end": "Spectrum is for sound and vibration, and the default for sound files.",
    "sample_rate": "In hertz, for the spectrum; a sound file gives its own.",
    "class_weight": "Make rare classes count as much as common ones.",
    "nodes": "N of an ESN, a TDR or your own reservoir.",
    "alpha": "Its input gain.",
    "radius": "The ESN's spectral radius, or the TDR's beta.",
    "beta": "The TDR's feedback.",
    "activation": "Of an ESN or a TDR.",
    "density": "The share of the ESN's links that exist.",
    "distribution": "Of their weights.",
    "leak": "The ESN's leak rate.",
    "topology": "Of the ESN.",
    "mask": "Of the TDR; mls is a maximum-length sequence.",
    "options": "A further argument of your own reservoir. Repeat it for each.",
    "bidirectional": "Also drive the reservoir with each signal reversed.",
    "omega_step": "Keep the state at every so many samples.",
    "norm": "Of the states.",
    "scale": "Of the input.",
    "rank": "R of the subspace readout.",
    "ridge_lambda": "The penalty of Algorithm 1.",
    "time_weights": "Algorithm 1's weight for each time that is kept.",
    "random_state": "Draws the reservoir, and the folds.",
    "trial": "Draw the reservoir as this trial of a study does.",
}
_WORDS = {"true": True, "false": False, "null": None}


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


def _argument(text: str) -> tuple[str, Any]:
    """A value that reads as a number, a list or a truth value is one, and any other is text."""
    name, equals, value = text.partition("=")
    if not (equals and name.isidentifier()):
        raise ValueError(f"write name=value, not {text!r}")
    try:
        return name, _WORDS[value] if value in _WORDS else ast.literal_eval(value)
    except (ValueError, SyntaxError, TypeError):
        return name, value


# Where a setting's name and annotation do not say how it is typed.
_SPELLINGS = {"random_state": "--seed", "options": "--option"}
_FORMS: dict[str, dict[str, Any]] = {
    "reservoir": {"type": str, "metavar": "KIND"},
    "image_shape": {"type": (int, int), "metavar": "HEIGHT WIDTH"},
    "options": {"type": _argument, "metavar": "NAME=VALUE", "multiple": True},
    "bidirectional": {"is_flag": True},
    "time_weights": {"type": _numbers, "metavar": "W,W,..."},
    "random_state": {"type": click.IntRange(0), "metavar": "INTEGER"},
}


def with_settings(command: Command) -> Command:
    """Pass the command one checked ``settings`` in place of their flags."""

    @functools.wraps(command)
    def gathered(**flags: Any) -> None:
        flags["options"] = dict(flags["options"]) or None
        check(settings := Settings(**_taken(flags, [field.name for field in fields(Settings)])))
        command(settings=settings, **flags)

    for field in reversed(fields(Settings)):
        kind = click.Choice(CHOICES[field.name]) if field.name in CHOICES else _type(field.type)
        form = _FORMS.get(field.name, {"type": kind})
        usual = "" if field.default in (None, False, "auto") else f"  [default: {field.default}]"
        _flag(field.name, help=_HELP[field.name] + usual, **form)(gathered)
    return gathered


def with_layout(command: Command) -> Command:
    """Pass the command one ``layout`` that holds just the flags given, and a ``part``."""

    @functools.wraps(command)
    def gathered(**flags: Any) -> None:
        try:
            layout = Layout(**_taken(flags, list(Layout.model_fields)))
        except ValidationError as error:
            fault = error.errors()[0]
            flag = _spelt(str(fault["loc"][0])) if fault["loc"] else None
            message = fault["msg"].removeprefix("Value error, ")
            raise click.BadParameter(message, param_hint=flag) from None
        command(layout=layout, **flags)

    for name, field in reversed(Layout.model_fields.items()):
        _flag(name, type=_type(field.annotation), help=field.description)(gathered)
    parts = click.Choice(["train", "test"])
    return _flag("part", type=parts, help="Which part, if FILE holds both.")(gathered)


def _flag(name: str, **form: Any) -> Callable[[Command], Command]:
    return click.option(_spelt(name), name, **form)


def _spelt(name: str) -> str:
    return _SPELLINGS.get(name, "--" + name.replace("_", "-"))


def _type(annotation: Any) -> Any:
    """Of ``int | None``, ``int``."""
    kind = next(iter(get_args(annotation)), annotation)
    if get_origin(kind) is Literal:
        return click.Choice(get_args(kind), case_sensitive=False)
    return kind


def _taken(flags: dict[str, Any], names: list[str]) -> dict[str, Any]:
    return {name: value for name in names if (value := flags.pop(name)) is not None}
