"""The flags that commands share: one for each model setting and each option for reading files."""

import ast
import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, get_args, get_origin

import click
from pydantic import ValidationError

from rescore.model.parts import parts_of
from rescore.model.settings import SETTINGS, Settings
from rescore.reading.layout import SERIES_OPTIONS, Layout
from rescore.support.settings import Setting

Command = Callable[..., None]

EXISTING = click.Path(exists=True, path_type=Path)
NEW = click.Path(dir_okay=False, path_type=Path)
own_class = click.option(
    "--reservoir",
    metavar="MODULE:CLASS",
    help="The class of your own reservoir, if the model was trained with one.",
)

# The two settings whose flags are not simply their names.
_SPELLINGS = {"random_state": "--seed", "options": "--option"}
_WORDS = {"true": True, "false": False, "null": None}


def _numbers(text: str) -> list[float]:
    return [float(number) for number in text.split(",")]


def _value(text: str) -> object:
    """Read text that looks like a number, a list, true or false as one, and other text as it is."""
    try:
        return _WORDS[text] if text in _WORDS else ast.literal_eval(text)
    except (ValueError, SyntaxError, TypeError):
        return text


def _named_value(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not (equals and name.isidentifier()):
        raise ValueError(f"write name=value, not {text!r}")
    return name, _value(value)


# How a value of each type is written, where click does not know.
_FORMS: dict[type, dict[str, Any]] = {
    tuple: {"type": (int, int), "metavar": "HEIGHT WIDTH"},
    object: {"type": _value, "metavar": "VALUE"},
    list: {"type": _numbers, "metavar": "X,X,..."},
    dict: {
        "type": _named_value,
        "metavar": "NAME=VALUE",
        "multiple": True,
        "callback": lambda _context, _flag, pairs: dict(pairs) or None,
    },
}


def setting_flag(name: str) -> Callable[[Command], Command]:
    """Return a decorator that adds a model setting's flag to a command. Its default is None."""
    declaration, spelling = SETTINGS[name], flag_of(name)
    help_text = declaration.help
    if declaration.allowed.type is bool:
        both = f"{spelling}/--no-{spelling.removeprefix('--')}"
        return click.option(both, name, default=None, help=help_text)
    if declaration.default not in (None, "auto"):
        help_text += f"  [default: {declaration.default}]"
    return click.option(spelling, name, help=help_text, **_form_of(name, declaration))


def _form_of(name: str, declaration: Setting) -> dict[str, Any]:
    allowed = declaration.allowed
    if name == "reservoir":  # the only choice that also takes other text
        return {"metavar": f"[{'|'.join(allowed.choices)}|MODULE:CLASS]"}
    if allowed.choices:
        return {"type": click.Choice(allowed.choices)}
    return _FORMS.get(allowed.type, {"type": allowed.type})


def with_settings(command: Command) -> Command:
    """Give a command a flag for each model setting, and pass them to it as one ``settings``."""

    @functools.wraps(command)
    def gathered(**flags: Any) -> None:
        settings = Settings(**_take_given(flags, list(SETTINGS)))
        parts_of(settings)  # refuses a combination that cannot work, before any file is read
        command(settings=settings, **flags)

    for name in reversed(SETTINGS):
        setting_flag(name)(gathered)
    return gathered


def with_layout(command: Command) -> Command:
    """Give a command a flag for each option on reading signals, as one ``layout``, and ``part``."""
    return click.option(
        "--part",
        type=click.Choice(["train", "test"]),
        help="Which part to read, if FILE holds both a training part and a test part.",
    )(_with_options(list(Layout.model_fields), command))


def with_series_layout(command: Command) -> Command:
    """Give a command a flag for each option on reading a series, as one ``layout``."""
    return _with_options(SERIES_OPTIONS, command)


def _with_options(names: list[str], command: Command) -> Command:
    @functools.wraps(command)
    def gathered(**flags: Any) -> None:
        try:
            layout = Layout(**_take_given(flags, names))
        except ValidationError as error:
            fault = error.errors()[0]
            flag = flag_of(str(fault["loc"][0])) if fault["loc"] else None
            message = fault["msg"].removeprefix("Value error, ")
            raise click.BadParameter(message, param_hint=flag) from None
        command(layout=layout, **flags)

    for name in reversed(names):
        field = Layout.model_fields[name]
        kind = next(iter(get_args(field.annotation)), field.annotation)  # the X of "X | None"
        if get_origin(kind) is Literal:
            kind = click.Choice(get_args(kind), case_sensitive=False)
        click.option(flag_of(name), name, type=kind, help=field.description)(gathered)
    return gathered


def flag_of(name: str) -> str:
    """Return the flag of a setting or a layout option, such as "--omega-step" for omega_step."""
    return _SPELLINGS.get(name, "--" + name.replace("_", "-"))


def _take_given(flags: dict[str, Any], names: list[str]) -> dict[str, Any]:
    taken = {name: flags.pop(name) for name in names}
    return {name: value for name, value in taken.items() if value is not None}
