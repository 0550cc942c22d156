"""Read settings as a config file spells them, and name the key of any that is wrong."""

import difflib
from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from rescore.io.download import without_credentials
from rescore.model.settings import declaration
from rescore.support.errors import InputError

Item = TypeVar("Item")
Checked = TypeVar("Checked", bound=BaseModel)
# A list of values to sweep. It is sorted, so that reordering it reruns nothing.
Swept = Annotated[list[Item], Field(min_length=1), AfterValidator(lambda items: sorted(set(items)))]


class Section(BaseModel):
    """A mapping in the config. It refuses unknown keys, and numbers that are not finite."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


def as_list(written: Any) -> list[Any]:
    """Return a config value as a list, even if it is a single one."""
    return written if isinstance(written, list) else [written]


def parsed(value: Any) -> Any:
    """Turn text that spells a number or a boolean into one, also within lists.

    YAML leaves 1e-4 as text, and ``--config`` does so with every nested value.
    """
    if isinstance(value, list):
        return list(map(parsed, value))
    if not isinstance(value, str):
        return value
    for number in (int, float):
        with suppress(ValueError):
            return number(value)
    return {"true": True, "false": False}.get(value.lower(), value)


def typed(setting: str, value: Any, kind: str | None = None) -> Any:
    """Convert a config value to the type of its setting, so that 2 and 2.0 are one value.

    A value that does not fit the type is returned as it is, for the setting's check to refuse.

    >>> typed("alpha", 2), typed("nodes", "5.0"), typed("nodes", 5.5)
    (2.0, 5, 5.5)
    """
    value, wanted = parsed(value), declaration(setting, kind).allowed.type
    is_whole = type(value) is int or (type(value) is float and value.is_integer())
    if is_whole and wanted in (int, float):
        return wanted(value)
    return tuple(value) if isinstance(value, list) and wanted is tuple else value


def declared(setting: str, kind: str | None = None) -> AfterValidator:
    """Return a validator that gives a key the type and the allowed values of a model's setting."""
    own = declaration(setting, kind)

    def checked(given: Any) -> Any:
        value = typed(setting, given, kind)
        is_left_out = value is None and own.default is None
        if not (is_left_out or own.allowed.accepts(value)):
            raise ValueError(f"it must be {own.allowed.description}")
        return value

    return AfterValidator(checked)


def bad_key(key: str, problem: object) -> InputError:
    """Return an error that names a config key and says what is wrong with its value."""
    return InputError(f"Config key `{key}`: {str(problem).rstrip('.')}.")


def validated(model: type[Checked], values: dict[str, Any], within: str = "") -> Checked:
    """Parse config ``values`` with a pydantic ``model``, or raise an error that names the bad key.

    ``within`` is the start of that key, such as "datasets.mine.".
    """
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        # A misspelt key is also a missing one; the misspelling is the better clue.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    parts = [part for part in error["loc"] if isinstance(part, str) and part != "[key]"]
    key = (within + ".".join(parts)).removesuffix(".")
    if error["type"] == "extra_forbidden":
        known = {name for kind in _sections(Section) for name in kind.model_fields}
        raise bad_key(key, "no such key" + nearest_hint(str(error["loc"][-1]), known))
    problem = error["msg"].removeprefix("Value error, ")
    shown = without_credentials(error["input"])
    given = "" if isinstance(shown, dict) else f" (got {shown!r})"
    raise bad_key(key, problem[0].lower() + problem[1:] + given)


def nearest_hint(word: str, known: Iterable[str]) -> str:
    """Return words that name the known key most like a misspelt one, or "" if none is close."""
    close = difflib.get_close_matches(word, sorted(set(known) - {word}), n=1)
    return f"; the nearest is `{close[0]}`" if close else ""


def _sections(kind: type[Section]) -> list[type[Section]]:
    return [kind, *(below for child in kind.__subclasses__() for below in _sections(child))]
