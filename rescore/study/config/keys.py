"""The keys of config.yaml, with their checks. docs/configuration.md says what each one means."""

from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveInt,
    SecretStr,
    field_serializer,
    model_validator,
)

from rescore.io.download import without_credentials
from rescore.model.config import Section, as_list, bad_key, declared, validated
from rescore.model.settings import SETTINGS
from rescore.paper.config import OVERRIDABLE, PaperConfig, PaperOverrides
from rescore.reading.layout import Layout
from rescore.study.runtime.folders import COMPARISON, OVERVIEW, TASKS

Name = Annotated[str, Field(pattern=r"^\w[\w.-]*$"), BeforeValidator(str)]
Entries = dict[Name, dict[str, Any] | None]  # plan/entries.py checks what an entry holds
_LIST_OR_NULL = BeforeValidator(lambda written: [] if written is None else as_list(written))


class Validation(Section):
    folds: Annotated[int, Field(ge=2)] = 5
    enough: PositiveInt = 500
    algorithm_1: bool = True


class SplitSize(Section):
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
        return self.builtin in ("usps", "usps_standard")

    @property
    def files(self) -> list[File]:
        """The one file, or the training file and then any test file."""
        return [file for file in (self.path, self.train, self.test) if file]

    @property
    def layout(self) -> dict[str, Any]:
        """The options given on how to read the files, such as which column is the label."""
        return self.model_dump(include=set(Layout.model_fields), exclude_none=True)


class Dataset(Source, PaperOverrides):
    """One data set: its signals, how to split and prepare them, and the keys that it overrides."""

    split: SplitSize | None = None
    scale: Annotated[Any, declared("scale")] = SETTINGS["scale"].default
    front_end: Annotated[Any, declared("front_end")] = SETTINGS["front_end"].default
    sample_rate: Annotated[Any, declared("sample_rate")] = SETTINGS["sample_rate"].default
    image_shape: Annotated[Any, declared("image_shape")] = SETTINGS["image_shape"].default
    recorded_states: bool = False
    operating_points: dict[Name, Source] = Field(default_factory=dict)
    reservoirs: Entries | None = Field(default_factory=dict)
    validation: dict[str, Any] = Field(default_factory=dict)

    def needs_signals(self) -> bool:
        """A lab may give the states of a device without the inputs that drove it."""
        return not self.operating_points

    @property
    def holds_states(self) -> bool:
        """Whether its own files hold recorded states, as traces of virtual nodes always do."""
        return bool((self.recorded_states or self.virtual_nodes) and (self.builtin or self.files))


class Config(PaperConfig):
    """The checked contents of a study's config.yaml."""

    seed: Annotated[Any, declared("random_state")]
    trials: PositiveInt
    dataset: Any  # a name or a list of names, which `names` checks
    tasks: Any = None  # tasks/entries.py checks these
    baseline_features: PositiveInt = 104
    measurement_noise: Annotated[list[NonNegativeFloat], _LIST_OR_NULL] = Field(
        default_factory=list
    )
    data_dir: str
    datasets: dict[Name, Dataset | None]
    activation: Annotated[Any, declared("activation")]
    omega_step: Annotated[Any, declared("omega_step")]
    reservoirs: Entries | None = None
    validation: Validation = Validation()
    console: Annotated[Literal["brief", "jobs"], Field(exclude=True)] = "brief"

    @model_validator(mode="before")
    @classmethod
    def _parsed(cls, values: Any) -> Any:
        return _with_nulls(values)

    @property
    def names(self) -> list[str]:
        """The names of the data sets to run."""
        if self.measurement_noise and not self.tasks:
            raise bad_key("measurement_noise", "it applies to `tasks` only, and there are none")
        if self.dataset is None and not self.tasks:
            raise bad_key("dataset", "it is null and `tasks` is empty, so there is nothing to run")
        if self.dataset == []:
            raise bad_key("dataset", "the list is empty; write null to run the tasks alone")
        return [str(name) for name in as_list(self.dataset) if name is not None]

    @property
    def entries(self) -> dict[str, dict[str, Any]]:
        """The entries under ``reservoirs`` that are not null."""
        return {name: x for name, x in (self.reservoirs or {}).items() if x is not None}

    @property
    def entry(self) -> Dataset:
        """The data set of a config that ``for_dataset`` returned."""
        [entry] = filter(None, self.datasets.values())
        return entry

    def for_dataset(self, name: str) -> Self:
        """Return the config for one data set alone, with its overrides merged in."""
        if name.lower() in (COMPARISON, OVERVIEW, TASKS):
            problem = f"the name {name!r} is reserved for results/{name.lower()}/, so take another"
            raise bad_key("dataset", problem)
        if (entry := self.datasets.get(name)) is None:
            defined = sorted(other for other, given in self.datasets.items() if given)
            raise bad_key("dataset", f"{name!r} is not one of {', '.join(defined)}")
        update: dict[str, Any] = {"dataset": name, "datasets": {name: entry}}
        update |= {"tasks": None, "measurement_noise": []}
        for key, section in (OVERRIDABLE | {"validation": Validation}).items():
            own, inherited = vars(entry)[key], vars(self)[key]
            if own is None:
                update[key] = None
            elif own:
                values = (inherited.model_dump() if inherited else {}) | own
                update[key] = validated(section, values, f"datasets.{name}.{key}.")
        update["reservoirs"] = {} if entry.reservoirs is None else self.entries | entry.reservoirs
        return self.model_copy(update=update)


def _with_nulls(values: Any) -> Any:
    """Turn the text "null" into None, since ``--config`` leaves nested values as text."""
    if isinstance(values, dict):
        return {key: _with_nulls(value) for key, value in values.items()}
    if isinstance(values, list):
        return list(map(_with_nulls, values))
    return None if values in ("null", "Null", "NULL", "~") else values
