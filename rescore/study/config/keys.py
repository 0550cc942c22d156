"""The keys of config.yaml, with their checks. docs/configuration.md says what each one means.

A key that holds a setting of a model takes its type, default and allowed values from the component
(such as a reservoir or a readout) that declares the setting.
"""

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    create_model,
    field_serializer,
    model_validator,
)

from rescore.io.download import without_credentials
from rescore.model.settings import SETTINGS
from rescore.reading.layout import Layout
from rescore.reservoirs.interface import RESERVOIRS
from rescore.study.config.survey import bad_key
from rescore.study.config.values import typed

Item = TypeVar("Item")
Checked = TypeVar("Checked", bound=BaseModel)


def declared(setting: str) -> AfterValidator:
    """Return a pydantic validator for a config key that holds the model setting ``setting``.

    It converts a value to the setting's type, and refuses one that the setting does not allow.
    """
    declaration = SETTINGS[setting]

    def checked(given: Any) -> Any:
        value = typed(setting, given)
        is_left_out = value is None and declaration.default is None
        if not (is_left_out or declaration.allowed.accepts(value)):
            raise ValueError(f"it must be {declaration.allowed.description}")
        return value

    return AfterValidator(checked)


# A list of values to sweep. It is sorted, so that reordering it reruns nothing.
Swept = Annotated[list[Item], Field(min_length=1), AfterValidator(lambda items: sorted(set(items)))]
Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$"), BeforeValidator(str)]
Entries = dict[Name, dict[str, Any] | None]  # study/entries.py checks what an entry holds
_Alpha = Annotated[Any, declared("alpha"), Field(gt=0)]
_Lambda = Annotated[Any, declared("ridge_lambda")]
_Rank = Annotated[Any, declared("rank")]


class Section(BaseModel):
    """A mapping in the config. It refuses unknown keys, and numbers that are not finite."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class Grid(Section):
    """Reservoir sizes and input gains, of which a study runs every combination."""

    nodes: Swept[Annotated[Any, declared("nodes"), Field(le=4096)]]
    alphas: Swept[_Alpha]


def _grid_of(kind: str) -> type[Grid]:
    """Build the pydantic model of the config section ``esn`` or ``tdr``, as ``kind`` says.

    Besides the sizes and input gains to sweep, it has keys for that reservoir's other settings.
    """
    fields: dict[str, Any] = {
        name: (Annotated[Any, declared(name)], declaration.default)
        for name, declaration in RESERVOIRS.entries[kind].settings_class.declared().items()
        if name not in ("nodes", "alpha", "activation")
    }
    return create_model(f"{kind.title()}Grid", __base__=Grid, **fields)


if TYPE_CHECKING:  # A type checker cannot follow classes that are made at run time.
    EsnGrid = Grid
    TdrGrid = Grid
else:
    EsnGrid, TdrGrid = _grid_of("esn"), _grid_of("tdr")
# The paper's grids, by their config keys, which are also their kinds of reservoir.
PAPER_GRIDS = {"esn": EsnGrid, "tdr": TdrGrid}


class ComparedGrid(Grid):
    """The reservoir sizes and input gains to try in the comparison with the RBF classifiers.

    These reservoirs set their feedback as the paper does, which needs alpha to be at most 1.
    """

    alphas: Swept[Annotated[_Alpha, Field(le=1)]]


class Ridge(Section):
    """The penalties and time weights for the ridge readout, which is the paper's Algorithm 1."""

    lambdas: Swept[_Lambda]
    time_weights: Annotated[Any, declared("time_weights")]


class Subspace(Section):
    """The ranks and norms to try for the class-subspace readout, the paper's Algorithm 2."""

    ranks: Swept[_Rank]
    headline_rank: _Rank
    norms: Swept[Annotated[Any, declared("norm")]]


class Validation(Section):
    """How training signals are held out to choose settings."""

    folds: Annotated[int, Field(ge=2)] = 5
    enough: PositiveInt = 500
    algorithm_1: bool = True


class RawBaseline(Section):
    """On how many splits the class-subspace readout is tested on raw signals, with no reservoir."""

    splits: PositiveInt


class Bounds(Section):
    """How many pairs of signals test the paper's bounds on the distance between states."""

    pairs: PositiveInt


class Comparison(Section):
    """The config of the comparison with radial basis function (RBF) classifiers.

    It runs on the standard split of the USPS digits.
    """

    variance: PositiveFloat
    penalty: PositiveFloat
    kernel_counts: Literal["ours", "published"]
    validation_fraction: Annotated[float, Field(ge=0.01, le=0.5)]
    esn: ComparedGrid
    tdr: ComparedGrid
    lambdas: Swept[_Lambda]
    ranks: Swept[Annotated[_Rank, Field(le=255)]]  # A digit has 256 pixels.

    @property
    def grids(self) -> dict[str, ComparedGrid]:
        """The sizes and input gains to try for each kind of reservoir, "esn" and "tdr"."""
        return {kind: value for kind, value in self if isinstance(value, ComparedGrid)}


class SplitSize(Section):
    """How many signals of each class are drawn for training."""

    train_per_class: PositiveInt | None = None
    train_fraction: Annotated[float, Field(gt=0, lt=1)] | None = None

    @model_validator(mode="after")
    def _has_one_size(self) -> Self:
        if (self.train_per_class is None) == (self.train_fraction is None):
            raise ValueError("set one of train_per_class and train_fraction, the other to null")
        return self


