"""The options with which a user says how a data file is laid out."""

from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, field_validator

Format = Literal[
    "csv", "ts", "arff", "libsvm", "mat", "npz", "npy", "xlsx", "wav", "parquet", "hdf5", "folder"
]

# The options that name columns of a table.
COLUMN_OPTIONS = ("signal_column", "time_column", "group", "ignore_columns", "label")
# The options that apply to a series, which has no labels and is not cut into signals.
SERIES_OPTIONS = ["format", "header", "separator", "decimal", "sheet", "axes", "missing"]
SERIES_OPTIONS += ["time_column", "date_order", "ignore_columns", "unit_factor"]


def _option(description: str, **limits: Any) -> Any:
    return Field(default=None, description=description, **limits)


class Layout(BaseModel):
    """The layout options of a command or of a study's data set.

    An option that is None is inferred from the training data, or taken from a model's schema.
    A column is given by its name, as ``first`` or ``last``, or by its number counted from 1.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Format | None = _option("The file's format. Use csv for any delimited text.")
    label: str | None = _option(
        "Where the labels are: first, last, none, or the name of a column or array."
    )
    header: bool | None = _option("Whether the table starts with a row of column names.")
    ignore_columns: str | tuple[str, ...] | None = _option(
        "The columns to leave out, separated by commas. Give none to keep them all."
    )
    measured: str | tuple[str, ...] | None = _option(
        "The channels that are measurements although they look like a counter or an ID, separated "
        "by commas. Give * for all."
    )
    decimal: Literal["point", "comma"] | None = _option(
        "The decimal mark of the numbers in a text file."
    )
    label_table: str | None = _option(
        "A separate file that holds the labels, as a path from the data's folder."
    )
    axes: Literal["time-channels", "channels-time"] | None = _option(
        "Whether time or the channel is the first axis of each stored signal."
    )
    signal_column: str | None = _option(
        "Each row is one time step of the recording whose ID is in this column."
    )
    time_column: str | tuple[str, ...] | None = _option(
        "The column that holds each row's time or sample number, or a date column and a time "
        "column separated by a comma. Give none if there is no clock."
    )
    date_order: Literal["day-first", "month-first"] | None = _option(
        "How to read a date such as 01/02/2024, if the file leaves it open."
    )
    window: int | None = _option("Cut long recordings into windows of this many samples.", gt=0)
    step: int | None = _option(
        "The number of samples from the start of one window to the start of the next. By default, "
        "windows do not overlap.",
        gt=0,
    )
    group: str | None = _option(
        "The column that names the person, session or device. All signals of one group stay on the "
        "same side of a split."
    )
    pattern: str | None = _option(
        "Which files of a folder to read and what the parts of their paths mean, such as "
        "{label}_{group}_{take}.wav."
    )
    channels: int | None = _option(
        "Each row is a whole signal, which holds this many channels.", gt=0
    )
    one_hot: int | None = _option(
        "The class is marked by a 1 among zeros in this many columns at the end.", gt=1
    )
    missing: str | None = _option(
        "The values that stand for a missing sample, such as 9.9e37, separated by spaces. Add none "
        "if any other value that lies far out is a measurement."
    )
    unit_factor: float | None = _option(
        "Multiply the values by this, to bring them to the units of the training data. Give 1 to "
        "confirm that values far from its range are in those units.",
        gt=0,
        allow_inf_nan=False,
    )
    sheet: str | None = _option("The sheet of a workbook to read.")
    separator: str | None = _option(
        "What separates the cells of a text file: one character, tab or space."
    )
    virtual_nodes: int | None = _option(
        "Each signal is one trace recorded from a time-multiplexed device. Fold it into the states "
        "of this many virtual nodes.",
        gt=0,
    )
    samples_per_node: float | None = _option(
        "The recorded samples that are averaged for each virtual node. The default is 1.", ge=1
    )
    lead_in: int | None = _option(
        "The number of recorded samples to skip at the start of each trace. The default is 0.", ge=0
    )

    @field_validator(*COLUMN_OPTIONS, "measured", "missing", "sheet", mode="before")
    @classmethod
    def _as_text(cls, value: object) -> object:
        """Turn numbers into text, since YAML reads a column's number or -999 as a number."""
        if isinstance(value, list | tuple):
            return tuple(map(cls._as_text, value)) or "none"
        return str(value) if type(value) in (int, float) else value

    @field_validator("samples_per_node")
    @classmethod
    def _whole_if_possible(cls, value: float | None) -> float | None:
        return int(value) if value and value.is_integer() else value

    @field_validator("separator")
    @classmethod
    def _as_character(cls, value: str | None) -> str | None:
        spelt = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
        value = value and spelt.get(value.lower(), value)
        if value is not None and (len(value) != 1 or not value.isascii() or value in '"\r\n\0'):
            raise ValueError("give one character, tab or space")
        return value

    @property
    def markers(self) -> list[str]:
        """The spellings of a missing value that the option ``missing`` lists, in lower case."""
        return [self.missing.lower(), *self.missing.lower().split()] if self.missing else []

    def but(self, **options: object) -> Self:
        return self.model_copy(update=options)

    def filled_from(self, other: "Layout", *options: str) -> Self:
        """Return a copy of this layout that takes any unset ones of ``options`` from ``other``."""
        own, others = dict(self), dict(other)
        return self.but(**{name: others[name] for name in options if own[name] is None})
