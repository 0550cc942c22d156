"""The model of config.yaml. docs/configuration.md says what each key means."""

import difflib
from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from rescore.data.layout import Layout
from rescore.errors import InputError

Item = TypeVar("Item")
Model = TypeVar("Model", bound=BaseModel)

# Sorted, so that reordering a list reruns nothing.
Sweep = Annotated[list[Item], Field(min_length=1), AfterValidator(lambda items: sorted(set(items)))]
Share = Annotated[float, Field(gt=0, le=1)]
Part = Annotated[float, Field(gt=0, lt=1)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Grid(Section):
    nodes: Sweep[Annotated[int, Field(ge=1, le=4096)]]
    alphas: Sweep[Share]


class Esn(Grid):
    density: Share
    distribution: Literal["normal", "uniform"]


class Tdr(Grid):
    beta: NonNegativeFloat | None


class Ridge(Section):
    lambdas: Sweep[NonNegativeFloat]
    time_weights: list[float] | None


class Subspace(Section):
    ranks: Sweep[PositiveInt]
    headline_rank: PositiveInt
    norms: Sweep[Literal["squared", "plain"]]


class RawBaseline(Section):
    splits: PositiveInt


class Bounds(Section):
    pairs: PositiveInt


class Comparison(Section):
    variance: PositiveFloat
    penalty: PositiveFloat
    kernel_counts: Literal["ours", "published"]
    validation_fraction: Annotated[float, Field(ge=0.01, le=0.5)]
    esn: Grid
    tdr: Grid
    lambdas: Sweep[NonNegativeFloat]
    ranks: Sweep[Annotated[int, Field(ge=1, le=255)]]


class Split(Section):
    train_per_class: PositiveInt | None = None
    train_fraction: Part | None = None

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if (self.train_per_class is None) == (self.train_fraction is None):
            raise ValueError("set one of train_per_class and train_fraction, the other to null")
        return self


class File(Section):
    """Written as a path, or as a URL with its checksum."""

    path: str | None = None
    url: Annotated[str, Field(pattern=r"^(https?|ftp)://")] | None = None
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"url" if "://" in value else "path": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.path is None) == (self.url is None) or (self.url and not self.sha256):
            raise ValueError("give a path, or {url: ..., sha256: ...}")
        return self


class Dataset(Section, Layout):
    builtin: Literal["usps", "usps_standard", "digits"] | None = None
    path: File | None = None
    train: File | None = None
    test: File | None = None
    split: Split | None = None
    scale: Literal["range", "standard", "none"] = "range"
    image_shape: tuple[PositiveInt, PositiveInt] | None = None
    recorded_states: bool = False
    # Laid over the top-level sections, and checked then.
    esn: dict[str, Any] = Field(default_factory=dict)
    tdr: dict[str, Any] = Field(default_factory=dict)
    ridge: dict[str, Any] = Field(default_factory=dict)
    subspace: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if sum(map(bool, (self.builtin, self.path, self.train))) != 1 or (
            self.test and not self.train
        ):
            raise ValueError("give either `path`, or `train` and `test`")
        return self


class Config(Section):
    seed: NonNegativeInt
    trials: PositiveInt
    dataset: str
    data_dir: str
    datasets: dict[Annotated[str, Field(pattern=r"^\w[\w.-]*$")], Dataset]
    activation: Literal["sin", "tanh", "logistic", "piecewise_linear"]
    omega_step: PositiveInt
    esn: Esn
    tdr: Tdr
    ridge: Ridge
    subspace: Subspace
    raw_baseline: RawBaseline
    bounds: Bounds
    comparison: Comparison


def bad_key(key: str, problem: str) -> InputError:
    return InputError(f"Config key `{key}`: {problem}.")


def validated(model: type[Model], values: dict[str, Any], within: str = "") -> Model:
    """``values`` as a ``model``, or one error that names the key."""
    try:
        return model.model_validate(values)
    except ValidationError as failure:
        # A misspelt key is also a missing one; the misspelling is the better clue.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    key = within + ".".join(part for part in error["loc"] if isinstance(part, str))
    if error["type"] == "extra_forbidden":
        known = {name for kind in _sections(Section) for name in kind.model_fields}
        close = difflib.get_close_matches(str(error["loc"][-1]), known - {error["loc"][-1]}, n=1)
        raise bad_key(key, "no such key" + "".join(f"; the nearest is `{name}`" for name in close))
    problem = error["msg"].removeprefix("Value error, ")
    given = "" if isinstance(error["input"], dict) else f" (got {error['input']!r})"
    raise bad_key(key, problem[0].lower() + problem[1:] + given)


def _sections(kind: type[Section]) -> list[type[Section]]:
    return [kind, *(below for child in kind.__subclasses__() for below in _sections(child))]