class File(Section):
    """A data file, written as a path or as a URL with its checksum."""

    path: str | None = None
    url: SecretStr | None = None  # It is a secret because it may hold a password.
    sha256: Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, value: Any) -> Any:
        return {"url" if "://" in value else "path": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.path is None) == (self.url is None) or (self.url and not self.sha256):
            raise ValueError("give a path, or {url: ..., sha256: ...}")
        if self.url and not self.url.get_secret_value().startswith(
            ("http://", "https://", "ftp://")
        ):
            raise ValueError("a URL starts with http://, https:// or ftp://")
        return self

    @field_serializer("url")
    def _without_credentials(self, url: SecretStr | None) -> str | None:
        return without_credentials(url.get_secret_value()) if url else None


class Source(Section, Layout):
    """Where signals come from, and how to read them. A bare file name stands for ``path``."""

    builtin: Literal["usps", "usps_standard", "digits", "shapes", "chirps"] | None = None
    path: File | None = None
    train: File | None = None
    test: File | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_file(cls, value: Any) -> Any:
        is_file = isinstance(value, str) or (isinstance(value, dict) and "url" in value)
        return {"path": value} if is_file else value

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        count = sum(map(bool, (self.builtin, self.path, self.train)))
        is_missing = not count and self.needs_signals()
        if count > 1 or is_missing or (self.test and not self.train):
            raise ValueError("give either `path`, or `train` and `test`")
        return self

    def needs_signals(self) -> bool:
        """Return whether it is an error to name no signals at all."""
        return True

    @property
    def is_usps(self) -> bool:
        """Whether the source is one of the two editions of the USPS digits."""
        return self.builtin in ("usps", "usps_standard")

    @property
    def files(self) -> list[File]:
        """The one file, or the training file and then any test file."""
        return [file for file in (self.path, self.train, self.test) if file]

    @property
    def layout(self) -> dict[str, Any]:
        """The options given on how to read the files, such as which column is the label."""
        return self.model_dump(include=set(Layout.model_fields), exclude_none=True)


class Dataset(Source):
    """One data set in the config: its signals, and how to split and prepare them.

    It may also override top-level sections of the config, such as ``ridge``, for itself alone.
    """

    split: SplitSize | None = None
    scale: Annotated[Any, declared("scale")] = SETTINGS["scale"].default
    front_end: Annotated[Any, declared("front_end")] = SETTINGS["front_end"].default
    sample_rate: Annotated[Any, declared("sample_rate")] = SETTINGS["sample_rate"].default
    image_shape: Annotated[Any, declared("image_shape")] = SETTINGS["image_shape"].default
    recorded_states: bool = False
    operating_points: dict[Name, Source] = Field(default_factory=dict)
    # These override the top-level sections of the same names. `Plan.of` merges and checks them.
    esn: dict[str, Any] | None = Field(default_factory=dict)
    tdr: dict[str, Any] | None = Field(default_factory=dict)
    reservoirs: Entries | None = Field(default_factory=dict)
    ridge: dict[str, Any] = Field(default_factory=dict)
    subspace: dict[str, Any] = Field(default_factory=dict)
    validation: dict[str, Any] = Field(default_factory=dict)

    def needs_signals(self) -> bool:
        """Return whether the data set must name signals of its own.

        It need not if it has operating points: a lab may give the states that it recorded from a
        device without the inputs that drove the device.
        """
        return not self.operating_points

    @property
    def holds_states(self) -> bool:
        """Whether the data set's own files hold a reservoir's recorded states, and not inputs.

        A device's traces that are to be cut into virtual nodes always count as states.
        """
        return bool((self.recorded_states or self.virtual_nodes) and (self.builtin or self.files))


class Config(Section):
    """The checked contents of a study's config.yaml."""

    seed: Annotated[Any, declared("random_state")]
    trials: PositiveInt
    dataset: Any  # a name or a list of names, which `plans_of` checks
    tasks: Any = None  # the sequence tasks to run, which `TaskPlan.of` checks
    baseline_features: PositiveInt = 104
    data_dir: str
    datasets: dict[Name, Dataset | None]
    activation: Annotated[Any, declared("activation")]
    omega_step: Annotated[Any, declared("omega_step")]
    esn: EsnGrid | None
    tdr: TdrGrid | None
    reservoirs: Entries | None = None
    ridge: Ridge
    subspace: Subspace
    validation: Validation = Validation()
    raw_baseline: RawBaseline
    bounds: Bounds
    comparison: Comparison
    console: Annotated[Literal["brief", "jobs"], Field(exclude=True)] = "brief"

    @property
    def grids(self) -> dict[str, Grid]:
        """The sections ``esn`` and ``tdr`` (the paper's two reservoirs), unless null, by key."""
        return {kind: value for kind, value in self if isinstance(value, Grid)}

    @model_validator(mode="before")
    @classmethod
    def _parsed(cls, values: Any) -> Any:
        return _with_nulls(values)


def _with_nulls(values: Any) -> Any:
    """Turn the text "null" into None, since ``--config`` leaves nested values as text."""
    if isinstance(values, dict):
        return {key: _with_nulls(value) for key, value in values.items()}
    if isinstance(values, list):
        return list(map(_with_nulls, values))
    return None if values in ("null", "Null", "NULL", "~") else values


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
    """Return the class ``kind`` and all of its direct and indirect subclasses."""
    return [kind, *(below for child in kind.__subclasses__() for below in _sections(child))]
